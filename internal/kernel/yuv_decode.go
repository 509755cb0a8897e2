package kernel

import (
	"math"
	"slices"
)

// Sampling says how the inputs of [DecodeYUV] hold luma and chroma.
type Sampling uint8

// The samplings. Unless they say otherwise, two pixels have one pair of chroma.
const (
	SemiPlanar     Sampling = iota // luma; pairs of chroma
	SemiPlanarRows                 // likewise, with two rows of luma and two outputs
	Planar                         // luma; one chroma; the other
	PlanarRows                     // likewise, with two rows of luma and two outputs
	Packed                         // luma and chroma in turn
	FullChroma                     // as Planar, with chroma for every pixel
	Gray                           // luma alone
	Words                          // as SemiPlanar, with 16 bits for a sample
	PlanarWords                    // as Planar, likewise
	FullWords                      // as FullChroma, likewise
)

// ColourMatrix turns luma y and chroma a and b into three colours, all in 8-bit codes:
//
//	Luma·(y − Black) + {First·a, MiddleA·a + MiddleB·b, Last·b}
//
// where a and b count from 128. Luma and the weights must be below 2.5.
type ColourMatrix struct {
	Luma, Black                   float64
	First, MiddleA, MiddleB, Last float64
}

// DecodeParams are a [ColourMatrix] in 16-bit fixed point, and the order of samples.
type DecodeParams struct {
	Luma, First, MiddleA, MiddleB, Last, Offset Splat
	A, B                                        Table // pick one chroma of each pair, to the top of a 16-bit lane; for Words, A sorts a before b
	Sort                                        Table // puts luma before chroma for Packed, and even samples before odd for words
	Word                                        WordReader
}

var decodeYUV = [...]declared[DecodeParams]{
	SemiPlanar:     declare("decodeSemiPlanar", []int{32}, []int{8, 8}, decodeSemiPlanarGo(1)),
	SemiPlanarRows: declare("decodeSemiPlanarRows", []int{32, 32}, []int{8, 8, 8}, decodeSemiPlanarGo(2)),
	Planar:         declare("decodePlanar", []int{32}, []int{8, 4, 4}, decodePlanarGo(1)),
	PlanarRows:     declare("decodePlanarRows", []int{32, 32}, []int{8, 8, 4, 4}, decodePlanarGo(2)),
	Packed:         declareUnary("decodePacked", 32, 16, decodePackedGo),
	FullChroma:     declare("decodeFullChroma", []int{32}, []int{8, 8, 8}, decodeFullChromaGo),
	Gray:           declareUnary("decodeGray", 32, 8, decodeGrayGo),
	Words:          declareSampled("decode", Words, 1, decodeWordsGo),
	PlanarWords:    declareSampled("decode", PlanarWords, 1, decodeWordsGo),
	FullWords:      declareSampled("decode", FullWords, 1, decodeWordsGo),
}

// DecodeYUV converts bytes to four bytes a pixel: three colours, each within 0.55
// of a code, and 0xff. Where samples share an input, swapped says that b precedes
// a, and chromaFirst that chroma precedes luma.
func DecodeYUV(s Sampling, m ColourMatrix, swapped, chromaFirst bool) Op {
	p, a, y := m.params(), bit(swapped), bit(chromaFirst)
	for i := range byte(8) {
		p.A[2*i], p.A[2*i+1] = noByte, 2*i+a
		p.B[2*i], p.B[2*i+1] = noByte, 2*i+1-a
		p.Sort[i], p.Sort[8+i] = 2*i+y, 2*i+1-y
	}
	return decodeYUV[s].with(p)
}

// DecodeYUVWords is [DecodeYUV] for the samplings of words.
func DecodeYUVWords(s Sampling, m ColourMatrix, from Word, swapped bool) Op {
	p := m.params()
	p.Word, p.Sort = from.reader(), Table{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}
	for i, at := range p.Sort {
		p.A[i] = at ^ (2 * bit(swapped))
	}
	return decodeYUV[s].with(p)
}

func (m ColourMatrix) params() DecodeParams {
	fixed := func(weight float64) Splat { return splat(16, uint64(int64(math.Round(weight*(1<<13))))) }
	p := DecodeParams{Luma: fixed(2 * m.Luma), First: fixed(m.First), MiddleA: fixed(m.MiddleA), MiddleB: fixed(m.MiddleB), Last: fixed(m.Last)}
	// The sums are in 64ths. Half a code rounds them, and the floor makes up for
	// the fraction that the product of luma loses.
	p.Offset = splat(16, uint64(int64(32-math.Floor(64*m.Luma*m.Black))))
	return p
}

// TakesPairs reports whether two neighbours share bytes of a kernel's only input or output.
func (k *Kernel) TakesPairs() bool { return k == decodeYUV[Packed].Kernel || k == encodePacked.Kernel }

// colourWeights are the parameters of [DecodeYUV] as numbers.
type colourWeights struct{ luma, first, middleA, middleB, last, offset int32 }

func (p *DecodeParams) colourWeights() colourWeights {
	w := func(s Splat) int32 { return int32(int16(s)) }
	return colourWeights{int32(uint16(p.Luma)), w(p.First), w(p.MiddleA), w(p.MiddleB), w(p.Last), w(p.Offset)}
}

// chromaTerms are what chroma and the offset add to each colour. They and luma
// are raised to the top of 32 bits, where one shift of a sum makes an index.
type chromaTerms struct{ first, middle, last int32 }

const raise = 15

// terms takes chroma at the top of 16 bits.
func (w *colourWeights) terms(a, b int32) chromaTerms {
	const half, whole = 1 << 14, -1 << raise
	a, b = a-0x8000, b-0x8000
	offset := w.offset<<raise + half
	return chromaTerms{(a*w.first + offset) & whole, (a*w.middleA+offset)&whole + (b*w.middleB+half)&whole, (b*w.last + offset) & whole}
}

// saturated holds the byte nearest to each number from −1024 to 1023, at the
// index of its low bits.
var saturated = func() (table [2048]byte) {
	for i := range 1024 {
		table[i] = byte(min(i, 255))
	}
	return table
}()

// put takes raised luma, whose fraction cannot carry, since the terms have none.
func (t chromaTerms) put(pixel []byte, y int32) {
	pixel[3] = 0xff
	pixel[0] = saturated[uint32(y+t.first)>>21]
	pixel[1] = saturated[uint32(y+t.middle)>>21]
	pixel[2] = saturated[uint32(y+t.last)>>21]
}

const blockPairs = BlockLanes / 2

// decodePairs converts rows of pixels that share chroma in twos, from samples of
// chroma that lie step bytes apart. It goes a block at a time, so that each loop
// fits in registers and the rows share the work on their chroma.
func (w *colourWeights) decodePairs(dst, luma [][]byte, a, b []byte, step int) {
	var terms [blockPairs]chromaTerms
	for first := 0; first < len(luma[0])/2; first += blockPairs {
		w.fillTerms(&terms, a[first*step:], b[first*step:], step)
		for row, y := range luma {
			putPairs(dst[row][8*first:], terms[:], y[2*first:], w.luma<<(raise-8))
		}
	}
}

func (w *colourWeights) fillTerms(terms *[blockPairs]chromaTerms, a, b []byte, step int) {
	for i := range terms {
		terms[i] = w.terms(int32(a[i*step])<<8, int32(b[i*step])<<8)
	}
}

func putPairs(dst []byte, terms []chromaTerms, luma []byte, weight int32) {
	pairs, lumas := chunksOf[[8]byte](dst)[:len(terms)], chunksOf[[2]byte](luma)[:len(terms)]
	for i, t := range terms {
		t.put(pairs[i][:4], int32(lumas[i][0])*weight)
		t.put(pairs[i][4:], int32(lumas[i][1])*weight)
	}
}

func decodeSemiPlanarGo(rows int) func(*Call, *DecodeParams) {
	return func(c *Call, p *DecodeParams) {
		w, chroma := p.colourWeights(), c.Operand[2*rows]
		w.decodePairs(c.Operand[:rows], c.Operand[rows:2*rows], chroma[p.A[1]:], chroma[p.B[1]:], 2)
	}
}

func decodePlanarGo(rows int) func(*Call, *DecodeParams) {
	return func(c *Call, p *DecodeParams) {
		w := p.colourWeights()
		w.decodePairs(c.Operand[:rows], c.Operand[rows:2*rows], c.Operand[2*rows], c.Operand[2*rows+1], 1)
	}
}

func decodePackedGo(dst, src []byte, p *DecodeParams) {
	w := p.colourWeights()
	luma, chroma := p.Sort[0], p.Sort[8]
	a, b, weight := chroma+2*p.A[1], chroma+2*p.B[1], w.luma<<(raise-8)
	for i := range len(dst) / 8 {
		pair := src[4*i : 4*i+4]
		t := w.terms(int32(pair[a&3])<<8, int32(pair[b&3])<<8)
		t.put(dst[8*i:], int32(pair[luma&1])*weight)
		t.put(dst[8*i+4:], int32(pair[luma&1+2])*weight)
	}
}

func decodeFullChromaGo(c *Call, p *DecodeParams) {
	w, dst, a, b := p.colourWeights(), c.Operand[0], c.Operand[2], c.Operand[3]
	for i, y := range c.Operand[1] {
		w.terms(int32(a[i])<<8, int32(b[i])<<8).put(dst[4*i:], int32(y)*w.luma<<(raise-8))
	}
}

func decodeGrayGo(dst, src []byte, p *DecodeParams) {
	w := p.colourWeights()
	neutral := w.terms(0x8000, 0x8000)
	for i, y := range src {
		neutral.put(dst[4*i:], int32(y)*w.luma<<(raise-8))
	}
}

// sampleRow is the inputs of a kernel that decodes a pixel at a time.
type sampleRow struct {
	luma, a, b []byte
	words      bool
	// Pixel i has the chroma at index i>>shift·step.
	shift, step int
}

func (r *sampleRow) chromaOf(pixel int) int { return pixel >> (r.shift & 1) * r.step }

func (r *sampleRow) get(samples []byte, i int) uint16 {
	if r.words {
		return get16(samples, i)
	}
	return uint16(samples[i])
}

// declareSampled declares a kernel from Planar or a sampling of words, whose outputs
// have four bytes a pixel.
func declareSampled[P any](prefix string, s Sampling, outputs int, portable func(c *Call, src sampleRow, p *P)) declared[P] {
	k := map[Sampling]struct {
		name        string
		inputs      []int
		shift, step int
	}{
		Planar: {"Planar", []int{8, 4, 4}, 1, 1}, Words: {"Words", []int{16, 16}, 1, 2},
		PlanarWords: {"PlanarWords", []int{16, 8, 8}, 1, 1}, FullWords: {"FullWords", []int{16, 16, 16}, 0, 1},
	}[s]
	return declare(prefix+k.name, slices.Repeat([]int{32}, outputs), k.inputs, func(c *Call, p *P) {
		in := c.Operand[outputs:]
		portable(c, sampleRow{in[0], in[1], in[len(k.inputs)-1][2*(k.step-1):], s != Planar, k.shift, k.step}, p)
	})
}

func decodeWordsGo(c *Call, src sampleRow, p *DecodeParams) {
	dst := c.Operand[0]
	w := p.colourWeights()
	if src.step == 2 && p.A[0] != 0 {
		src.a, src.b = src.b, src.a
	}
	var t chromaTerms
	for i := range len(dst) / 4 {
		if at := src.chromaOf(i); i&src.shift == 0 {
			t = w.terms(int32(p.Word.read(src.a, at)), int32(p.Word.read(src.b, at)))
		}
		t.put(dst[4*i:], int32(p.Word.read(src.luma, i))*w.luma>>(16-raise))
	}
}

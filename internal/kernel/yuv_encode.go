package kernel

import "math"

// SampleMatrix turns the four bytes of a pixel into luma and two chroma, all in
// codes. Chroma counts from 128.
type SampleMatrix struct {
	Gray [4]float64 // the weight of each byte; they add up to 1
	// Luma is Black + Luma·gray.
	Black, Luma float64
	// Chroma i is Chroma[i]·(byte Bytes[i] − gray), with weights below 1.
	Chroma [2]float64
	Bytes  [2]int
}

// EncodeParams are a [SampleMatrix] in fixed point, and the order of samples.
type EncodeParams struct {
	// A byte's weight in gray is its Ratio times the Share of its pair.
	Ratio, Share  Splat
	Scale, Offset Splat    // make luma of gray
	Chroma        Splat    // the two weights in turn
	EachChroma    [2]Splat // the same, apart
	Colours       Table    // picks the two bytes that chroma is made from
	Order         Table    // of the samples in a packed or planar output
}

var (
	encodePlanarRows = declare("encodePlanarRows", []int{16, 16, 8, 8}, []int{64, 64}, encodeRowsGo(2, 2))
	encodeRows       = map[int]declared[EncodeParams]{
		1: declare("encodeOneRow", []int{8, 8}, []int{32}, encodeRowsGo(1, 1)),
		2: declare("encodeTwoRows", []int{8, 8, 8}, []int{32, 32}, encodeRowsGo(2, 1)),
	}
)

// EncodeYUV converts one or two rows, each an input, to as many outputs of luma
// and one of chroma pairs. A pair is the mean of two columns. For the weights of
// video, every sample is within 0.56 of a code.
func EncodeYUV(rows int, m SampleMatrix) Op { return encodeRows[rows].with(m.params()) }

func (m SampleMatrix) params() (p EncodeParams) {
	for i := range 2 {
		first, second, factor := factorPair(m.Gray[2*i], m.Gray[2*i+1])
		p.Ratio.setLane(i, first|second<<8)
		p.Share.setLane(i, factor)
		weight := uint64(math.Round(m.Chroma[i] * (1 << 15)))
		p.Chroma.setLane(i, weight)
		p.EachChroma[i] = splat(16, weight)
	}
	// Gray is in 32nds, and was cut short by half of one on average.
	scale := math.Round(m.Luma * (1 << 11))
	p.Scale, p.Offset = splat(16, uint64(scale)), splat(16, uint64(math.Ceil((m.Black+0.5)*(1<<16)/scale)))
	for i := range 8 {
		p.Colours[i] = byte(4*(i&1|i>>1&2) + m.Bytes[i>>1&1])
		p.Order[i], p.Order[8+i] = byte(2*i), byte(2*i+1)
	}
	return p
}

// factorPair finds two small factors in nearly the ratio of two weights, and
// the factor that makes them the weights, with 21 bits of fraction.
func factorPair(a, b float64) (first, second, factor uint64) {
	least := math.Inf(1)
	for total := 127.0; total > 64 && a+b > 0; total-- {
		share := math.Round(total * a / (a + b))
		if miss := math.Abs(share/total - a/(a+b)); miss < least {
			least, first, second, factor = miss, uint64(share), uint64(total-share), uint64(math.Round((a+b)*(1<<21)/total))
		}
	}
	return first, second, factor
}

// EncodePlanarYUV is [EncodeYUV] for two rows, with an output for each chroma.
func EncodePlanarYUV(m SampleMatrix) Op { return encodePlanarRows.with(m.params()) }

// EncodePackedYUV is [EncodeYUV] for one row, with luma and chroma in turn in
// one output.
func EncodePackedYUV(m SampleMatrix, chromaFirst bool) Op {
	p := m.params()
	for i := range byte(16) {
		p.Order[i] = i ^ bit(chromaFirst)
	}
	return encodePacked.with(p)
}

// EncodeFullChroma is [EncodeYUV] for one row, with chroma for every pixel and an
// output for each. A pixel gets the chroma that two like it would share.
func EncodeFullChroma(m SampleMatrix) Op {
	p := m.params()
	for i := range 8 {
		p.Colours[2*i], p.Colours[2*i+1] = byte(i%4*4+m.Bytes[i/4]), noByte
	}
	return encodeFullChroma.with(p)
}

var encodeFullChroma = declare("encodeFullChroma", []int{8, 8, 8}, []int{32}, func(c *Call, p *EncodeParams) {
	w := p.grayWeights()
	for i, pixel := range chunksOf[[4]byte](c.Operand[3]) {
		gray := grayOf(pixel, &w)
		c.Operand[0][i] = p.lumaOf(gray)
		for k, weight := range p.EachChroma {
			c.Operand[1+k][i] = chromaCode(2*int32(pixel[p.Colours[8*k]&3]), 2*int32(gray), weight, 1)
		}
	}
})

// EncodeGray gives the luma of [EncodeYUV] alone.
func EncodeGray(m SampleMatrix) Op { return encodeGray.with(m.params()) }

var encodeGray = declareUnary("encodeGray", 8, 32, func(dst, src []byte, p *EncodeParams) {
	w := p.grayWeights()
	for i, pixel := range chunksOf[[4]byte](src) {
		dst[i] = p.lumaOf(grayOf(pixel, &w))
	}
})

// grayOf returns a pixel's gray in 32nds of a code.
func grayOf(pixel [4]byte, w *[4]uint64) uint64 {
	return (uint64(pixel[0])*w[0] + uint64(pixel[1])*w[1] + uint64(pixel[2])*w[2] + uint64(pixel[3])*w[3]) >> 16
}

func (p *EncodeParams) lumaOf(gray uint64) byte {
	return byte((gray + uint64(uint16(p.Offset))) * uint64(uint16(p.Scale)) >> 16)
}

// grayWeights returns the weight of each byte of a pixel, with 21 bits of fraction.
func (p *EncodeParams) grayWeights() (w [4]uint64) {
	for i := range w {
		w[i] = uint64(p.Ratio >> (8 * i) & 0xff * (p.Share >> (i / 2 * 16) & 0xffff))
	}
	return w
}

// chromaCode takes the sums of a colour, and of gray in 32nds, over two columns of one or two rows.
func chromaCode(colours, grays int32, weight Splat, rows int) byte {
	shift := (4 + rows) & 7
	return saturated[(((32*colours-grays)*int32(int16(weight))>>16+1<<shift>>1)>>shift+128)&2047]
}

// strided is samples that lie step bytes apart.
type strided struct {
	bytes []byte
	step  int
}

// encodePairs writes the luma of each row, and the chroma of all.
func encodePairs(p *EncodeParams, rows [][]byte, luma [2]strided, a, b strided) {
	w := p.grayWeights()
	const lowBytes = 0xff000000ff
	offset, scale := uint64(uint16(p.Offset))*(1+1<<32), uint64(uint16(p.Scale))
	aShift, bShift := 8*p.Colours[0]&31, 8*p.Colours[2]&31
	// Each half of a uint64 works on one pixel of the two.
	for i := range len(rows[0]) / 8 {
		var as, bs, grays uint64
		for r, row := range rows {
			x := get64(row, i)
			gray := (x&lowBytes*w[0] + x>>8&lowBytes*w[1] + x>>16&lowBytes*w[2] + x>>24&lowBytes*w[3]) >> 16 & 0xffff0000ffff
			y, to := (gray+offset)*scale, &luma[r&1]
			to.bytes[2*i*to.step], to.bytes[(2*i+1)*to.step] = byte(y>>16), byte(y>>48)
			as, bs, grays = as+x>>aShift&lowBytes, bs+x>>bShift&lowBytes, grays+gray
		}
		gray := int32(grays + grays>>32)
		a.bytes[i*a.step] = chromaCode(int32(as+as>>32), gray, p.EachChroma[0], len(rows))
		b.bytes[i*b.step] = chromaCode(int32(bs+bs>>32), gray, p.EachChroma[1], len(rows))
	}
}

var encodePacked = declareUnary("encodePacked", 16, 32, func(dst, src []byte, p *EncodeParams) {
	y := p.Order[0]
	encodePairs(p, [][]byte{src}, [2]strided{{dst[y:], 2}}, strided{dst[1-y:], 4}, strided{dst[3-y:], 4})
})

func encodeRowsGo(rows, chromaPlanes int) func(*Call, *EncodeParams) {
	return func(c *Call, p *EncodeParams) {
		step := 2 / chromaPlanes
		a, b := strided{c.Operand[rows], step}, strided{c.Operand[rows+chromaPlanes-1][step-1:], step}
		encodePairs(p, c.Operand[rows+chromaPlanes:][:rows], [2]strided{{c.Operand[0], 1}, {c.Operand[1], 1}}, a, b)
	}
}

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

// EncodeYUV converts one or two rows, each an input, to as many outputs of luma
// and one of chroma pairs. A pair is the mean of two columns. For the weights of
// video, every sample is within 0.56 of a code.
func EncodeYUV(rows int, m SampleMatrix) Op {
	op := Op{Kernel: encodeOneRow + Kernel(rows-1)}
	p := &op.Params
	var small, large, chroma uint64
	for i := range 2 {
		first, second, factor := factorPair(m.Gray[2*i], m.Gray[2*i+1])
		small, large = small|(first|second<<8)<<(16*i), large|factor<<(16*i)
		chroma |= uint64(math.Round(m.Chroma[i]*(1<<15))) << (16 * i)
	}
	p.Weight[0], p.Weight[1], p.Weight[2] = repeat(32, small), repeat(32, large), repeat(32, chroma)
	// Gray is in 32nds, and was cut short by half of one on average.
	scale := math.Round(m.Luma * (1 << 11))
	p.Scale, p.Offset = repeat(16, uint64(scale)), repeat(16, uint64(math.Ceil((m.Black+0.5)*(1<<16)/scale)))
	for i := range 8 {
		p.Table[0][i] = byte(4*(i&1|i>>1&2) + m.Bytes[i>>1&1])
		p.Table[2][i], p.Table[2][8+i] = byte(2*i), byte(2*i+1)
	}
	return op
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
func EncodePlanarYUV(m SampleMatrix) Op { return Op{encodePlanarRows, EncodeYUV(2, m).Params} }

// EncodePackedYUV is [EncodeYUV] for one row, with luma and chroma in turn in
// one output.
func EncodePackedYUV(m SampleMatrix, chromaFirst bool) Op {
	op := Op{encodePacked, EncodeYUV(1, m).Params}
	for i := range byte(16) {
		op.Params.Table[1][i] = i ^ bit(chromaFirst)
	}
	return op
}

// strided is samples that lie step bytes apart.
type strided struct {
	bytes []byte
	step  int
}

// encodePairs writes the luma of each row, and the chroma of all.
func encodePairs(p *Params, rows [][]byte, luma [2]strided, a, b strided) {
	var w [4]uint64
	for i := range w {
		w[i] = p.Weight[0] >> (8 * i) & 0xff * (p.Weight[1] >> (i / 2 * 16) & 0xffff)
	}
	const lowBytes = 0xff000000ff
	offset, scale := uint64(uint16(p.Offset))*(1+1<<32), uint64(uint16(p.Scale))
	aShift, bShift, shift := 8*p.Table[0][0]&31, 8*p.Table[0][2]&31, (4+len(rows))&7
	chroma := func(colours, grays uint64, weight int32) byte {
		difference := 32*int32(colours+colours>>32) - int32(grays+grays>>32)
		return saturated[((difference*weight>>16+1<<shift>>1)>>shift+128)&2047]
	}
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
		a.bytes[i*a.step], b.bytes[i*b.step] = chroma(as, grays, int32(int16(p.Weight[2]))), chroma(bs, grays, int32(int16(p.Weight[2]>>16)))
	}
}

func encodePackedGo(c *Call, p *Params) uint32 {
	dst, y := c.Operand[0], p.Table[1][0]
	encodePairs(p, c.Operand[1:2], [2]strided{{dst[y:], 2}}, strided{dst[1-y:], 4}, strided{dst[3-y:], 4})
	return 0
}

func encodeRowsGo(rows, chromaPlanes int) form {
	return func(c *Call, p *Params) uint32 {
		step := 2 / chromaPlanes
		a, b := strided{c.Operand[rows], step}, strided{c.Operand[rows+chromaPlanes-1][step-1:], step}
		encodePairs(p, c.Operand[rows+chromaPlanes:][:rows], [2]strided{{c.Operand[0], 1}, {c.Operand[1], 1}}, a, b)
		return 0
	}
}

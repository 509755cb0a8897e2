package asm

import "math"

// SampleMatrix turns the four bytes of a pixel into luma and two chroma, all in
// codes. Luma counts from Black and chroma from 128. Weights must be below 1.
type SampleMatrix struct {
	Weights [3][4]float64
	Black   int
}

// EncodeYUV converts one or two rows, each an input, to as many outputs of luma
// and one of chroma pairs. A pair is the mean of two columns. Every sample is
// within 0.52 of a code.
func EncodeYUV(rows int, m SampleMatrix) Op {
	op := Op{Kernel: encodeOneRow + Kernel(rows-1)}
	for i, weights := range m.Weights {
		// Rounding the running total keeps the sum of the weights right, so that
		// a gray has no chroma.
		var total, rounded float64
		var fixed uint64
		for j, weight := range weights {
			total += weight
			step := math.Round(total*(1<<15)) - rounded
			fixed |= uint64(uint16(int16(step))) << (16 * j)
			rounded += step
		}
		op.Params.Weight[2*i], op.Params.Weight[2*i+1] = repeat(32, fixed), repeat(32, fixed>>32)
	}
	op.Params.Offset = repeat(32, uint64(2*m.Black+1)<<14)
	return op
}

// EncodePackedYUV is [EncodeYUV] for one row, with luma and chroma in turn in
// one output.
func EncodePackedYUV(m SampleMatrix, chromaFirst bool) Op {
	op := Op{encodePacked, EncodeYUV(1, m).Params}
	y := bit(chromaFirst)
	for i := range byte(8) {
		// The vector form holds the luma of four pixels in the order 0, 2, 1, 3.
		op.Params.Table[0][2*i+y], op.Params.Table[0][2*i+1-y] = 2*(i&4|i&1<<1|i&2>>1), 2*i+1
	}
	return op
}

// byteWeights are one row of a [SampleMatrix], with 15 bits of fraction.
type byteWeights struct{ w0, w1, w2, w3 int32 }

func (p *Params) byteWeights(output int) byteWeights {
	front, back := p.Weight[2*output], p.Weight[2*output+1]
	return byteWeights{int32(int16(front)), int32(int16(front >> 16)), int32(int16(back)), int32(int16(back >> 16))}
}

// encodeLuma writes a sample to every step-th byte of dst.
func encodeLuma(dst []byte, step int, pixels []byte, p *Params) {
	w, offset := p.byteWeights(0), int32(p.Offset)
	for i := range len(pixels) / 4 {
		b := pixels[4*i : 4*i+4]
		dst[i*step] = saturated[(int32(b[0])*w.w0+int32(b[1])*w.w1+int32(b[2])*w.w2+int32(b[3])*w.w3+offset)>>15&2047]
	}
}

// encodeChroma is encodeLuma for the means of two by two pixels.
func encodeChroma(dst []byte, step int, top, bottom []byte, p *Params) {
	const evenBytes = 0x00ff00ff00ff00ff
	a, b := p.byteWeights(1), p.byteWeights(2)
	for i := range len(top) / 8 {
		upper, lower := get64(top, i), get64(bottom, i)
		even, odd := upper&evenBytes+lower&evenBytes, upper>>8&evenBytes+lower>>8&evenBytes
		even, odd = even+even>>32, odd+odd>>32
		s0, s1, s2, s3 := int32(uint16(even)), int32(uint16(odd)), int32(uint16(even>>16)), int32(uint16(odd>>16))
		dst[2*i*step] = saturated[(s0*a.w0+s1*a.w1+s2*a.w2+s3*a.w3+257<<16)>>17&2047]
		dst[(2*i+1)*step] = saturated[(s0*b.w0+s1*b.w1+s2*b.w2+s3*b.w3+257<<16)>>17&2047]
	}
}

func encodePackedGo(c *call, p *Params) uint32 {
	dst, pixels, y := c.operand[0], c.operand[1], p.Table[0][0]
	encodeLuma(dst[y:], 2, pixels, p)
	encodeChroma(dst[1-y:], 2, pixels, pixels, p)
	return 0
}

func encodeRowsGo(rows int) form {
	return func(c *call, p *Params) uint32 {
		for i := range rows {
			encodeLuma(c.operand[i], 1, c.operand[rows+1+i], p)
		}
		encodeChroma(c.operand[rows], 1, c.operand[rows+1], c.operand[2*rows], p)
		return 0
	}
}

package kernel

import "math"

// Plain terms have no biases, so [QuantizeToSmallInt] takes hints in their place:
// numbers that its loop would otherwise work out again for every block. The four
// cells of a block hold the scale's reciprocal, a correction to that, the zero
// point as the loop adds it, and the scale itself.
//
// For floats of 32 bits, the correction is the scale negated, which gives the
// remainder of a quotient. For those of 16, it is what the reciprocal lost in
// rounding. Then x·reciprocal + x·correction gives the right code for all but two
// of a scale's mantissas, as make exhaustive shows.

// UnluckyScale holds the bits that those two mantissas share. A scale that has
// them all gets a NaN as its correction, which sends its blocks to the divider.
const UnluckyScale = 0x7e01ff

// HintParams are for [QuantizeHints].
type HintParams struct {
	// A zero point becomes (zero − Low) & Mask × Repeat. For bytes that is itself, in
	// two shorts. For shorts it is its distance from the smallest code.
	Low, Mask, Repeat Splat
	Short             Splat // all ones if the floats have 16 bits
}

// QuantizeHints gives the hints for the cells of plain scales and zero points.
func QuantizeHints(to Integer, from FloatLayout) Op {
	isShort := -Splat(bit(from != Float))
	if to.Bits == 8 {
		return quantizeHints.with(HintParams{0, splat(32, math.MaxUint16), splat(32, 1<<16+1), isShort})
	}
	return quantizeHints.with(HintParams{splat(32, uint64(to.Min())), splat(32, math.MaxUint32), splat(32, 1), isShort})
}

var quantizeHints = declareBinary("quantizeHints", 32, 32, 32, func(dst, scales, zeros []byte, p *HintParams) {
	for i := range len(dst) / 4 {
		scale := getFloat(scales, i)
		switch reciprocal := 1 / scale; {
		case i%4 == 0:
			putFloat(dst, i, reciprocal)
		case i%4 == 2:
			put32(dst, i, (uint32(int32(getFloat(zeros, i)))-uint32(p.Low))&uint32(p.Mask)*uint32(p.Repeat))
		case i%4 == 3:
			putFloat(dst, i, scale)
		case p.Short == 0:
			putFloat(dst, i, -scale)
		case math.Float32bits(scale)&UnluckyScale == UnluckyScale:
			put32(dst, i, math.MaxUint32)
		default:
			// The product and the difference are exact in float64.
			putFloat(dst, i, float32(1-float64(scale)*float64(reciprocal))*reciprocal)
		}
	}
})

package kernel

import "math"

// MixParams are for [MixColours].
type MixParams struct {
	Weights [3]FloatSplat
	Offset  FloatSplat
}

// MeanParams are a [Rescale] and the shifts of [MeanOfFour].
type MeanParams struct {
	Scale, Offset, Largest Splat
	ToShift, FromShift     uint64
}

// ClampColours limits three float planes to between 0 and 1, with NaN as 0.
var ClampColours = withoutParams(declare("clampColours", []int{32, 32, 32}, []int{32, 32, 32}, func(c *Call, _ *none) {
	for plane, dst := range c.Operand[:3] {
		for i := range len(c.Operand[0]) / 4 {
			putFloat(dst, i, clamp(getFloat(c.Operand[3+plane], i), 0, 1))
		}
	}
}))

// MixColours adds three weighted float planes to an offset, and clamps the sum
// as [ClampColours] does.
func MixColours(weights [3]float64, offset float64) Op {
	p := MixParams{Offset: splatFloat(float32(offset))}
	for i, weight := range weights {
		p.Weights[i] = splatFloat(float32(weight))
	}
	return mixColours.with(p)
}

var mixColours = declare("mixColours", []int{32}, []int{32, 32, 32}, func(c *Call, p *MixParams) {
	dst, a, b, d := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	offset, wa, wb, wd := p.Offset.float(), p.Weights[0].float(), p.Weights[1].float(), p.Weights[2].float()
	for i := range len(c.Operand[0]) / 4 {
		sum := offset + float32(getFloat(a, i)*wa) + float32(getFloat(b, i)*wb) + float32(getFloat(d, i)*wd)
		putFloat(dst, i, clamp(sum, 0, 1))
	}
})

// MeanOfTwo averages the bytes of two inputs. Halves round up.
var MeanOfTwo = withoutParams(declareBinary("meanOfTwo", 8, 8, 8, func(dst, top, bottom []byte, _ *none) {
	for i := range len(dst) / 8 {
		a, b := get64(top, i), get64(bottom, i)
		put64(dst, i, (a|b)-(a^b)>>1&0x7f7f7f7f7f7f7f7f)
	}
}))

// Rescale maps the mean of four samples to another depth, in fixed point.
type Rescale struct{ scale, offset, largest int32 }

// NewRescale returns the map that takes the code from to the code to, has the
// given slope, below 8, and gives codes of the given bits. Halves round up.
func NewRescale(slope float64, to, from, bits int) Rescale {
	scale := int32(math.Round(slope * (1 << 12)))
	return Rescale{scale, int32(2*to+1)<<13 - 4*int32(from)*scale, 1<<bits - 1}
}

// Mean returns the code for four samples with the given sum.
func (r Rescale) Mean(sum int) int {
	return int(min(max((int32(sum)*r.scale+r.offset)>>14, 0), r.largest))
}

// MeanOfFour is [Rescale.Mean] of two neighbouring 16-bit lanes in each of two
// inputs. Samples, of up to 14 bits, and results lie the given bits up their lanes.
func MeanOfFour(r Rescale, toShift, fromShift int) Op {
	return meanOfFour.with(MeanParams{
		Scale: splat(16, uint64(r.scale)), Offset: splat(32, uint64(r.offset)), Largest: splat(16, uint64(r.largest)),
		ToShift: uint64(toShift), FromShift: uint64(fromShift),
	})
}

var meanOfFour = declareBinary("meanOfFour", 16, 32, 32, func(dst, top, bottom []byte, p *MeanParams) {
	r, down := Rescale{int32(int16(p.Scale)), int32(p.Offset), int32(uint16(p.Largest))}, p.FromShift&15
	for i := range len(dst) / 2 {
		sum := int(get16(top, 2*i)>>down) + int(get16(top, 2*i+1)>>down) + int(get16(bottom, 2*i)>>down) + int(get16(bottom, 2*i+1)>>down)
		put16(dst, i, uint16(r.Mean(sum))<<p.ToShift)
	}
})

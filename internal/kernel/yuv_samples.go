package kernel

import "math"

// ClampColours limits three float planes to between 0 and 1, with NaN as 0.
func ClampColours() Op { return Op{Kernel: clampColours} }

func clampColoursGo(c *Call, _ *Params) uint32 {
	for plane, dst := range c.Operand[:3] {
		for i := range words(c) {
			putFloat(dst, i, clamp(getFloat(c.Operand[3+plane], i), 0, 1))
		}
	}
	return 0
}

// MixColours adds three weighted float planes to an offset, and clamps the sum
// as [ClampColours] does.
func MixColours(weights [3]float64, offset float64) Op {
	op := Op{Kernel: mixColours}
	for i, weight := range weights {
		op.Params.Weight[i] = repeatFloat(float32(weight))
	}
	op.Params.Offset = repeatFloat(float32(offset))
	return op
}

func mixColoursGo(c *Call, p *Params) uint32 {
	dst, a, b, d := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	offset, wa, wb, wd := asFloat(p.Offset), asFloat(p.Weight[0]), asFloat(p.Weight[1]), asFloat(p.Weight[2])
	for i := range words(c) {
		sum := offset + float32(getFloat(a, i)*wa) + float32(getFloat(b, i)*wb) + float32(getFloat(d, i)*wd)
		putFloat(dst, i, clamp(sum, 0, 1))
	}
	return 0
}

// MeanOfTwo averages the bytes of two inputs. Halves round up.
func MeanOfTwo() Op { return Op{Kernel: meanOfTwo} }

func meanOfTwoGo(c *Call, _ *Params) uint32 {
	for i := range len(c.Operand[0]) / 8 {
		a, b := get64(c.Operand[1], i), get64(c.Operand[2], i)
		put64(c.Operand[0], i, (a|b)-(a^b)>>1&0x7f7f7f7f7f7f7f7f)
	}
	return 0
}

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
	return Op{meanOfFour, Params{
		Shift: uint64(fromShift), PutShift: uint64(toShift),
		Scale: repeat(16, uint64(r.scale)), Offset: repeat(32, uint64(r.offset)), High: repeat(16, uint64(r.largest)),
	}}
}

func meanOfFourGo(c *Call, p *Params) uint32 {
	dst, top, bottom := c.Operand[0], c.Operand[1], c.Operand[2]
	r := Rescale{int32(int16(p.Scale)), int32(p.Offset), int32(uint16(p.High))}
	for i := range len(dst) / 2 {
		sum := int(get16(top, 2*i)>>p.Shift) + int(get16(top, 2*i+1)>>p.Shift) +
			int(get16(bottom, 2*i)>>p.Shift) + int(get16(bottom, 2*i+1)>>p.Shift)
		put16(dst, i, uint16(r.Mean(sum))<<p.PutShift)
	}
	return 0
}

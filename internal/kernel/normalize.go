package kernel

import "math"

// Moments are the mean and the standard deviation of a channel.
type Moments struct{ Mean, Deviation float32 }

func (p *Params) setMoments(plane int, m Moments) {
	p.Weight[2*plane], p.Weight[2*plane+1] = repeatFloat(m.Mean), repeatFloat(m.Deviation)
}

func (p *Params) moments(plane int) Moments {
	return Moments{asFloat(p.Weight[2*plane]), asFloat(p.Weight[2*plane+1])}
}

// NormalizeBytes turns pixels of 3 or 4 bytes into three float planes. Plane i
// is (c/divisor − mean)/deviation for byte offsets[i], rounded at each step.
// The divisor is 1, or 255 times a power of two; the moments must be finite
// and the deviations not zero.
func NormalizeBytes(size int, offsets [3]int, divisor float32, moments [3]Moments) Op {
	op := Op{Kernel: normalizeThreeBytes + Kernel(size-3)}
	p := &op.Params
	reciprocal := 1 / float64(divisor)
	p.Limit, p.Scale = repeatFloat(divisor), repeatFloat(float32(reciprocal))
	p.Residue = repeatFloat(float32(reciprocal - float64(float32(reciprocal))))
	for plane, offset := range offsets {
		p.setMoments(plane, moments[plane])
		for i := range 4 {
			put32(p.Table[plane][:], i, 0x80808000|uint32(i*size+offset))
		}
	}
	return op
}

func normalizeBytesGo(size int) form {
	return func(c *Call, p *Params) uint32 {
		divisor := asFloat(p.Limit)
		for plane, dst := range c.Operand[:3] {
			m, src := p.moments(plane), c.Operand[3][p.Table[plane][0]:]
			for i := range words(c) {
				putFloat(dst, i, float32(float32(float32(src[i*size])/divisor)-m.Mean)/m.Deviation)
			}
		}
		return 0
	}
}

// NormalizeFloats is (x·scale/divisor − mean)/deviation, rounded at each step.
// Every NaN that it gives has the same bits.
func NormalizeFloats(scale, divisor float32, m Moments) Op {
	op := Op{normalizeFloats, Params{Scale: repeatFloat(scale), Limit: repeatFloat(divisor)}}
	op.Params.setMoments(0, m)
	return op
}

func normalizeFloatsGo(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	scale, divisor, m := asFloat(p.Scale), asFloat(p.Limit), p.moments(0)
	for i := range words(c) {
		x := float32(float32(float32(getFloat(src, i)*scale)/divisor)-m.Mean) / m.Deviation
		if math.IsNaN(float64(x)) {
			x = math.Float32frombits(0x7fc00000)
		}
		putFloat(dst, i, x)
	}
	return 0
}

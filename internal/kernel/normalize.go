package kernel

import "math"

// Moments are the mean and the standard deviation of a channel.
type Moments struct{ Mean, Deviation float32 }

// MomentSplats are [Moments] as parameters.
type MomentSplats struct{ Mean, Deviation FloatSplat }

func (m Moments) splats() MomentSplats {
	return MomentSplats{splatFloat(m.Mean), splatFloat(m.Deviation)}
}

// NormalizeBytesParams are for [NormalizeBytes].
type NormalizeBytesParams struct {
	Channels [3]Table // picks a byte of each of four pixels into a word
	Divisor  Divisor
	Moments  [3]MomentSplats
}

// NormalizeFloatsParams are for [NormalizeFloats].
type NormalizeFloatsParams struct {
	Scale, Divisor FloatSplat
	Moments        MomentSplats
}

var normalizeBytes = map[int]declared[NormalizeBytesParams]{
	3: declare("normalizeThreeBytes", []int{32, 32, 32}, []int{24}, normalizeBytesGo),
	4: declare("normalizeFourBytes", []int{32, 32, 32}, []int{32}, normalizeBytesGo),
}

// NormalizeBytes turns pixels of 3 or 4 bytes into three float planes. Plane i
// is (c/divisor − mean)/deviation for byte offsets[i], rounded at each step.
// The divisor is 1, or 255 times a power of two; the moments must be finite
// and the deviations not zero.
func NormalizeBytes(size int, offsets [3]int, divisor float32, moments [3]Moments) Op {
	p := NormalizeBytesParams{Divisor: newDivisor(float64(divisor))}
	for plane, offset := range offsets {
		p.Moments[plane] = moments[plane].splats()
		for i := range 4 {
			put32(p.Channels[plane][:], i, 0x80808000|uint32(i*size+offset))
		}
	}
	return normalizeBytes[size].with(p)
}

func normalizeBytesGo(c *Call, p *NormalizeBytesParams) {
	pixels := len(c.Operand[0]) / 4
	size, divisor := len(c.Operand[3])/pixels, p.Divisor.Value.float()
	for plane, dst := range c.Operand[:3] {
		src, mean, deviation := c.Operand[3][p.Channels[plane][0]:], p.Moments[plane].Mean.float(), p.Moments[plane].Deviation.float()
		for i := range pixels {
			putFloat(dst, i, float32(float32(float32(src[i*size])/divisor)-mean)/deviation)
		}
	}
}

// NormalizeFloats is (x·scale/divisor − mean)/deviation, rounded at each step.
// Every NaN that it gives has the same bits.
func NormalizeFloats(scale, divisor float32, m Moments) Op {
	return normalizeFloats.with(NormalizeFloatsParams{splatFloat(scale), splatFloat(divisor), m.splats()})
}

var normalizeFloats = declareUnary("normalizeFloats", 32, 32, func(dst, src []byte, p *NormalizeFloatsParams) {
	scale, divisor, mean, deviation := p.Scale.float(), p.Divisor.float(), p.Moments.Mean.float(), p.Moments.Deviation.float()
	for i := range len(dst) / 4 {
		x := float32(float32(float32(getFloat(src, i)*scale)/divisor)-mean) / deviation
		if math.IsNaN(float64(x)) {
			x = math.Float32frombits(0x7fc00000)
		}
		putFloat(dst, i, x)
	}
})

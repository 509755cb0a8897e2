package kernel

// MixParams are for [MixColours].
type MixParams struct {
	Weights [3]FloatSplat
	Offset  FloatSplat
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

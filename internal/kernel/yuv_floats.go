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

// Mix adds three weighted floats to an offset, and clamps the sum as [ClampColours] does.
type Mix struct {
	Weights [3]float64
	Offset  float64
}

func (m Mix) params() MixParams {
	p := MixParams{Offset: splatFloat(float32(m.Offset))}
	for i, weight := range m.Weights {
		p.Weights[i] = splatFloat(float32(weight))
	}
	return p
}

func (p *MixParams) mix(planes [][]byte, i int) float32 {
	sum := p.Offset.float()
	for k, weight := range p.Weights {
		sum += float32(getFloat(planes[k], i) * weight.float())
	}
	return clamp(sum, 0, 1)
}

// MixColours applies a [Mix] to three float planes.
func MixColours(weights [3]float64, offset float64) Op {
	return mixColours.with(Mix{weights, offset}.params())
}

var mixColours = declare("mixColours", []int{32}, []int{32, 32, 32}, func(c *Call, p *MixParams) {
	for i := range len(c.Operand[0]) / 4 {
		putFloat(c.Operand[0], i, p.mix(c.Operand[1:], i))
	}
})

// MixToWordsParams are for [MixToWords].
type MixToWordsParams struct {
	Mixes   [3]MixParams
	Largest FloatSplat // of the first output
	Shift   uint64     // likewise
}

// MixToWords applies three mixes to three float planes, and rounds the results as
// [FloatToField] does: the first to the given word, and the others to 16 bits.
func MixToWords(mixes [3]Mix, first Word) Op {
	return mixToWords.with(MixToWordsParams{
		[3]MixParams{mixes[0].params(), mixes[1].params(), mixes[2].params()}, splatFloat(float32(ones(first.Bits))), uint64(first.Shift),
	})
}

var mixToWords = declare("mixToWords", []int{16, 16, 16}, []int{32, 32, 32}, func(c *Call, p *MixToWordsParams) {
	largest, shift := p.Largest.float(), p.Shift&15
	for k, dst := range c.Operand[:3] {
		for i := range len(dst) / 2 {
			put16(dst, i, uint16(toUnorm(p.Mixes[k].mix(c.Operand[3:], i), largest))<<shift)
		}
		largest, shift = 65535, 0
	}
})

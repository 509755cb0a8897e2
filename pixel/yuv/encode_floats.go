package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// fromFloats encodes any format at any depth. The chroma of each pixel waits in a
// word, with more bits than a sample has, until it is averaged.
func (e *encoding) fromFloats(p *engine.Plan) {
	const largestWord = 1<<16 - 1
	kept := kernel.Word{Bits: 16}
	if e.Bits <= 10 {
		kept = kernel.Word{Bits: 14, Shift: 2}
	}
	rounding := float64(int(1)<<kept.Shift-1) / 2 / largestWord // the mean of the bits that are not kept
	mixes := [3]kernel.Mix{e.mix(luma, e.Largest(), 1)}
	for i, component := range e.order {
		mixes[1+i] = e.mix(component, largestWord, 1<<(16-e.Bits))
		mixes[1+i].Offset += rounding
	}
	var colours, words [][]engine.Buffer // of each row
	for row, in := range e.in {
		colours = append(colours, e.colours(p, in))
		words = append(words, p.ApplyAll(kernel.MixToWords(mixes, kernel.Word(e.Depth)), colours[row]...))
		e.luma = append(e.luma, p.Resize(words[row][0], e.SampleSize()))
	}
	for i, component := range e.order {
		if e.Bits == 16 {
			e.chroma = append(e.chroma, e.meanOfFloats(p, component, colours))
		} else {
			e.chroma = append(e.chroma, e.meanOfWords(p, kept, words[0][1+i], words[e.rows-1][1+i]))
		}
	}
}

// colours returns planes of R, G and B between 0 and 1.
func (e *encoding) colours(p *engine.Plan, pixels engine.Buffer) []engine.Buffer {
	rgb := pixelplan.Decode(p, pixels, e.format, e.curve)[:3]
	if e.frameIsSRGB() {
		rgb = pixelplan.ThroughCurve(p, kernel.LinearToCurve(), rgb)
	}
	if e.format.Layout().Kind != pixelfmt.Unorm {
		rgb = p.ApplyAll(kernel.ClampColours(), rgb...)
	}
	return rgb
}

// mix gives the codes of a component, times factor over divisor.
func (e *encoding) mix(component, divisor, factor int) kernel.Mix {
	levels, weights := e.levels.levels(e.Bits), e.matrix.toYUV()[component]
	for i := range weights {
		weights[i] *= levels.span[component] * float64(factor) / float64(divisor)
	}
	return kernel.Mix{Weights: weights, Offset: levels.zero[component] * float64(factor) / float64(divisor)}
}

func (e *encoding) meanOfWords(p *engine.Plan, kept kernel.Word, top, bottom engine.Buffer) engine.Buffer {
	rows := []engine.Buffer{top, bottom}
	if e.fullChroma() {
		rows = onBoth(rows, func(words engine.Buffer) engine.Buffer { return p.Merge(16, words, words) })
	}
	rescale := kernel.NewRescale(1/float64(int(1)<<(kept.Bits-e.Bits)), 0, 0, e.Bits)
	mean := p.Apply(kernel.MeanOfFour(rescale, e.Shift, kept), rows...)
	if e.Bits == 8 { // words of 8 bits become bytes
		return p.Apply(kernel.ShiftSamples(1, kernel.Word(e.Depth), kernel.Word(e.Depth)), mean)
	}
	return mean
}

// meanOfFloats is for samples that fill their words, where no bits are left for a
// fraction. It adds halves of chroma, which lie far from where mixing clamps.
func (e *encoding) meanOfFloats(p *engine.Plan, component int, rows [][]engine.Buffer) engine.Buffer {
	add := func(weight float64, a, b engine.Buffer) engine.Buffer {
		return p.Apply(kernel.MixColours([3]float64{weight, weight}, 0), a, b, a)
	}
	m := e.mix(component, 2*e.Largest(), 1)
	half := kernel.MixColours(m.Weights, m.Offset)
	halves := p.Apply(half, rows[0]...)
	if len(rows) == 2 {
		halves = add(0.5, halves, p.Apply(half, rows[1]...))
	}
	columns := []engine.Buffer{halves, halves}
	if !e.fullChroma() {
		columns = p.Split(halves, 2, 32)
	}
	return p.Apply(kernel.FloatToUnorm(16, kernel.Float), add(1, columns[0], columns[1]))
}

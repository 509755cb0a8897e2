package yuv

import (
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// Encode writes the picture in src, which has any normalized or float format,
// to dst, which has the same size. Alpha is dropped and colour is taken as it
// is stored. With [pixel.ApplyCurve], it is the inverse of [Decode]: floats are
// linear light, and the frame gets sRGB.
//
// The options may flip or turn the picture, and [pixel.Transpose] then exchanges the
// width and the height.
func Encode(dst Frame, src pixel.Image, opts ...pixel.Option) error {
	w := engine.Work{Dst: dst.memory()}
	w.Src[0].Bytes = src.Pix
	err := checkCoding(&w, &dst, &src, opts, true)
	if err == nil {
		_, err = w.Run()
	}
	return err
}

// encoding is a plan being built. Its outputs are a row of luma for each row
// of pixels, and then chroma, unless one output holds both.
type encoding struct {
	*request
	*description
	order    [2]int // of the chroma
	in, luma []engine.Buffer
	chroma   []engine.Buffer // a buffer for each, or one with both in turn
}

func (r *request) planEncoding(p *engine.Plan) {
	d, from := r.layout.row(), r.format.Layout()
	e := encoding{request: r, description: d, order: d.ChromaOrder()}
	planar := r.edge || !d.PairsChroma() // U and V are outputs of their own
	if planar {
		e.order = [2]int{chromaU, chromaV}
	}
	for range e.rows {
		e.in = append(e.in, p.Source(8*from.Size))
	}
	switch fixedPoint := d.Bits == 8 && !r.curve && pixelplan.HoldsBytes(r.format); {
	case fixedPoint && d.IsPacked() && !r.edge:
		m := e.widen(p)
		p.Finish(p.Apply(kernel.EncodePackedYUV(m, d.ChromaFirst()), e.in...))
		return
	case fixedPoint:
		e.fromBytes(p, planar)
	default:
		e.fromFloats(p)
	}
	bits := 8 * d.SampleSize()
	switch {
	case d.IsGray():
		e.chroma = nil
	case planar && len(e.chroma) == 1:
		e.chroma = p.Split(e.chroma[0], 2, bits)
	case !planar:
		e.chroma = []engine.Buffer{p.Merge(bits, e.chroma...)}
	}
	out := append(e.luma, e.chroma...)
	if d.IsPacked() && !r.edge {
		if d.ChromaFirst() {
			slices.Reverse(out)
		}
		out = []engine.Buffer{p.Merge(bits, out...)}
	}
	p.Finish(out...)
}

// widen gives the inputs four bytes a pixel, and returns the weights of those.
func (e *encoding) widen(p *engine.Plan) (m kernel.SampleMatrix) {
	from := e.format
	if from.Layout().Size != 4 {
		from = pixelfmt.Format(pixel.RGBAUnorm8)
		for i := range e.rows {
			e.in[i] = pixelplan.ConvertColours(p, e.in[i], from, e.format)
		}
	}
	gray, levels, swizzle := e.matrix.toYUV()[luma], e.levels.levels(8), from.Layout().Swizzle
	for colour, weight := range gray {
		m.Gray[swizzle[colour]-pixelfmt.X] = weight
	}
	for i, c := range e.order {
		colour := colourOf[c]
		m.Bytes[i], m.Chroma[i] = int(swizzle[colour]-pixelfmt.X), levels.span[c]/255/(2*(1-gray[colour]))
	}
	m.Black, m.Luma = levels.zero[luma], levels.span[luma]/255
	return m
}

func (e *encoding) fromBytes(p *engine.Plan, planar bool) {
	m := e.widen(p)
	op := kernel.EncodeYUV(e.rows, m)
	switch {
	case e.IsGray():
	case e.fullChroma() && e.rows == 1:
		op = kernel.EncodeFullChroma(m)
	case e.edge: // a pixel is doubled, since the kernel averages two
		for i := range e.rows {
			e.in[i] = p.Merge(32, e.in[i], e.in[i])
		}
	case planar && e.rows == 2:
		op = kernel.EncodePlanarYUV(m)
	}
	out := p.ApplyAll(op, e.in...)
	for _, row := range out[:e.rows] {
		e.luma = append(e.luma, p.Resize(row, 1))
	}
	e.chroma = out[e.rows:]
}

func (e *encoding) fromFloats(p *engine.Plan) {
	var rows [][]engine.Buffer
	for _, in := range e.in {
		rgb := pixelplan.Decode(p, in, e.format, e.curve)[:3]
		if e.frameIsSRGB() {
			rgb = pixelplan.ThroughCurve(p, kernel.LinearToCurve(), rgb)
		}
		if e.format.Layout().Kind != pixelfmt.Unorm {
			rgb = p.ApplyAll(kernel.ClampColours(), rgb...)
		}
		rows, e.luma = append(rows, rgb), append(e.luma, e.toSamples(p, e.mix(p, luma, rgb, e.Largest(), 1, 0)))
	}
	for _, c := range e.order {
		if e.Bits <= 10 {
			e.chroma = append(e.chroma, e.meanOfWords(p, c, rows))
		} else {
			e.chroma = append(e.chroma, e.meanOfFloats(p, c, rows))
		}
	}
}

// toSamples rounds codes that are divided by the largest.
func (e *encoding) toSamples(p *engine.Plan, floats engine.Buffer) engine.Buffer {
	if e.Bits == 8 {
		return p.Apply(kernel.FloatToUnorm(8, kernel.Float), floats)
	}
	place := kernel.Place{Field: kernel.Field{Shift: e.Shift, Integer: kernel.Integer{Bits: e.Bits}}}
	return lowHalves(p, p.Apply(kernel.FloatToField(place, true), floats, floats), 16)
}

// lowHalves keeps the lower half of each lane, even where pixels share a lane.
func lowHalves(p *engine.Plan, lanes engine.Buffer, halfBits int) engine.Buffer {
	if p.BitsOf(lanes) < 2*halfBits {
		return p.Split(lanes, 2, halfBits)[0]
	}
	return p.Resize(lanes, halfBits/8)
}

// meanOfWords keeps the chroma of each pixel in 14 bits until it is averaged.
func (e *encoding) meanOfWords(p *engine.Plan, component int, rows [][]engine.Buffer) engine.Buffer {
	const (
		kept    = 14
		dropped = 16 - kept
		// The mean of the dropped bits, which are added so that they round.
		rounding = (1<<dropped - 1) / 2.0 / 65535
	)
	words := make([]engine.Buffer, len(rows))
	for i, rgb := range rows {
		words[i] = p.Apply(kernel.FloatToUnorm(16, kernel.Float), e.mix(p, component, rgb, 65535, 1<<(16-e.Bits), rounding))
		if e.fullChroma() {
			words[i] = p.Merge(16, words[i], words[i])
		}
	}
	rescale := kernel.NewRescale(1/float64(int(1)<<(kept-e.Bits)), 0, 0, e.Bits)
	mean := p.Apply(kernel.MeanOfFour(rescale, e.Shift, kernel.Word{Bits: kept, Shift: dropped}), words[0], words[len(rows)-1])
	if e.Bits == 8 {
		return lowHalves(p, mean, 8)
	}
	return mean
}

// meanOfFloats is for samples so deep that words would not be exact enough. It adds
// halves of chroma, which lie far from where mixing clamps.
func (e *encoding) meanOfFloats(p *engine.Plan, component int, rows [][]engine.Buffer) engine.Buffer {
	add := func(weight float64, a, b engine.Buffer) engine.Buffer {
		return p.Apply(kernel.MixColours([3]float64{weight, weight}, 0), a, b, a)
	}
	halves := e.mix(p, component, rows[0], 2*e.Largest(), 1, 0)
	if len(rows) == 2 {
		halves = add(0.5, halves, e.mix(p, component, rows[1], 2*e.Largest(), 1, 0))
	}
	columns := []engine.Buffer{halves, halves}
	if !e.fullChroma() {
		columns = p.Split(halves, 2, 32)
	}
	return e.toSamples(p, add(1, columns[0], columns[1]))
}

// mix returns the codes of a component, times factor over divisor, plus bias.
func (e *encoding) mix(p *engine.Plan, component int, rgb []engine.Buffer, divisor, factor int, bias float64) engine.Buffer {
	levels, weights := e.levels.levels(e.Bits), e.matrix.toYUV()[component]
	for i := range weights {
		weights[i] *= levels.span[component] * float64(factor) / float64(divisor)
	}
	return p.Apply(kernel.MixColours(weights, levels.zero[component]*float64(factor)/float64(divisor)+bias), rgb...)
}

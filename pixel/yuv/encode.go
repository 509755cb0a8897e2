package yuv

import (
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
	order    [2]int // of the chroma in pairs
	in, luma []engine.Buffer
	pairs    engine.Buffer
}

func (r *request) planEncoding(p *engine.Plan) {
	d, from := r.layout.row(), r.format.Layout()
	e := encoding{request: r, description: d, order: d.ChromaOrder()}
	planar := r.single || d.Planes == 3 // U and V are outputs of their own
	if planar {
		e.order = [2]int{chromaU, chromaV}
	}
	for range e.rows {
		e.in = append(e.in, p.Source(8*from.Size))
	}
	switch fixedPoint := d.Bits == 8 && !r.curve && pixelplan.HoldsBytes(r.format); {
	case fixedPoint && d.IsPacked() && !r.single:
		m := e.widen(p)
		p.Finish(p.Apply(kernel.EncodePackedYUV(m, d.ChromaFirst()), e.in...))
		return
	case fixedPoint && d.Planes == 3 && e.rows == 2 && !r.single:
		m := e.widen(p)
		p.Finish(p.ApplyAll(kernel.EncodePlanarYUV(m), e.in...)...)
		return
	case fixedPoint:
		e.fromBytes(p)
	default:
		e.fromFloats(p)
	}
	switch {
	case planar:
		p.Finish(append(e.luma, p.Split(e.pairs, 2, 8*d.SampleSize())...)...)
	case d.IsPacked():
		p.Finish(pack(p, d, e.luma[0], e.pairs))
	default:
		p.Finish(append(e.luma, e.pairs)...)
	}
}

// pack interleaves luma and pairs of chroma as a packed layout does.
func pack(p *engine.Plan, d *description, luma, pairs engine.Buffer) engine.Buffer {
	if d.ChromaFirst() {
		return p.Merge(8, pairs, luma)
	}
	return p.Merge(8, luma, pairs)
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

// fromBytes doubles a single pixel, since the kernel averages two.
func (e *encoding) fromBytes(p *engine.Plan) {
	m := e.widen(p)
	for i := 0; i < e.rows && e.single; i++ {
		e.in[i] = p.Merge(32, e.in[i], e.in[i])
	}
	out := p.ApplyAll(kernel.EncodeYUV(e.rows, m), e.in...)
	for _, row := range out[:e.rows] {
		e.luma = append(e.luma, p.Resize(row, 1))
	}
	e.pairs = out[e.rows]
}

// fromFloats keeps the chroma of each pixel in 14 bits until it is averaged.
func (e *encoding) fromFloats(p *engine.Plan) {
	const (
		kept    = 14
		dropped = 16 - kept
		// The mean of the dropped bits, which are added so that they round.
		rounding = (1<<dropped - 1) / 2.0 / 65535
	)
	var chroma [2][2]engine.Buffer
	for row := range e.rows {
		rgb := pixelplan.Decode(p, e.in[row], e.format, e.curve)[:3]
		if e.frameIsSRGB() {
			rgb = pixelplan.ThroughCurve(p, kernel.LinearToCurve(), rgb)
		}
		if e.format.Layout().Kind != pixelfmt.Unorm {
			rgb = p.ApplyAll(kernel.ClampColours(), rgb...)
		}
		y := e.mix(p, luma, rgb, int(1)<<e.Bits-1, 1, 0)
		if e.Bits == 8 {
			e.luma = append(e.luma, p.Apply(kernel.FloatToUnorm(8, kernel.Float), y))
		} else {
			place := kernel.Place{Field: kernel.Field{Shift: e.Shift, Integer: kernel.Integer{Bits: e.Bits}}}
			e.luma = append(e.luma, p.Resize(p.Apply(kernel.FloatToField(place, true), y, y), 2))
		}
		for i, c := range e.order {
			words := p.Apply(kernel.FloatToUnorm(16, kernel.Float), e.mix(p, c, rgb, 65535, 1<<(16-e.Bits), rounding))
			if e.single {
				words = p.Merge(16, words, words)
			}
			chroma[i][row] = words
		}
	}
	mean := kernel.MeanOfFour(kernel.NewRescale(1/float64(int(1)<<(kept-e.Bits)), 0, 0, e.Bits), e.Shift, dropped)
	e.pairs = p.Merge(16, p.Apply(mean, chroma[0][0], chroma[0][e.rows-1]), p.Apply(mean, chroma[1][0], chroma[1][e.rows-1]))
	if e.Bits == 8 {
		e.pairs = p.Split(e.pairs, 2, 8)[0]
	}
}

// mix returns the codes of a component, times factor over divisor, plus bias.
func (e *encoding) mix(p *engine.Plan, component int, rgb []engine.Buffer, divisor, factor int, bias float64) engine.Buffer {
	levels, weights := e.levels.levels(e.Bits), e.matrix.toYUV()[component]
	for i := range weights {
		weights[i] *= levels.span[component] * float64(factor) / float64(divisor)
	}
	return p.Apply(kernel.MixColours(weights, levels.zero[component]*float64(factor)/float64(divisor)+bias), rgb...)
}

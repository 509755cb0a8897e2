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
	out := slices.Concat(e.luma, e.chroma)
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
		op = kernel.EncodeGray(m)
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

package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// Decode writes the picture in src to dst, which has the same size and any
// normalized or float format. The picture is opaque. The values keep their
// encoding, unless opts has [pixel.ApplyCurve]: a float format then gets linear
// light from a frame in sRGB, an sRGB format takes the frame for linear light,
// and any other format is an error.
func Decode(dst pixel.Image, src Frame, opts ...pixel.Option) error {
	w := engine.Work{Src: src.memory()}
	w.Dst[0].Bytes = dst.Pix
	err := checkCoding(&w, &src, &dst, opts, false)
	if err == nil {
		_, err = w.Run()
	}
	return err
}

func (r *request) planDecoding(p *engine.Plan) {
	if r.decodesToBytes() {
		r.planBytes(p)
		return
	}
	in, levels := r.decodeFloats(p), r.levels.levels(r.layout.row().Bits)
	rgb := make([]engine.Buffer, 3)
	for i, weights := range r.matrix.toRGB() {
		var offset float64
		for c := range weights {
			offset -= weights[c] * levels.zero[c] / levels.span[c]
			weights[c] *= levels.largest / levels.span[c]
		}
		rgb[i] = p.Apply(kernel.MixColours(weights, offset), in[:]...)
	}
	if r.frameIsSRGB() {
		rgb = pixelplan.ThroughCurve(p, kernel.CurveToLinear(), rgb)
	}
	p.Finish(pixelplan.Encode(p, r.format, r.curve, rgb...))
}

// decodesToBytes reports whether colours rounded to 8 bits are exact enough.
func (r *request) decodesToBytes() bool {
	for _, f := range r.format.Layout().Fields() {
		if f.Role == pixelfmt.Luminance || f.Role == pixelfmt.Intensity || f.HasValue() && (f.Kind != pixelfmt.Unorm || f.Bits > 8) {
			return false
		}
	}
	return !r.curve
}

// planBytes has the kernel write red or blue first, whichever is nearer to the
// format. The commonest formats then need nothing more.
func (r *request) planBytes(p *engine.Plan) {
	to, from, a, b := r.format.Layout(), pixelfmt.Format(pixel.RGBAUnorm8), chromaV, chromaU
	if to.Swizzle[2] < to.Swizzle[0] || r.layout.row().Bits > 8 {
		from, a, b = pixelfmt.Format(pixel.BGRAUnorm8), chromaU, chromaV
	}
	out := r.decodeBytes(p, a, b)
	for i := range out {
		out[i] = p.Resize(out[i], 4)
		if to.Size != 4 || [3]pixelfmt.Source(to.Swizzle[:]) != [3]pixelfmt.Source(from.Layout().Swizzle[:]) {
			out[i] = pixelplan.ConvertColours(p, out[i], r.format, from)
		}
	}
	p.Finish(out...)
}

// decodeBytes returns rows of pixels that start with the colour of chroma a.
func (r *request) decodeBytes(p *engine.Plan, a, b int) []engine.Buffer {
	d := r.layout.row()
	weights, levels, unit := r.matrix.toRGB(), r.levels.levels(d.Bits), float64(int(1)<<(d.Bits-8))
	scale := 255 * unit / levels.span[a]
	m := kernel.ColourMatrix{
		Luma: 255 * unit / levels.span[luma], Black: levels.zero[luma] / unit,
		First: scale * weights[colourOf[a]][a], MiddleA: scale * weights[1][a], MiddleB: scale * weights[1][b], Last: scale * weights[colourOf[b]][b],
	}
	op := func(s kernel.Sampling) kernel.Op {
		return kernel.DecodeYUV(s+kernel.Sampling(r.rows-1), m, d.ChromaOrder()[0] != a, d.ChromaFirst())
	}
	var upper []engine.Buffer // the luma of the first of two rows
	if r.rows == 2 {
		upper = append(upper, p.Source(8))
	}
	switch {
	case r.single && d.Bits > 8: // a pixel is decoded twice
		planes := r.planarSources(p)
		return p.ApplyAll(op(kernel.Words), p.Merge(16, planes[luma], planes[luma]), p.Merge(16, planes[chromaU], planes[chromaV]))
	case d.Bits > 8:
		return p.ApplyAll(op(kernel.Words), p.Source(16), p.Source(16))
	case r.single || d.Planes == 3:
		planes, sampling := r.planarSources(p), kernel.Planar
		if r.single {
			sampling = kernel.FullChroma
		}
		return p.ApplyAll(op(sampling), append(upper, planes[luma], planes[a], planes[b])...)
	case d.IsPacked():
		return p.ApplyAll(op(kernel.Packed), p.Source(16))
	default:
		return p.ApplyAll(op(kernel.SemiPlanar), append(upper, p.Source(8), p.Source(8))...)
	}
}

// planarSources adds a source for each component. Unless the request is single,
// the chroma that it returns has a sample for every two pixels.
func (r *request) planarSources(p *engine.Plan) (in [3]engine.Buffer) {
	d := r.layout.row()
	for c := range in {
		if r.single || c == luma {
			in[c] = p.Source(8 * d.SampleSize())
			continue
		}
		in[c] = p.Source(8 >> d.ShiftX)
		if d.ShiftX == 2 {
			in[c] = p.Merge(8, in[c], in[c])
		}
	}
	return in
}

// decodeFloats returns each component of each pixel over the largest code.
func (r *request) decodeFloats(p *engine.Plan) (in [3]engine.Buffer) {
	d := r.layout.row()
	order := d.ChromaOrder()
	switch {
	case r.single || d.Planes == 3:
		in = r.planarSources(p)
	case d.Bits > 8:
		in[luma], in[chromaU] = p.Source(16), p.Source(16)
		in[chromaV] = in[chromaU]
	default:
		var pairs engine.Buffer
		if !d.IsPacked() {
			in[luma], pairs = p.Source(8), p.Source(8)
		} else {
			halves, y := p.Split(p.Source(16), 2, 8), d.Components[luma].Offset
			in[luma], pairs = halves[y], halves[1-y]
		}
		chroma := p.Split(pairs, 2, 8)
		in[order[0]], in[order[1]] = chroma[0], chroma[1]
	}
	for c := range in {
		shared := c != luma && !r.single
		field := kernel.Field{Shift: d.Shift, Integer: kernel.Integer{Bits: d.Bits}}
		switch {
		case d.Bits == 8:
			in[c] = p.Apply(kernel.UnormToFloat(kernel.Float, 8), in[c])
		case shared: // a pair of chroma is one word
			field.Shift += 8 * d.Components[c].Offset
			in[c] = p.Apply(kernel.FieldToFloat(field, true), in[c])
		default:
			in[c] = p.Apply(kernel.FieldToFloat(field, true), p.Resize(in[c], 4))
		}
		if shared {
			in[c] = p.Merge(32, in[c], in[c])
		}
	}
	return in
}

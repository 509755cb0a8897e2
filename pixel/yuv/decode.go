package yuv

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// Decode writes the picture in src to dst, which has the same size and any
// normalized or float format. The picture is opaque. An sRGB format gets the
// values as its codes, unless opts has [pixel.ApplyCurve].
func Decode(dst pixel.Image, src Frame, opts ...pixel.Option) error {
	p := pairing{surface: src.memory(), image: region{pix: dst.Pix}}
	if err := p.check(&src, &dst, opts); err != nil || p.isEmpty() {
		return err
	}
	unit := 1 << p.shiftX
	if p.shiftX == 2 {
		unit = asm.GroupSize // a plan reads chroma of 2 bits a pixel in whole groups
	}
	before, body, after := divide(p.width, p.phase.X, p.shiftX, unit)
	p.decode(body, p.shiftX == 0)
	for _, edge := range [...]span{before, after} {
		for x := edge.start; x < edge.end(); x++ {
			p.decode(span{x, 1}, true)
		}
	}
	return nil
}

func (p *pairing) decode(columns span, single bool) {
	p.request.task, p.request.single = taskDecode, single
	x := columns.start
	for _, b := range p.rowBands() {
		if b.groups == 0 || columns.count == 0 {
			continue
		}
		job := asm.Job{Width: columns.count, Height: b.groups}
		job.Dst[0] = p.pixels(x, b.top, 1)
		for c := range p.components {
			if single {
				job.Src[c] = p.samples(c, x, b.top, 1)
			} else if c < p.planes {
				job.Src[c] = p.whole(c, x, b.top, 1)
			}
		}
		p.request.run(&job)
	}
}

func (r *request) planDecoding(p *asm.Plan) {
	if descriptions[r.layout].bits == 8 && !r.curve && isCoarse(r.format.Layout()) {
		p.Finish(r.decodeBytes(p))
		return
	}
	in, levels := r.decodeFloats(p), r.levels.levels(descriptions[r.layout].bits)
	var rgb [3]asm.Buffer
	for i, weights := range r.matrix.toRGB() {
		var offset float64
		for c := range weights {
			zero, span := levels.of(c)
			offset -= weights[c] * zero / span
			weights[c] *= levels.largest / span
		}
		rgb[i] = p.Apply(asm.MixColours(weights, offset), in[:]...)
	}
	p.Finish(pixelplan.Encode(p, r.format, r.curve, rgb[:]...))
}

// isCoarse reports whether colours rounded to 8 bits are exact enough for l.
func isCoarse(l *pixelfmt.Layout) bool {
	for _, f := range l.Fields() {
		if f.Role == pixelfmt.Luminance || f.Role == pixelfmt.Intensity || f.HasValue() && (f.Kind != pixelfmt.Unorm || f.Bits > 8) {
			return false
		}
	}
	return true
}

// decodeBytes has the kernel write red or blue first, whichever is nearer to
// the format. The commonest formats then need nothing more.
func (r *request) decodeBytes(p *asm.Plan) asm.Buffer {
	d, to := &descriptions[r.layout], r.format.Layout()
	order, first, last, a, b := pixel.RGBAUnorm8, 0, 2, chromaV, chromaU
	if to.Swizzle[2] < to.Swizzle[0] {
		order, first, last, a, b = pixel.BGRAUnorm8, 2, 0, chromaU, chromaV
	}
	weights, levels := r.matrix.toRGB(), r.levels.levels(8)
	scale := 255 / levels.chromaSpan
	m := asm.ColourMatrix{
		Luma: 255 / levels.lumaSpan, Black: levels.black,
		First: scale * weights[first][a], MiddleA: scale * weights[1][a], MiddleB: scale * weights[1][b], Last: scale * weights[last][b],
	}
	var pixels asm.Buffer
	switch swapped := d.chromaOrder()[0] != a; {
	case r.single || d.planes == 3:
		in, sampling := r.planarSources(p), asm.Planar
		if r.single {
			sampling = asm.FullChroma
		}
		pixels = p.Apply(asm.DecodeYUV(sampling, m, false, false), in[luma], in[a], in[b])
	case d.isPacked():
		pixels = p.Apply(asm.DecodeYUV(asm.Packed, m, swapped, d.chromaFirst()), p.Source(16))
	default:
		pixels = p.Apply(asm.DecodeYUV(asm.SemiPlanar, m, swapped, false), p.Source(8), p.Source(8))
	}
	from := pixelfmt.Format(order)
	if to.Size == 4 && [3]pixelfmt.Source(to.Swizzle[:]) == [3]pixelfmt.Source(from.Layout().Swizzle[:]) {
		return pixels
	}
	return pixelplan.ConvertColours(p, pixels, r.format, from)
}

// planarSources adds a source for each component. Unless the request is single,
// the chroma that it returns has a sample for every two pixels.
func (r *request) planarSources(p *asm.Plan) (in [3]asm.Buffer) {
	d := &descriptions[r.layout]
	for c := range in {
		if r.single || c == luma {
			in[c] = p.Source(8 * d.sampleSize())
		} else if in[c] = p.Source(8 >> d.shiftX); d.shiftX == 2 {
			in[c] = p.Merge(8, in[c], in[c])
		}
	}
	return in
}

// decodeFloats returns each component of each pixel over the largest code.
func (r *request) decodeFloats(p *asm.Plan) (in [3]asm.Buffer) {
	d := &descriptions[r.layout]
	order := d.chromaOrder()
	switch {
	case r.single || d.planes == 3:
		in = r.planarSources(p)
	case d.bits > 8:
		in[luma], in[chromaU] = p.Source(16), p.Source(16)
		in[chromaV] = in[chromaU]
	default:
		var pairs asm.Buffer
		if !d.isPacked() {
			in[luma], pairs = p.Source(8), p.Source(8)
		} else {
			halves, y := p.Split(p.Source(16), 2, 8), d.components[luma].offset
			in[luma], pairs = halves[y], halves[1-y]
		}
		chroma := p.Split(pairs, 2, 8)
		in[order[0]], in[order[1]] = chroma[0], chroma[1]
	}
	for c := range in {
		shared := c != luma && !r.single
		field := asm.Field{Shift: d.spareBits(), Integer: asm.Integer{Bits: d.bits}}
		switch {
		case d.bits == 8:
			in[c] = p.Apply(asm.UnormToFloat(asm.Float, 8), in[c])
		case shared: // a pair of chroma is one word
			field.Shift += 8 * d.components[c].offset
			in[c] = p.Apply(asm.FieldToFloat(field, true), in[c])
		default:
			in[c] = p.Apply(asm.FieldToFloat(field, true), p.Resize(in[c], 4))
		}
		if shared {
			in[c] = p.Merge(32, in[c], in[c])
		}
	}
	return in
}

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
//
// The options may flip or turn the picture, and [pixel.Transpose] then exchanges the
// width and the height.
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
	sampling, samples := r.addInputs(p).forFloats(p)
	m, word := r.floatMatrix(), kernel.Word(r.layout.row().Depth)
	if blueFirst, ok := tenBitFormats[pixel.Format(r.format)]; ok && !r.curve {
		p.Finish(p.Apply(kernel.DecodeToTens(sampling, m, word, blueFirst), samples...))
		return
	}
	rgb := p.ApplyAll(kernel.DecodeToFloats(sampling, m, word), samples...)
	if r.frameIsSRGB() {
		rgb = pixelplan.ThroughCurve(p, kernel.CurveToLinear(), rgb)
	}
	p.Finish(pixelplan.Encode(p, r.format, r.curve, rgb...))
}

// tenBitFormats have a kernel of their own. The value says whether blue comes first.
var tenBitFormats = map[pixel.Format]bool{
	pixel.R10G10B10A2Unorm: false, pixel.R10G10B10X2Unorm: false, pixel.B10G10R10A2Unorm: true, pixel.B10G10R10X2Unorm: true,
}

// toRGB returns the weights of Y, U and V in each of R, G and B.
func (r *request) toRGB() [3][3]float64 {
	if r.layout.row().IsGray() {
		return [3][3]float64{{luma: 1}, {luma: 1}, {luma: 1}}
	}
	return r.matrix.toRGB()
}

func (r *request) floatMatrix() (m kernel.FloatMatrix) {
	weights, levels := r.toRGB(), r.levels.levels(r.layout.row().Bits)
	for i := range weights {
		for c := range weights[i] {
			m.Offsets[i] -= weights[i][c] * levels.zero[c] / levels.span[c]
			weights[i][c] *= levels.largest / levels.span[c]
		}
	}
	m.Luma, m.RedV, m.GreenU, m.GreenV, m.BlueU = weights[0][luma], weights[0][chromaV], weights[1][chromaU], weights[1][chromaV], weights[2][chromaU]
	return m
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
	if to.Swizzle[2] < to.Swizzle[0] {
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
	weights, levels, unit := r.toRGB(), r.levels.levels(d.Bits), float64(int(1)<<(d.Bits-8))
	scale := 255 * unit / levels.span[a]
	m := kernel.ColourMatrix{
		Luma: 255 * unit / levels.span[luma], Black: levels.zero[luma] / unit,
		First: scale * weights[colourOf[a]][a], MiddleA: scale * weights[1][a], MiddleB: scale * weights[1][b], Last: scale * weights[colourOf[b]][b],
	}
	swapped := d.ChromaOrder()[0] != a
	if d.Bits > 8 {
		sampling, words := r.addInputs(p).words(a, b)
		return p.ApplyAll(kernel.DecodeYUVWords(sampling, m, kernel.Word(d.Depth), swapped), words...)
	}
	op := func(s kernel.Sampling) kernel.Op {
		return kernel.DecodeYUV(s+kernel.Sampling(r.rows-1), m, swapped, d.ChromaFirst())
	}
	switch {
	case d.IsGray():
		return p.ApplyAll(op(kernel.Gray), p.Source(8))
	case d.IsPacked() && !r.edge:
		return p.ApplyAll(op(kernel.Packed), p.Source(16))
	}
	var upper []engine.Buffer // the luma of the first of two rows
	if r.rows == 2 {
		upper = append(upper, p.Source(8))
	}
	in := r.addInputs(p)
	if in.paired {
		return p.ApplyAll(op(kernel.SemiPlanar), append(upper, in.buffers[luma], in.buffers[chromaU])...)
	}
	sampling := kernel.Planar
	if r.fullChroma() {
		sampling = kernel.FullChroma
	}
	return p.ApplyAll(op(sampling), append(upper, in.buffers[luma], in.buffers[a], in.buffers[b])...)
}

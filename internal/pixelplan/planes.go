package pixelplan

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// The general path: split pixels into planes of 32-bit words, decode the fields
// that are needed, combine them, encode them into words, and merge those.

// input is pixels, and the planes that have been made of them so far.
type input struct {
	layout pixelfmt.Layout
	pixels engine.Buffer

	isSplit   bool
	words     [4]engine.Buffer
	isDecoded [pixelfmt.One + 1]bool
	floats    [pixelfmt.One + 1]engine.Buffer
}

func wordCount(l *pixelfmt.Layout) int { return (l.Size + 3) / 4 }

// word returns the plane of words that holds the given bit.
func (in *input) word(p *engine.Plan, bit uint8) engine.Buffer {
	if !in.isSplit {
		n := wordCount(&in.layout)
		in.words[0], in.isSplit = p.Resize(swapped(p, in.pixels, &in.layout), 4*n), true
		if n > 1 {
			in.words = p.Split(in.words[0], n, 32)
		}
	}
	return in.words[bit/32]
}

// decode returns the floats of a field or a constant.
func (in *input) decode(p *engine.Plan, source pixelfmt.Source, curve bool) engine.Buffer {
	switch {
	case in.isDecoded[source]:
	case source > pixelfmt.W:
		in.floats[source] = Constant(p, in.word(p, 0), math.Float32bits(float32(source-pixelfmt.Zero)))
	case len(in.layout.Fields()) == 1 && !isCurved(&in.layout, in.layout.Fields()[0], curve):
		in.floats[source] = lanesToFloats(p, swapped(p, in.pixels, &in.layout), laneOf(&in.layout))
	default:
		f := in.layout.Fields()[source-pixelfmt.X]
		in.floats[source] = decodeField(p, in.word(p, f.Offset), f, isCurved(&in.layout, f, curve))
	}
	in.isDecoded[source] = true
	return in.floats[source]
}

// output is the words of a destination.
type output struct {
	layout *pixelfmt.Layout
	words  [4]word
}

func (o *output) word(f pixelfmt.Field) *word { return &o.words[f.Offset/32] }

func (o *output) fill(f pixelfmt.Field, source pixelfmt.Source) {
	o.word(f).fill |= constantCode(f, source) << (f.Offset % 32)
}

// merge returns the pixels. It takes the number of them from like.
func (o *output) merge(p *engine.Plan, like engine.Buffer) engine.Buffer {
	var planes [4]engine.Buffer
	n := wordCount(o.layout)
	for i, w := range o.words[:n] {
		planes[i] = w.bits
		if !w.started {
			planes[i] = Constant(p, like, w.fill)
		}
	}
	if n > 1 {
		planes[0] = p.Merge(32, planes[:n]...)
	}
	return swapped(p, p.Resize(planes[0], o.layout.Size), o.layout)
}

func (r *route) throughPlanes(p *engine.Plan) engine.Buffer {
	if r.to.Kind == pixelfmt.Mantissa {
		return p.Apply(kernel.FloatToSharedExponent(), r.floats(p, 0), r.floats(p, 1), r.floats(p, 2))
	}
	if r.luma && !isCurved(&r.to, r.to.Fields()[0], r.curve) {
		return floatsToPlane(p, r.floats(p, 0), &r.to)
	}
	out := output{layout: &r.to}
	for i, f := range r.to.Fields() {
		if r.picks[i].isConstant() {
			out.fill(f, r.picks[i].source)
		}
	}
	for i, f := range r.to.Fields() {
		switch k := r.picks[i]; {
		case k.isConstant():
		case r.movesCode(i):
			out.word(f).move(p, r.inputs[k.input].word(p, r.field(k).Offset), f, r.field(k))
		default:
			out.word(f).encode(p, r.floats(p, i), f, isCurved(&r.to, f, r.curve))
		}
	}
	return out.merge(p, r.inputs[0].word(p, 0))
}

// floatsToPlane encodes floats as a format of one channel.
func floatsToPlane(p *engine.Plan, floats engine.Buffer, to *pixelfmt.Layout) engine.Buffer {
	return swapped(p, floatsToLanes(p, floats, laneOf(to)), to)
}

// movesCode reports whether field i is made without a float between.
func (r *route) movesCode(i int) bool {
	to, from := r.to.Fields()[i], r.field(r.picks[i])
	if r.scales(i) || isCurved(&r.to, to, r.curve) != isCurved(&r.inputs[r.picks[i].input].layout, from, r.curve) {
		return false
	}
	return to.SameType(from) || to.IsInteger() && from.IsInteger()
}

func (r *route) scales(i int) bool {
	return r.alpha != keepColour && r.to.Fields()[i].Role != pixelfmt.Alpha
}

// floats returns the values of field i.
func (r *route) floats(p *engine.Plan, i int) engine.Buffer {
	in := &r.inputs[r.picks[i].input]
	rgba := in.layout.Swizzle
	if r.luma {
		return p.Apply(kernel.Luma(), in.decode(p, rgba[0], r.curve), in.decode(p, rgba[1], r.curve), in.decode(p, rgba[2], r.curve))
	}
	values := in.decode(p, r.picks[i].source, r.curve)
	if r.scales(i) {
		return r.alpha.apply(p, values, in.decode(p, rgba[3], r.curve))
	}
	return values
}

func (s alphaStep) apply(p *engine.Plan, colour, alpha engine.Buffer) engine.Buffer {
	if s == multiplyColour {
		return p.Apply(kernel.MultiplyAlpha(), colour, alpha)
	}
	return p.Apply(kernel.DivideAlpha(), colour, alpha)
}

// Decode adds the steps that read the pixels in as planes of float32: R, G, B
// and A. With curve, an sRGB format gives linear light. Colour is as stored,
// premultiplied or not, and integers are read by value. Steps whose planes go
// unused cost nothing, since [engine.Plan.Finish] drops them.
func Decode(p *engine.Plan, in engine.Buffer, from pixelfmt.Format, curve bool) (rgba [4]engine.Buffer) {
	pixels := input{layout: *from.Layout(), pixels: in}
	for c, source := range pixels.layout.Swizzle {
		rgba[c] = pixels.decode(p, source, curve)
	}
	return rgba
}

// Encode adds the steps that write planes of float32 as pixels, and returns
// those. The planes are R, G, B and A, or the first three for opaque pixels.
// Luminance and intensity get luma, unless R, G and B are one buffer. With
// curve, an sRGB format takes linear light. Colour is stored as it is given.
func Encode(p *engine.Plan, to pixelfmt.Format, curve bool, planes ...engine.Buffer) engine.Buffer {
	l := to.Layout()
	switch gray := planes[0] == planes[1] && planes[1] == planes[2]; {
	case l.Kind == pixelfmt.Mantissa:
		return p.Apply(kernel.FloatToSharedExponent(), planes[:3]...)
	case takesLuma(l) && gray:
		return floatsToPlane(p, planes[0], l)
	case takesLuma(l):
		return floatsToPlane(p, p.Apply(kernel.Luma(), planes[:3]...), l)
	}
	out := output{layout: l}
	var constant [4]bool
	for i, f := range l.Fields() {
		if f.Role == pixelfmt.Stencil {
			constant[i] = true
		} else if !f.HasValue() || channelOf(f.Role) >= len(planes) {
			constant[i] = true
			out.fill(f, pixelfmt.One)
		}
	}
	for i, f := range l.Fields() {
		if !constant[i] {
			out.word(f).encode(p, planes[channelOf(f.Role)], f, isCurved(l, f, curve))
		}
	}
	return out.merge(p, planes[0])
}

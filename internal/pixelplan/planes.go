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

	words     []engine.Buffer // nil until the pixels are split
	isDecoded [pixelfmt.One + 1]bool
	floats    [pixelfmt.One + 1]engine.Buffer
}

func wordCount(l *pixelfmt.Layout) int { return (l.Size + 3) / 4 }

// word returns the plane of words that holds the given bit.
func (in *input) word(p *engine.Plan, bit uint8) engine.Buffer {
	if in.words == nil {
		n := wordCount(&in.layout)
		in.words = p.Split(p.Resize(swapped(p, in.pixels, &in.layout), 4*n), n, 32)
	}
	return in.words[bit/32]
}

// constant returns a plane that holds the same 32 bits for each pixel.
func (in *input) constant(p *engine.Plan, bits uint32) engine.Buffer {
	return p.Apply(kernel.MoveField(kernel.Place{Fill: bits}, kernel.Field{}), in.word(p, 0), in.word(p, 0))
}

// decode returns the floats of a field or a constant.
func (in *input) decode(p *engine.Plan, source pixelfmt.Source, curve bool) engine.Buffer {
	switch {
	case in.isDecoded[source]:
	case source > pixelfmt.W:
		in.floats[source] = in.constant(p, math.Float32bits(float32(source-pixelfmt.Zero)))
	case len(in.layout.Fields()) == 1 && !isCurved(&in.layout, in.layout.Fields()[0], curve):
		in.floats[source] = lanesToFloats(p, swapped(p, in.pixels, &in.layout), laneOf(&in.layout))
	default:
		f := in.layout.Fields()[source-pixelfmt.X]
		in.floats[source] = decodeField(p, in.word(p, f.Offset), f, isCurved(&in.layout, f, curve))
	}
	in.isDecoded[source] = true
	return in.floats[source]
}

func (r *route) throughPlanes(p *engine.Plan) engine.Buffer {
	if r.to.Kind == pixelfmt.Mantissa {
		return p.Apply(kernel.FloatToSharedExponent(), r.floats(p, 0), r.floats(p, 1), r.floats(p, 2))
	}
	if out, ok := r.recodePlanes(p); ok {
		return out
	}
	if r.luma && !isCurved(&r.to, r.to.Fields()[0], r.curve) {
		return swapped(p, floatsToLanes(p, r.floats(p, 0), laneOf(&r.to)), &r.to)
	}
	var words [4]word
	for i, bits := range r.constants() {
		words[i].fill = bits
	}
	for i, f := range r.to.Fields() {
		switch k, w := r.picks[i], &words[f.Offset/32]; {
		case k.isConstant():
		case r.movesCode(i):
			w.move(p, r.inputs[k.input].word(p, r.field(k).Offset), f, r.field(k))
		default:
			w.encode(p, r.floats(p, i), f, isCurved(&r.to, f, r.curve))
		}
	}
	var planes []engine.Buffer
	for _, w := range words[:wordCount(&r.to)] {
		if !w.started {
			w.set(r.inputs[0].constant(p, w.fill))
		}
		planes = append(planes, w.bits)
	}
	return swapped(p, p.Resize(p.Merge(32, planes...), r.to.Size), &r.to)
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
	return r.usesAlpha && r.to.Fields()[i].Role != pixelfmt.Alpha
}

// channel returns the values of R, G, B or A in the first input.
func (r *route) channel(p *engine.Plan, c int) engine.Buffer {
	return r.inputs[0].decode(p, r.inputs[0].layout.Swizzle[c], r.curve)
}

// isGray reports whether R, G and B are one plane.
func (r *route) isGray(p *engine.Plan) bool {
	return r.channel(p, 0) == r.channel(p, 1) && r.channel(p, 1) == r.channel(p, 2)
}

// floats returns the values of field i.
func (r *route) floats(p *engine.Plan, i int) engine.Buffer {
	in := &r.inputs[r.picks[i].input]
	switch source := r.picks[i].source; {
	case r.luma && r.isGray(p):
		return r.channel(p, 0)
	case r.luma:
		return p.Apply(kernel.Luma(), r.channel(p, 0), r.channel(p, 1), r.channel(p, 2))
	case !r.scales(i):
		return in.decode(p, source, r.curve)
	case r.premultiplies:
		return p.Apply(kernel.MultiplyAlpha(), in.decode(p, source, r.curve), r.channel(p, 3))
	default:
		return p.Apply(kernel.DivideAlpha(), in.decode(p, source, r.curve), r.channel(p, 3))
	}
}

// Decode adds the steps that read the pixels in as planes of float32: R, G, B
// and A. With curve, an sRGB format gives linear light. Colour is as stored,
// premultiplied or not, and integers are read by value. Steps whose planes go
// unused cost nothing, since [engine.Plan.Finish] drops them.
func Decode(p *engine.Plan, in engine.Buffer, from pixelfmt.Format, curve bool) (rgba []engine.Buffer) {
	pixels := input{layout: *from.Layout(), pixels: in}
	for _, source := range pixels.layout.Swizzle {
		rgba = append(rgba, pixels.decode(p, source, curve))
	}
	return rgba
}

// Encode adds the steps that write planes of float32 as pixels, and returns
// those. The planes are R, G, B and A, or the first three for opaque pixels.
// Luminance and intensity get luma, unless R, G and B are one buffer. With
// curve, an sRGB format takes linear light. Colour is stored as it is given.
func Encode(p *engine.Plan, to pixelfmt.Format, curve bool, planes ...engine.Buffer) engine.Buffer {
	floats := pixelfmt.Floats(len(planes))
	r := newRoute(to.Layout(), &floats, planes[0])
	r.inputs[0].words, r.curve = planes, curve
	r.pickByRole()
	return r.throughPlanes(p)
}

package pixelplan

import (
	"cmp"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// route says where each field of a destination comes from. It is what the rules
// make of a request, and what the paths turn into steps.
type route struct {
	to     pixelfmt.Layout
	inputs [engine.MaxPlanes]input
	picks  [4]pick
	// curve says that sRGB's fields, on either side, hold linear light.
	curve bool
	// The work across channels, which is on the first input.
	luma  bool
	alpha alphaStep
}

// pick is a field of an input, or a constant.
type pick struct {
	input  uint8
	source pixelfmt.Source
}

func (k pick) isConstant() bool { return k.source > pixelfmt.W }

type alphaStep uint8

const (
	keepColour alphaStep = iota
	multiplyColour
	divideColour
)

// newRoute starts a route with every field zero.
func newRoute(to, from *pixelfmt.Layout, in engine.Buffer) route {
	zero := pick{source: pixelfmt.Zero}
	return route{to: *to, inputs: [engine.MaxPlanes]input{{layout: *from, pixels: in}}, picks: [4]pick{zero, zero, zero, zero}}
}

// Convert adds the steps that convert the pixels in to another format, by the
// quickest path, and returns the result. Both formats must be valid.
func Convert(p *engine.Plan, in engine.Buffer, to, from pixelfmt.Format, curve Curve) (engine.Buffer, error) {
	dst, src := to.Layout(), from.Layout()
	if err := checkKinds(dst, src, pixelfmt.Field{Kind: dst.Kind}, pixelfmt.Field{Kind: src.Kind}); err != nil {
		return 0, err
	}
	r := newRoute(dst, src, in)
	dst, src = &r.to, &r.inputs[0].layout
	if err := cmp.Or(checkCurveIsStated(dst, src, curve), labelSRGB(dst, src, curve)); err != nil {
		return 0, err
	}
	for i, f := range dst.Fields() {
		if f.Role == pixelfmt.Stencil {
			r.picks[i].source = src.Find(pixelfmt.Stencil)
		} else if f.HasValue() {
			r.picks[i].source = src.Swizzle[channelOf(f.Role)]
		}
	}
	r.luma = takesLuma(dst) && src.Has(pixelfmt.Blue)
	storesColour := dst.Has(pixelfmt.Red) && src.Swizzle[0] != pixelfmt.Zero
	if storesColour && dst.Has(pixelfmt.Alpha) && src.Swizzle[3] != pixelfmt.One {
		r.alpha = alphaStepFor(to.IsPremultiplied(), from.IsPremultiplied())
	}
	r.curve = curve != KeepEncoding && (dst.SRGB != src.SRGB || dst.SRGB && r.alpha != keepColour)
	return r.build(p), nil
}

// channelOf returns which of R, G, B and A a field is written from.
func channelOf(role pixelfmt.Role) int {
	switch role {
	case pixelfmt.Green:
		return 1
	case pixelfmt.Blue:
		return 2
	case pixelfmt.Alpha:
		return 3
	default:
		return 0
	}
}

func takesLuma(l *pixelfmt.Layout) bool {
	return l.Has(pixelfmt.Luminance) || l.Has(pixelfmt.Intensity)
}

func alphaStepFor(toPremultiplied, fromPremultiplied bool) alphaStep {
	switch {
	case toPremultiplied == fromPremultiplied:
		return keepColour
	case toPremultiplied:
		return multiplyColour
	}
	return divideColour
}

func checkKinds(dst, src *pixelfmt.Layout, to, from pixelfmt.Field) error {
	if to.IsInteger() && from.IsNormalized() || to.IsNormalized() && from.IsInteger() {
		return fmt.Errorf("cannot convert %s to %s, because one holds integers and the other fractions of 1: "+
			"relabel the image with the format that is meant, such as unorm8 for uint8", src.Name, dst.Name)
	}
	return nil
}

// build adds the steps of the first path that can take r.
func (r *route) build(p *engine.Plan) engine.Buffer {
	if r.isPerChannel() {
		if out, ok := r.moveBytes(p); ok {
			return out
		}
		if out, ok := r.convertLanes(p); ok {
			return out
		}
		if out, ok := r.unpack(p); ok {
			return out
		}
		if out, ok := r.pack(p); ok {
			return out
		}
	}
	if out, ok := r.combineBytes(p); ok {
		return out
	}
	return r.throughPlanes(p)
}

// isPerChannel reports whether each field depends on one field of one input,
// and all by the same formula.
func (r *route) isPerChannel() bool {
	return !r.luma && r.alpha == keepColour && !r.curve && r.inputs[1].layout.Size == 0
}

// field returns the field that k names.
func (r *route) field(k pick) pixelfmt.Field {
	return r.inputs[k.input].layout.Fields()[k.source-pixelfmt.X]
}

// constantCode returns the bits of a field that takes a constant.
func constantCode(f pixelfmt.Field, source pixelfmt.Source) uint32 {
	switch {
	case f.Role == pixelfmt.Padding:
		return f.Mask()
	case source == pixelfmt.One:
		return f.One()
	}
	return 0
}

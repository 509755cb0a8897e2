package pixelplan

import (
	"cmp"
	"fmt"
	"strings"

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
	// luma and usesAlpha are the work across channels, which is on the first input.
	// Colour is multiplied by alpha if premultiplies is set, and else divided.
	luma, usesAlpha, premultiplies bool
}

// pick is a field of an input, or a constant.
type pick struct {
	input  uint8
	source pixelfmt.Source
}

func (k pick) isConstant() bool { return k.source > pixelfmt.W }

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
	r.pickByRole()
	storesColour := dst.Has(pixelfmt.Red) && src.Swizzle[0] != pixelfmt.Zero
	keepsAlpha := dst.Has(pixelfmt.Alpha) && src.Swizzle[3] != pixelfmt.One
	r.premultiplies = to.IsPremultiplied()
	r.usesAlpha = storesColour && keepsAlpha && r.premultiplies != from.IsPremultiplied()
	r.curve = curve != KeepEncoding && (dst.SRGB != src.SRGB || dst.SRGB && r.usesAlpha)
	return r.build(p), nil
}

// pickByRole gives each field what the first input holds for it. Gray and depth
// are written from red, unless there are colours to weight into luma.
func (r *route) pickByRole() {
	src := &r.inputs[0].layout
	for i, f := range r.to.Fields() {
		if f.Role == pixelfmt.Stencil {
			r.picks[i].source = src.Find(pixelfmt.Stencil)
		} else if f.HasValue() {
			r.picks[i].source = src.Swizzle[max(strings.IndexByte("RGBA", byte(f.Role)), 0)]
		}
	}
	r.luma = takesLuma(&r.to) && src.Has(pixelfmt.Blue)
}

func takesLuma(l *pixelfmt.Layout) bool {
	return l.Has(pixelfmt.Luminance) || l.Has(pixelfmt.Intensity)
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
	shortcuts := []func(*engine.Plan) (engine.Buffer, bool){r.combineBytes, r.curveLanes}
	if r.isPerField() && !r.curve {
		shortcuts = append(shortcuts, r.moveBytes, r.convertLanes, r.unpack, r.packGray, r.pack)
	}
	for _, shortcut := range append(shortcuts, r.recodePixels) {
		if out, ok := shortcut(p); ok {
			return out
		}
	}
	return r.throughPlanes(p)
}

// isPerField reports whether each field depends on one field of one input.
func (r *route) isPerField() bool { return !r.luma && !r.usesAlpha && r.inputs[1].layout.Size == 0 }

// field returns the field that k names.
func (r *route) field(k pick) pixelfmt.Field {
	return r.inputs[k.input].layout.Fields()[k.source-pixelfmt.X]
}

// constants returns the bits that constants set in each word of the destination.
func (r *route) constants() (words [4]uint32) {
	for i, f := range r.to.Fields() {
		if k := r.picks[i]; k.isConstant() {
			words[f.Offset/32] |= constantCode(f, k.source) << (f.Offset % 32)
		}
	}
	return words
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

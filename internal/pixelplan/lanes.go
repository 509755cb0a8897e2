package pixelplan

import (
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// laneOf returns the type of the channels of an array.
func laneOf(l *pixelfmt.Layout) pixelfmt.Field {
	return pixelfmt.Field{Kind: l.Kind, Bits: l.Fields()[0].Bits}
}

var (
	unorm8  = pixelfmt.Field{Kind: pixelfmt.Unorm, Bits: 8}
	unorm16 = pixelfmt.Field{Kind: pixelfmt.Unorm, Bits: 16}
	half    = pixelfmt.Field{Kind: pixelfmt.Float, Bits: 16}
	single  = pixelfmt.Field{Kind: pixelfmt.Float, Bits: 32}
)

// convertLanes takes the routes from one array to another. It converts the
// channels as they lie interleaved, and reorders them where they are smaller.
func (r *route) convertLanes(p *engine.Plan) (engine.Buffer, bool) {
	src := &r.inputs[0].layout
	if r.to.Packed || src.Packed {
		return 0, false
	}
	to, from, in := laneOf(&r.to), laneOf(src), swapped(p, r.inputs[0].pixels, src)
	before := len(r.to.Fields())*int(from.Bits) <= len(src.Fields())*int(to.Bits)
	if src.BigEndian != r.to.BigEndian {
		before = src.BigEndian // that side has a shuffle anyway
	}
	if before {
		return swapped(p, convertEach(p, r.arrange(p, in, from), to, from), &r.to), true
	}
	return swapped(p, r.arrange(p, convertEach(p, in, to, from), to), &r.to), true
}

// curveLanes takes the routes between sRGB in bytes and light in halves.
func (r *route) curveLanes(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	if !r.curve || !r.isPerField() || r.to.Packed || in.layout.Packed {
		return 0, false
	}
	// The kernels take four lanes, so pixels of three must have them all alike.
	var curved [4]bool
	fields := r.to.Fields()
	for lane := range curved {
		i := lane % len(fields)
		k := r.picks[i]
		curved[lane] = k.isConstant() || isCurved(&r.to, fields[i], true) || isCurved(&in.layout, r.field(k), true)
	}
	switch to, from := laneOf(&r.to), laneOf(&in.layout); {
	case len(fields) == 3 && slices.Contains(curved[:], false):
	case to == half && from == unorm8:
		return p.Apply(kernel.SRGBToHalves(curved), r.arrange(p, in.pixels, from)), true
	case to == unorm8 && from == half:
		return p.Apply(kernel.HalvesToSRGB(curved), r.arrange(p, in.pixels, from)), true
	}
	return 0, false
}

// convertEach converts every lane of in, in one step where a kernel does that.
func convertEach(p *engine.Plan, in engine.Buffer, to, from pixelfmt.Field) engine.Buffer {
	switch {
	case to == unorm8 && from == unorm16:
		return p.Apply(kernel.NarrowUnorm(), in)
	case to == unorm8 && from == half:
		return p.Apply(kernel.FloatToUnorm(8, kernel.Half), in)
	case to == half && from == unorm8:
		return p.Apply(kernel.UnormToFloat(kernel.Half, 8), in)
	case to.IsInteger() && from.IsInteger():
		return p.Apply(kernel.ClampInteger(fieldOf(to).Integer, fieldOf(from).Integer), in)
	}
	return floatsToLanes(p, lanesToFloats(p, in, from), to)
}

func lanesToFloats(p *engine.Plan, in engine.Buffer, from pixelfmt.Field) engine.Buffer {
	switch from {
	case unorm8, unorm16:
		return p.Apply(kernel.UnormToFloat(kernel.Float, int(from.Bits)), in)
	case half:
		return p.Apply(kernel.ConvertFloat(kernel.Float, kernel.Half), in)
	}
	if from.IsInteger() {
		return p.Apply(kernel.IntegerToFloat(kernel.Float, fieldOf(from).Integer), in)
	}
	return decodeField(p, p.ResizeLanes(in, 4, from.Size()), from, false)
}

func floatsToLanes(p *engine.Plan, floats engine.Buffer, to pixelfmt.Field) engine.Buffer {
	switch to {
	case unorm8, unorm16:
		return p.Apply(kernel.FloatToUnorm(int(to.Bits), kernel.Float), floats)
	case half:
		return p.Apply(kernel.ConvertFloat(kernel.Half, kernel.Float), floats)
	}
	if to.IsInteger() {
		return p.Apply(kernel.FloatToInteger(fieldOf(to).Integer, kernel.Float, true), floats)
	}
	var w word
	w.encode(p, floats, to, false)
	return p.ResizeLanes(w.bits, to.Size(), 4)
}

package pixelplan

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

func isUnormWord(l *pixelfmt.Layout) bool {
	return l.Packed && l.Kind == pixelfmt.Unorm && !l.Has(pixelfmt.Depth)
}

func isUnormBytes(l *pixelfmt.Layout) bool { return !l.Packed && laneOf(l) == unorm8 }

// unpack takes the routes from a word of unorm fields to unorm8.
func (r *route) unpack(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	if !isUnormWord(&in.layout) || !isUnormBytes(&r.to) {
		return 0, false
	}
	var fields [4]kernel.Field
	for i, k := range r.picks[:len(r.to.Fields())] {
		if !k.isConstant() {
			fields[i] = fieldOf(r.field(k))
		}
	}
	op, ok := kernel.UnpackUnorm(8*in.layout.Size, fields, r.constants()[0])
	if !ok {
		return 0, false
	}
	return p.Resize(p.Apply(op, swapped(p, in.pixels, &in.layout)), r.to.Size), true
}

// pack takes the routes from unorm8 to a word of unorm fields.
func (r *route) pack(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	if !isUnormBytes(&in.layout) || !isUnormWord(&r.to) {
		return 0, false
	}
	var fields []kernel.PackedField
	for i, f := range r.to.Fields() {
		if k := r.picks[i]; !k.isConstant() {
			fields = append(fields, kernel.PackedField{Field: fieldOf(f), Byte: int(k.source - pixelfmt.X)})
		}
	}
	op, ok := kernel.PackUnorm(8*r.to.Size, fields, r.constants()[0])
	if !ok {
		return 0, false
	}
	return swapped(p, p.Apply(op, p.Resize(in.pixels, 4)), &r.to), true
}

// packGray takes the routes from one unorm to three fields of a short.
func (r *route) packGray(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	var fields []kernel.Field
	for i, f := range r.to.Fields() {
		if !r.picks[i].isConstant() {
			fields = append(fields, fieldOf(f))
		}
	}
	isGray := len(in.layout.Fields()) == 1 && in.layout.Kind == pixelfmt.Unorm
	if !isGray || !isUnormWord(&r.to) || r.to.Size != 2 || len(fields) != 3 {
		return 0, false
	}
	op, ok := kernel.PackGray(8*in.layout.Size, [3]kernel.Field(fields), uint16(r.constants()[0]))
	if !ok {
		return 0, false
	}
	return swapped(p, p.Apply(op, swapped(p, in.pixels, &in.layout)), &r.to), true
}

// combineBytes takes luma and premultiplication between formats of unorm8.
func (r *route) combineBytes(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	if r.curve || !isUnormBytes(&in.layout) || !isUnormBytes(&r.to) {
		return 0, false
	}
	var rgba, from [4]int
	for i := range from {
		rgba[i], from[i] = int(in.layout.Swizzle[i]-pixelfmt.X), int(r.picks[i].source-pixelfmt.X)
	}
	switch {
	case r.luma:
		return p.Apply(kernel.LumaOfBytes(rgba[0], rgba[1], rgba[2]), p.Resize(in.pixels, 4)), true
	case !r.usesAlpha || in.layout.Size != 4 || r.to.Size != 4:
		return 0, false
	case r.premultiplies:
		return p.Apply(kernel.MultiplyAlphaBytes(from, rgba[3]), in.pixels), true
	}
	return p.Apply(kernel.DivideAlphaBytes(from, rgba[3]), in.pixels), true
}

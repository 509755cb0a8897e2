package pixelplan

import (
	"cmp"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/words"
)

// The requests here move stored channels. Each converts by value, but there is
// no luma and no premultiplication.

// take routes a field of an input, or a constant, to the destination's field i.
func (r *route) take(i int, k pick, curve Curve) error {
	from := &r.inputs[k.input].layout
	r.picks[i] = k
	r.curve = r.curve || curve != KeepEncoding && r.to.SRGB != from.SRGB
	switch {
	case k.source < pixelfmt.X || k.source > pixelfmt.One:
		return fmt.Errorf("the swizzle names no source for channel %d of %s", i+1, r.to.Name)
	case k.isConstant():
	case int(k.source-pixelfmt.X) >= len(from.Fields()) || !r.field(k).HasValue():
		return fmt.Errorf("the swizzle reads %c, where %s stores no channel", "XYZW"[k.source-pixelfmt.X], from.Name)
	default:
		if err := checkKinds(&r.to, from, r.to.Fields()[i], r.field(k)); err != nil {
			return err
		}
	}
	return checkCurveIsStated(&r.to, from, curve)
}

func (q *Request) swizzle(p *engine.Plan, in engine.Buffer) (engine.Buffer, error) {
	to, from := q.To[0], q.From[0]
	if to.IsPremultiplied() != from.IsPremultiplied() && hasColourAndAlpha(to.Layout()) && hasColourAndAlpha(from.Layout()) {
		return 0, fmt.Errorf("a swizzle does not multiply or divide by alpha, so it cannot turn %s into %s: convert first", from.String(), to.String())
	}
	r := newRoute(to.Layout(), from.Layout(), in)
	if err := labelSRGB(&r.to, &r.inputs[0].layout, q.Curve); err != nil {
		return 0, err
	}
	for i, f := range r.to.Fields() {
		if !f.HasValue() {
			continue
		}
		if err := r.take(i, pick{source: q.Swizzle[i]}, q.Curve); err != nil {
			return 0, err
		}
	}
	return r.build(p), nil
}

func hasColourAndAlpha(l *pixelfmt.Layout) bool { return l.Has(pixelfmt.Red) && l.Has(pixelfmt.Alpha) }

// planeFields returns the position in whole of the field that each plane holds.
func planeFields(whole *pixelfmt.Layout, planes []pixelfmt.Format) (fields []int, err error) {
	for i, f := range whole.Fields() {
		if f.HasValue() {
			fields = append(fields, i)
		}
	}
	if len(fields) != len(planes) {
		return nil, fmt.Errorf("%s needs %s, one for each channel, and got %d", whole.Name, words.Count(len(fields), "plane"), len(planes))
	}
	for _, plane := range planes {
		err = cmp.Or(err, CheckPlane(plane))
	}
	return fields, err
}

// CheckPlane returns an error unless f has one channel.
func CheckPlane(f pixelfmt.Format) error {
	if len(f.Layout().Fields()) != 1 {
		return fmt.Errorf("a plane has one channel, and %s has more: use an r_ format", f.String())
	}
	return nil
}

// isInterleaved reports whether one kernel splits or merges the planes of l.
func isInterleaved(l *pixelfmt.Layout) bool { return !l.Packed && len(l.Fields()) > 1 }

func (q *Request) split(p *engine.Plan, in engine.Buffer) (out [engine.MaxPlanes]engine.Buffer, err error) {
	from := q.From[0].Layout()
	fields, err := planeFields(from, inUse(q.To))
	if err != nil {
		return out, err
	}
	var lanes []engine.Buffer
	if isInterleaved(from) {
		lanes = p.Split(swapped(p, in, from), len(from.Fields()), int(from.Fields()[0].Bits))
	}
	for n, i := range fields {
		r, source := newRoute(q.To[n].Layout(), from, in), pixelfmt.X+pixelfmt.Source(i)
		if isInterleaved(from) {
			r.inputs[0], source = input{layout: from.Only(i), pixels: lanes[i]}, pixelfmt.X
		}
		r.inputs[0].layout.SRGB, err = labelPlane(&r.to, *from, i, q.Curve)
		if err := cmp.Or(err, r.take(0, pick{source: source}, q.Curve)); err != nil {
			return out, err
		}
		out[n] = r.build(p)
	}
	return out, nil
}

func (q *Request) merge(p *engine.Plan, in [engine.MaxPlanes]engine.Buffer) (engine.Buffer, error) {
	to := q.To[0].Layout()
	fields, err := planeFields(to, inUse(q.From))
	if err != nil {
		return 0, err
	}
	whole := newRoute(to, q.From[0].Layout(), in[0])
	for n, i := range fields {
		whole.inputs[n] = input{layout: *q.From[n].Layout(), pixels: in[n]}
		isSRGB, err := labelPlane(&whole.inputs[n].layout, *to, i, q.Curve)
		whole.to.SRGB = whole.to.SRGB || isSRGB
		if err := cmp.Or(err, whole.take(i, pick{uint8(n), pixelfmt.X}, q.Curve)); err != nil {
			return 0, err
		}
	}
	if !isInterleaved(to) {
		return whole.build(p), nil
	}
	var lanes [4]engine.Buffer
	for i, k := range whole.picks[:len(to.Fields())] {
		r := route{to: whole.to.Only(i), curve: whole.curve && !k.isConstant()}
		r.inputs[0], r.picks[0].source = whole.inputs[k.input], k.source
		lanes[i] = r.build(p)
	}
	return swapped(p, p.Merge(int(to.Fields()[0].Bits), lanes[:len(to.Fields())]...), to), nil
}

func (q *Request) writeStencil(p *engine.Plan, in [engine.MaxPlanes]engine.Buffer) (engine.Buffer, error) {
	l := q.To[0].Layout()
	r := newRoute(l, l, in[0])
	r.inputs[1] = input{layout: *q.From[1].Layout(), pixels: in[1]}
	if err := labelSRGB(&r.to, &r.inputs[1].layout, q.Curve); err != nil {
		return 0, err
	}
	depth := l.Find(pixelfmt.Depth)
	r.picks[depth-pixelfmt.X].source = depth
	if err := r.take(int(l.Find(pixelfmt.Stencil)-pixelfmt.X), pick{1, pixelfmt.X}, q.Curve); err != nil {
		return 0, err
	}
	return r.build(p), nil
}

package pixelplan

import (
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// These paths do in one kernel what the general path does a field at a time.

// storageOf returns how a kernel takes pixels of l, once they are padded to its size.
func storageOf(l *pixelfmt.Layout) (storage kernel.Storage, ok bool) {
	isOther := func(f pixelfmt.Field) bool { return f.HasValue() && (f.Kind != pixelfmt.Unorm || f.Bits > 16) }
	switch {
	case laneOf(l) == half:
		return kernel.HalfLong, len(l.Fields()) >= 3
	case laneOf(l) == single:
		return kernel.FloatTriple, len(l.Fields()) == 3 && !l.Packed
	case slices.ContainsFunc(l.Fields(), isOther):
		return "", false
	case l.Size <= 2:
		return kernel.UnormShort, true
	case l.Size <= 4:
		return kernel.UnormWord, true
	}
	return kernel.UnormLong, true
}

// placeOf returns where f lies in its pixel.
func placeOf(f pixelfmt.Field) kernel.Field {
	return kernel.Field{Shift: int(f.Offset), Integer: fieldOf(f).Integer}
}

// recoded describes the destination. The kernels work on at least three channels, so the
// general path is shorter where there are fewer, or only one is converted.
func (r *route) recoded() (to kernel.Pixel, ok bool) {
	switch {
	case r.curve && r.to.SRGB:
		return to, false
	case r.luma:
		to.Storage, ok = map[pixelfmt.Field]kernel.Storage{unorm8: kernel.LumaByte, unorm16: kernel.LumaShort}[laneOf(&r.to)]
		return to, ok
	}
	converted := 0
	for i, f := range r.to.Fields() {
		if !r.picks[i].isConstant() {
			to.Channels[i] = placeOf(f)
			converted++
		}
	}
	constants := r.constants()
	to.Fill = uint64(constants[0]) | uint64(constants[1])<<32
	to.Storage, ok = storageOf(&r.to)
	if to.Storage == kernel.FloatTriple && constants != [4]uint32{} {
		return to, false // these are written without a fill
	}
	return to, ok && len(r.to.Fields()) >= 3 && converted > 1
}

// recode adds the kernel, and what takes its result to the destination's size and byte order.
func (r *route) recode(p *engine.Plan, to, from kernel.Pixel, in ...engine.Buffer) (engine.Buffer, bool) {
	to.BigEndian = r.to.BigEndian && to.Storage == kernel.UnormLong
	op, ok := kernel.Recode(to, from)
	if !ok {
		return 0, false
	}
	out := p.Resize(p.Apply(op, in...), r.to.Size)
	if to.BigEndian {
		return out, true
	}
	return swapped(p, out, &r.to), true
}

// recodePixels takes the routes from unorms or floats that need no curve and no alpha.
func (r *route) recodePixels(p *engine.Plan) (engine.Buffer, bool) {
	in := &r.inputs[0]
	to, writes := r.recoded()
	storage, reads := storageOf(&in.layout)
	if !writes || !reads || r.curve || r.usesAlpha || r.inputs[1].layout.Size > 0 {
		return 0, false
	}
	from := kernel.Pixel{Storage: storage, BigEndian: in.layout.BigEndian && storage == kernel.UnormLong}
	for i := range from.Channels {
		if r.luma && i < 3 {
			from.Channels[i] = placeOf(r.field(pick{source: in.layout.Swizzle[i]}))
		} else if to.Channels[i].Bits > 0 {
			from.Channels[i] = placeOf(r.field(r.picks[i]))
		}
	}
	pixels := in.pixels
	if !from.BigEndian {
		pixels = swapped(p, pixels, &in.layout)
	}
	return r.recode(p, to, from, p.Resize(pixels, storage.Bits()/8))
}

// recodePlanes ends the general path, where the destination is luma or a word of unorms.
func (r *route) recodePlanes(p *engine.Plan) (engine.Buffer, bool) {
	from := kernel.Pixel{Storage: kernel.FloatPlanes}
	to, ok := r.recoded()
	switch {
	case !ok || r.luma && r.isGray(p):
		return 0, false
	case r.luma:
		return r.recode(p, to, from, r.channel(p, 0), r.channel(p, 1), r.channel(p, 2))
	}
	// A channel that is not converted may have any plane.
	first := slices.IndexFunc(r.picks[:], func(k pick) bool { return !k.isConstant() })
	planes := slices.Repeat([]engine.Buffer{r.floats(p, first)}, len(to.Channels))
	for i := first + 1; i < len(planes); i++ {
		if to.Channels[i].Bits > 0 {
			planes[i] = r.floats(p, i)
		}
	}
	return r.recode(p, to, from, planes...)
}

package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// A plan between layouts makes one plane, and its element is two pixels.

// group is the components that come from one plane of the source: one, given
// twice, or both chroma in the destination's order.
type group [2]int

// groups lists what the plane is made of, in its order, with luma first.
func (r *request) groups(plane int) (groups [3]group, count int) {
	to, from := r.layout.row(), r.from.row()
	order := to.ChromaOrder()
	for _, c := range [...]int{luma, order[0], order[1]} {
		switch {
		case to.Components[c].Plane != plane:
		case c == order[1] && to.Planes < 3 && from.Planes < 3:
			groups[count-1][1] = c
		default:
			groups[count] = group{c, c}
			count++
		}
	}
	return groups, count
}

// samplesPerPair returns how many samples of a component two pixels have.
func samplesPerPair(d *description, component int) int {
	if component == luma {
		return 2
	}
	return 2 >> d.ShiftX
}

func (r *request) planConversion(p *engine.Plan) {
	to, from := r.layout.row(), r.from.row()
	groups, count := r.groups(int(r.plane))
	var top, bottom, out [3]engine.Buffer
	source := func(g group) engine.Buffer {
		return p.Source(8 * samplesPerPair(from, g[0]) * from.Components[g[0]].Step)
	}
	for i, g := range groups[:count] {
		top[i] = source(g)
	}
	for i, g := range groups[:count] {
		bottom[i] = top[i]
		if r.rows == 2 {
			bottom[i] = source(g)
		}
		out[i] = r.resample(p, g, top[i], bottom[i])
	}
	if last := count - 1; last > 0 && groups[last-1][0] != luma {
		out[last-1] = p.Merge(8*to.SampleSize(), out[last-1], out[last])
	}
	if to.IsPacked() {
		out[0] = pack(p, to, out[0], out[1])
	}
	p.Finish(out[0])
}

// resample returns the destination's samples of a group, side by side.
func (r *request) resample(p *engine.Plan, g group, top, bottom engine.Buffer) engine.Buffer {
	to, from := r.layout.row(), r.from.row()
	made, given := samplesPerPair(to, g[0]), samplesPerPair(from, g[0])
	if g[0] != g[1] {
		made = 2
	}
	// moves has the left sample behind each that is made, at the destination's
	// size. taps has the left and the right, as words.
	var moves, taps, lowBytes kernel.ByteMap
	take := func(m *kernel.ByteMap, offset, size int) {
		m.Fill(0, max(size-from.SampleSize(), 0))
		m.Take(offset, from.SampleSize())
	}
	for i := range made {
		c := from.Components[g[i]]
		left := c.Offset + i%given*c.Step
		right := left
		if given > made {
			right += c.Step
		}
		take(&moves, left, to.SampleSize())
		take(&taps, left, 2)
		take(&taps, right, 2)
		lowBytes.Take(2*i, 1)
	}
	switch {
	case given > made:
	case top == bottom && (to.Bits == from.Bits || to.Bits > from.Bits && r.levels != Full):
		return p.Shuffle(top, moves)
	case to.Bits == 8 && from.Bits == 8:
		return p.Apply(kernel.MeanOfTwo(), p.Shuffle(top, moves), p.Shuffle(bottom, moves))
	}
	upper := p.Shuffle(top, taps)
	lower := upper
	if bottom != top {
		lower = p.Shuffle(bottom, taps)
	}
	words := p.Apply(kernel.MeanOfFour(r.levels.rescale(g[0], to.Bits, from.Bits), to.Shift, 16-from.Bits), upper, lower)
	if to.Bits == 8 {
		return p.Shuffle(words, lowBytes)
	}
	return words
}

// rescale returns the map of a component between two depths.
func (r Range) rescale(component, toBits, fromBits int) kernel.Rescale {
	to, from := r.levels(toBits), r.levels(fromBits)
	return kernel.NewRescale(to.span[component]/from.span[component], int(to.zero[component]), int(from.zero[component]), toBits)
}

package yuv

import (
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// sweep is a plan between two layouts, and where its operands lie. Its element is
// two pixels. Components that share a plane on either side go in one sweep, so
// each plane is gone through once.
type sweep struct {
	plan     *engine.Plan
	dst, src []planeRow
}

// planeRow is the plane that holds a component, in the upper (0) or lower (1) of two rows.
type planeRow struct{ component, row int }

// sweptTogether lists the components of each sweep.
func (c *conversion) sweptTogether() [][]int {
	switch {
	case c.dst.IsGray() || c.fillsChroma():
		return [][]int{{luma}}
	case c.dst.IsPacked() || c.src.IsPacked():
		return [][]int{{luma, chromaU, chromaV}}
	case c.dst.PairsChroma() || c.src.PairsChroma():
		return [][]int{{luma}, {chromaU, chromaV}}
	}
	return [][]int{{luma}, {chromaU}, {chromaV}}
}

// sweepPlanner builds a sweep that takes one row of the source, or two that make
// one row of chroma.
type sweepPlanner struct {
	*conversion
	arranger
	sweep sweep
	rows  int
}

func (c *conversion) planSweep(components []int, rows int) sweep {
	p := sweepPlanner{conversion: c, arranger: arranger{Plan: &engine.Plan{Tier: c.tier}, components: components}, rows: rows}
	p.addSources()
	if !p.fuse() {
		for _, group := range p.groups() {
			p.convert(group)
		}
	}
	var out []engine.Buffer
	for plane := range c.dst.Planes {
		component, ok := p.firstIn(c.dst.description, plane)
		for row := 0; ok && row < p.rowsMade(component); row++ {
			want := samplesIn(c.dst.description, plane, row)
			for i, s := range want {
				want[i].index, want[i].converted = s.index%p.distinct(s.component), !p.onlyMoves(s.component)
			}
			out, p.sweep.dst = append(out, p.arrange(want)), append(p.sweep.dst, planeRow{component, row})
		}
	}
	p.Finish(out...)
	p.sweep.plan = p.Plan
	return p.sweep
}

// firstIn returns the first of the sweep's components that a plane holds.
func (p *sweepPlanner) firstIn(d *description, plane int) (component int, ok bool) {
	for _, component := range p.components {
		if d.Holds(plane, component) {
			return component, true
		}
	}
	return 0, false
}

func (p *sweepPlanner) addSources() {
	for plane := range p.src.Planes {
		component, ok := p.firstIn(p.src.description, plane)
		for row := 0; ok && row < p.rows; row++ {
			held := samplesIn(p.src.description, plane, row)
			p.label(p.Source(8*p.src.SampleSize()*len(held)), held)
			p.sweep.src = append(p.sweep.src, planeRow{component, row})
		}
	}
}

// groups lists the components that are converted side by side, as the source has them.
func (p *sweepPlanner) groups() (groups [][]int) {
	order := p.src.ChromaOrder()
	for _, component := range [...]int{luma, order[0], order[1]} {
		switch {
		case !slices.Contains(p.components, component) || p.onlyMoves(component):
		case component == order[1] && p.src.PairsChroma():
			groups[len(groups)-1] = order[:]
		default:
			groups = append(groups, []int{component})
		}
	}
	return groups
}

// rowsMade returns how many rows of a component the sweep writes.
func (p *sweepPlanner) rowsMade(component int) int {
	if component == luma {
		return p.rows
	}
	return 1
}

// distinct returns how many samples of a component two pixels get, repeats aside.
func (p *sweepPlanner) distinct(component int) int {
	return min(samplesPerPair(p.dst.description, component), samplesPerPair(p.src.description, component))
}

// averaged returns how many of the source's samples, across and down, make one.
func (p *sweepPlanner) averaged(component int) (across, down int) {
	return samplesPerPair(p.src.description, component) / p.distinct(component), p.rows / p.rowsMade(component)
}

func (p *sweepPlanner) onlyMoves(component int) bool {
	across, down := p.averaged(component)
	return across*down == 1 && p.dst.Depth == p.src.Depth && p.src.Has(component)
}

// made lists the samples that the sweep makes of a group, in one row.
func (p *sweepPlanner) made(row int, group ...int) (made []sample) {
	for i := range p.distinct(group[0]) {
		for _, component := range group {
			made = append(made, sample{component, i, row, !p.onlyMoves(component)})
		}
	}
	return made
}

// convert makes the destination's samples of a group.
func (p *sweepPlanner) convert(group []int) {
	for row := range p.rowsMade(group[0]) {
		made := p.made(row, group...)
		p.label(p.resample(made), made)
	}
}

// resample returns the given samples.
func (p *sweepPlanner) resample(made []sample) engine.Buffer {
	if !p.src.Has(made[0].component) { // neutral chroma, to be packed with gray
		var m kernel.ByteMap
		for range made {
			m.Fill(uint64(neutral(p.dst.description)), p.dst.SampleSize())
		}
		return p.Shuffle(p.known[0].buffer, m)
	}
	s := p.sampler(made[0].component)
	taps := p.taps(made, s.columns, s.rows)
	if s.Kernel.LaneBits()[1] > 8*s.columns && p.src.Bits == 8 { // it takes words
		taps = onBoth(taps, func(b engine.Buffer) engine.Buffer { return p.Apply(kernel.WidenSamples(0), b) })
	}
	out := p.Apply(s.Op, taps...)
	return p.ResizeLanes(out, p.dst.SampleSize(), s.Kernel.LaneBits()[0]/8)
}

// sampler is an op that makes each sample of some columns and rows of others.
type sampler struct {
	kernel.Op
	columns, rows int
}

// sampler returns the quickest op that converts a component exactly. The last serves
// any depths, range and subsampling.
func (p *sweepPlanner) sampler(component int) sampler {
	to, from := kernel.Word(p.dst.Depth), kernel.Word(p.src.Depth)
	across, down := p.averaged(component)
	shifts := to.Bits == from.Bits || p.levels != Full // the depth changes by a power of two
	switch {
	case from.Bits == 8 && to.Bits == 8 && across == 1:
		return sampler{kernel.MeanOfTwo(), 1, 2}
	case from.Bits == 8 && to.Bits == 8:
		return sampler{kernel.MeanOfFourBytes(), 2, 2}
	case from.Bits == 8 && shifts && across*down == 1:
		return sampler{kernel.WidenSamples(to.Bits + to.Shift - 8), 1, 1}
	case shifts && across == 1 && (down == 1 || from.Bits < 16 || to.Bits == 16):
		return sampler{kernel.ShiftSamples(down, to, from), 1, down}
	}
	return sampler{kernel.MeanOfFour(p.rescale(component), to.Shift, from), 2, 2}
}

// onBoth applies a step to two buffers, but only once if they are the same.
func onBoth(in []engine.Buffer, step func(engine.Buffer) engine.Buffer) []engine.Buffer {
	out := slices.Repeat([]engine.Buffer{step(in[0])}, 2)
	if in[1] != in[0] {
		out[1] = step(in[1])
	}
	return out
}

// taps returns a kernel's inputs: a buffer for each of some rows, with some columns
// of the source's samples for each that is made. Where fewer are averaged, they repeat.
func (p *sweepPlanner) taps(made []sample, columns, rows int) (in []engine.Buffer) {
	across, down := p.averaged(made[0].component)
	for row := range down {
		var want []sample
		for _, s := range made {
			for column := range columns {
				want = append(want, sample{component: s.component, index: s.index + column%across, row: s.row + row})
			}
		}
		in = append(in, p.arrange(want))
	}
	return slices.Repeat(in, rows/down)
}

// neutral returns the stored chroma of a gray pixel.
func neutral(d *description) int { return 1 << (d.Bits - 1 + d.Shift) }

// rescale returns the map of a component between the two depths.
func (c *conversion) rescale(component int) kernel.Rescale {
	to, from := c.levels.levels(c.dst.Bits), c.levels.levels(c.src.Bits)
	slope := to.span[component] / from.span[component]
	if min(c.dst.Bits, c.src.Bits) == 8 && max(c.dst.Bits, c.src.Bits) == 10 {
		const unit = 1 << 12 // between these depths, results are defined by a slope in fixed point
		slope = math.Round(slope*unit) / unit
	}
	return kernel.NewRescale(slope, int(to.zero[component]), int(from.zero[component]), c.dst.Bits)
}

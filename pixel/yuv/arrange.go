package yuv

import (
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// sample names one sample among two pixels that lie side by side.
type sample struct {
	component int
	index     int  // 0 on the left, and 1 on the right if the pixels do not share it
	row       int  // 1 in the lower of two rows
	converted bool // has been averaged or rescaled
}

// unused is the gap after each sample of Android's chroma.
var unused = sample{component: -1}

// samplesPerPair returns how many samples of a component two pixels have.
func samplesPerPair(d *description, component int) int {
	if component == luma {
		return 2
	}
	return 2 >> d.ShiftX
}

// samplesIn lists what a plane holds of two pixels, in the order of memory.
func samplesIn(d *description, plane, row int) (held []sample) {
	for component, c := range d.Components {
		if !d.Holds(plane, component) {
			continue
		}
		count := samplesPerPair(d, component)
		if held == nil {
			held = slices.Repeat([]sample{unused}, count*c.Step/d.SampleSize())
		}
		for i := range count {
			held[(c.Offset+i*c.Step)/d.SampleSize()] = sample{component: component, index: i, row: row}
		}
	}
	return held
}

// arranger adds the steps that put samples in any order, to a plan whose element
// is two pixels.
type arranger struct {
	*engine.Plan
	components []int // that the plan writes
	known      []labelled
}

// labelled is a buffer and the samples in each of its elements.
type labelled struct {
	buffer  engine.Buffer
	samples []sample
}

func (a *arranger) label(b engine.Buffer, samples []sample) {
	a.known = append(a.known, labelled{b, samples})
}

// arrange returns a buffer of the wanted samples. Those that lie in several buffers
// are merged. Those in one are split off it, if the rest is of use too, and else shuffled.
func (a *arranger) arrange(want []sample) engine.Buffer {
	for _, from := range slices.Backward(a.known) {
		if !containsAll(from.samples, want) {
			continue
		}
		size := a.BitsOf(from.buffer) / 8 / len(from.samples)
		even, odd := deal(from.samples)
		if containsAll(even, want) && a.writesAny(odd) || containsAll(odd, want) && a.writesAny(even) {
			halves := a.Split(from.buffer, 2, 8*size)
			a.label(halves[0], even)
			a.label(halves[1], odd)
			return a.arrange(want)
		}
		var m kernel.ByteMap
		for _, s := range want {
			m.Take(size*slices.Index(from.samples, s), size)
		}
		return a.Shuffle(from.buffer, m)
	}
	even, odd := deal(want)
	first, second := a.arrange(even), a.arrange(odd)
	return a.Merge(a.BitsOf(first)/len(even), first, second)
}

func (a *arranger) writesAny(samples []sample) bool {
	return slices.ContainsFunc(samples, func(s sample) bool { return slices.Contains(a.components, s.component) })
}

func containsAll(held, want []sample) bool {
	return !slices.ContainsFunc(want, func(s sample) bool { return !slices.Contains(held, s) })
}

// deal returns the samples at even places and those at odd ones.
func deal(samples []sample) (even, odd []sample) {
	for i, s := range samples {
		if i%2 == 0 {
			even = append(even, s)
		} else {
			odd = append(odd, s)
		}
	}
	return even, odd
}

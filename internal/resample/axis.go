package resample

import "math"

// span is the indexes from start to before end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// side is one side of a picture, and how the samples of a plane lie along it.
type side struct {
	pixels, phase int
	shift         uint8
}

func (s side) samples() int { return (s.pixels-1+s.phase)>>s.shift + 1 }

// axis says which samples of the source count in each result, along one side. It
// follows Pillow's arithmetic step by step, which decides where a sample on the
// border of two boxes goes.
//
// Its methods count samples in the order of the source's memory. If the axis is
// mirrored, their result 0 is therefore the picture's last.
type axis struct {
	filter           Filter
	sources, results int
	mirrored         bool
	antialias        bool
	// Result i has its centre at origin + (i + ½)·step, where a source's sample is 1 wide.
	origin, step float64
	// stretch widens the filter, and squeeze is its reciprocal.
	stretch, squeeze float64
	// packed says that tables number the samples as if each result had maxTaps of
	// its own, and those that count in none were not there.
	packed bool
}

func newAxis(f Filter, antialias bool, from, to side, mirrored bool) axis {
	a := axis{filter: f, sources: from.samples(), results: to.samples(), mirrored: mirrored, antialias: antialias, stretch: 1}
	if mirrored {
		from.phase = a.sources<<from.shift - from.pixels - from.phase
	}
	ratio := float64(from.pixels) / float64(to.pixels)
	a.step = math.Ldexp(ratio, int(to.shift)-int(from.shift))
	a.origin = math.Ldexp(float64(from.phase)-float64(float64(to.phase)*ratio), -int(from.shift))
	if antialias && f != Nearest {
		a.stretch = max(a.step, 1)
	}
	a.squeeze = 1 / a.stretch
	return a
}

// maxTaps bounds the samples that count in one result.
func (a *axis) maxTaps() int {
	if a.filter == Nearest {
		return 1
	}
	if !a.antialias {
		return min(a.sources, int(2*radius[a.filter]))
	}
	// The margin is for a width that is whole, of which rounding may touch both ends.
	return int(min(float64(a.sources), float64(2*radius[a.filter]*a.stretch)+1.001))
}

// inOrder returns s as the source's memory has it, or back.
func (a *axis) inOrder(s span, count int) span {
	if a.mirrored {
		return span{count - s.end, count - s.start}
	}
	return s
}

// taps are the samples that count in one result.
type taps struct {
	span           // never empty, and both ends only grow from one result to the next
	centre float64 // in the mirrored source, if the axis is mirrored
}

func (a *axis) taps(result int) taps {
	i := a.inOrder(span{result, result + 1}, a.results).start
	centre, last := a.origin+float64((float64(i)+0.5)*a.step), float64(a.sources-1)
	support := float64(radius[a.filter] * a.stretch)
	start, end := centre-support+0.5, centre+support+0.5
	if a.filter == Nearest {
		start, end = a.nearest(i, centre), 0
	} else if !a.antialias {
		end = math.Floor(start) + 2*support // so that rounding adds no tap, which a packed axis would pay for
	}
	first := int(min(max(start, 0), last))
	count := min(max(int(min(max(end, 0), last+1))-first, 1), a.maxTaps())
	return taps{a.inOrder(span{first, first + count}, a.sources), centre}
}

// height returns the weight of a sample, before the weights are made to add up to 1.
func (a *axis) height(t *taps, sample int) float64 {
	if t.len() == 1 {
		return 1
	}
	if a.mirrored {
		sample = a.sources - 1 - sample
	}
	return a.filter.height(float64((float64(sample) - t.centre + 0.5) * a.squeeze))
}

// trimmed leaves out the samples at either end that have no weight. They would
// cost time, and turn a result beside an infinite sample into NaN.
func (a *axis) trimmed(t *taps) span {
	const noWeight = 1e-9
	s := t.span
	for s.len() > 1 && math.Abs(a.height(t, s.start)) < noWeight {
		s.start++
	}
	for s.len() > 1 && math.Abs(a.height(t, s.end-1)) < noWeight {
		s.end--
	}
	return s
}

// unpacked returns the sample that has the given number on a packed axis.
func (a *axis) unpacked(number int) int {
	t := a.taps(number / a.maxTaps())
	return min(t.start+number%a.maxTaps(), t.end-1)
}

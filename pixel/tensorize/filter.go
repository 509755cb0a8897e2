package tensorize

// filter is a triangle filter along one axis. It counts distances in units that
// make them whole, so its weights are the same on every processor: a source
// pixel is 2·to of them wide, and a scaled pixel 2·from.
type filter struct {
	from, to int64 // pixels
	radius   int64
}

func newFilter(from, to int, antialias bool) filter {
	f := filter{int64(from), int64(to), 2 * int64(to)}
	if antialias {
		f.radius = 2 * int64(max(from, to))
	}
	return f
}

// maxTaps bounds the source pixels behind a scaled one.
func (f *filter) maxTaps() int { return int(min(f.from, (f.radius+f.to-1)/f.to)) }

// taps are the source pixels from first to last, which are all that count in
// one scaled pixel.
type taps struct {
	first, last int
	centre      int64
	total       float64 // of their heights
}

func (f *filter) taps(i int) taps {
	t := taps{centre: (2*int64(i) + 1) * f.from}
	t.first = int(max(0, (t.centre-f.radius+f.to)/(2*f.to)))
	t.last = int(min(f.from-1, (t.centre+f.radius-f.to-1)/(2*f.to)))
	var total int64
	for j := t.first; j <= t.last; j++ {
		total += f.height(&t, j)
	}
	t.total = float64(total)
	return t
}

func (f *filter) height(t *taps, j int) int64 {
	distance := (2*int64(j)+1)*f.to - t.centre
	return f.radius - max(distance, -distance)
}

// pair returns taps j and j+1. One past the last is the last again, with a
// weight that rounding loses. Zero would turn an infinite pixel into NaN.
func (f *filter) pair(t *taps, j int) (pixels [2]int, weights [2]float32) {
	for k := range pixels {
		pixels[k] = min(j+k, t.last)
		weights[k] = float32(float64(f.height(t, pixels[k])) / t.total)
		if j+k > t.last {
			weights[k] *= 0x1p-30
		}
	}
	return pixels, weights
}

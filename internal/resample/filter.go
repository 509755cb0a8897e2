package resample

import "math"

// Filter has the values of resize.Filter.
type Filter uint8

// The filters, which are Pillow's.
const (
	Bicubic Filter = iota
	Bilinear
	Box
	Lanczos
	Nearest
)

// radius is how far from its centre each filter reaches, in pixels.
var radius = [...]float64{Bicubic: 2, Bilinear: 1, Box: 0.5, Lanczos: 3, Nearest: 0.5}

// Overshoots reports whether some weights are negative, so that a result can lie
// outside the range of the samples that it is made from.
func (f Filter) Overshoots() bool { return f == Bicubic || f == Lanczos }

// height returns the filter's value at x pixels from its centre. Every product is
// converted, so that no processor fuses it with a sum.
func (f Filter) height(x float64) float64 {
	distance := math.Abs(x)
	switch {
	case f == Box && x == 0.5:
		return 1 // a sample on the border of two boxes belongs to the first
	case distance >= radius[f]:
		return 0
	case f == Bilinear:
		return 1 - distance
	case f == Bicubic:
		return catmullRom(distance)
	case f == Lanczos:
		return lanczos(distance)
	}
	return 1
}

// catmullRom is Keys' cubic with a = −0.5, for x from 0 to 2.
func catmullRom(x float64) float64 {
	if x < 1 {
		return float64((float64(1.5*x)-2.5)*x*x) + 1
	}
	return float64(-0.5 * (x - 1) * (x - 2) * (x - 2))
}

// lanczos is sinc(x)·sinc(x/3), for x from 0 to 3. One sine gives both, since
// sin 3a = sin a·(3 − 4·sin² a).
func lanczos(x float64) float64 {
	if x < 1e-9 {
		return 1
	}
	s := sine(math.Pi / 3 * min(x, 3-x))
	squared := float64(s * s)
	return squared * (3 - float64(4*squared)) / (math.Pi * math.Pi / 3 * x * x)
}

// sine is within 1e-11 of sin a, for a from 0 to π/2. It is Taylor's series, since
// the last bit of math.Sin depends on the processor.
func sine(a float64) float64 {
	squared, sum := float64(a*a), 0.0
	for _, term := range [...]float64{-1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1} {
		sum = float64(sum*squared) + term
	}
	return sum * a
}

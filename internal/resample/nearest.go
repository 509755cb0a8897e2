package resample

import "math"

// nearest returns a place inside the sample under the centre of result i. Between two
// samples it chooses as Pillow does, which reaches each centre by adding up the steps.
// Its rounding errors decide whole rows and columns, as in 1280 to 1920.
func (a *axis) nearest(i int, centre float64) float64 {
	border := math.Round(centre)
	switch {
	case math.Abs(centre-border) > 1e-7:
		return centre
	case addRepeatedly(a.origin+float64(a.step/2), a.step, i) < border:
		return border - 1
	}
	return border
}

// addRepeatedly returns what n times "sum += step" give, for a positive step. Between
// two powers of two, every addition but the first rounds alike, so it leaps over those.
func addRepeatedly(sum, step float64, n int) float64 {
	for n > 0 {
		sum, n = sum+step, n-1
		_, exponent := math.Frexp(sum)
		power, next := math.Ldexp(1, exponent), sum+step
		stride := next + step - next
		if leaps := math.Floor(min((power-next)/stride-1, float64(n-1))); sum > 0 && leaps > 0 {
			sum, n = next+float64(leaps*stride), n-1-int(leaps)
		}
	}
	return sum
}

package codec

import "math"

// termRange sums up the values of a term, so that a plan can be chosen for them.
type termRange struct {
	low, high uint32 // the bits of magnitudes that bound the values', with NaN on top
	// These are for zero points that may be plain, whose magnitudes suit isWhole.
	negatives, fractions bool
}

func (r *termRange) smallest() float64 { return float64(math.Float32frombits(r.low)) }

func (r *termRange) largest() float64 { return float64(math.Float32frombits(r.high)) }

// includeScales finds both ends.
func (r *termRange) includeScales(values []float32) {
	low, high := r.low, r.high
	for _, x := range values {
		magnitude := math.Float32bits(x) & math.MaxInt32
		low, high = min(low, magnitude), max(high, magnitude)
	}
	r.low, r.high = low, high
}

// includeZeros finds all but the lower end.
func (r *termRange) includeZeros(values []float32) {
	r.includeLargest(values)
	var signs uint32
	for _, x := range values {
		if signs |= math.Float32bits(x); !isWhole(x) {
			r.fractions = true
		}
	}
	r.negatives = r.negatives || signs>>31 != 0
}

// includeLargest finds only the upper end.
func (r *termRange) includeLargest(values []float32) {
	if len(values) < manyTerms {
		r.includeScales(values)
	} else {
		largest, _ := MaxAbs(bytesOf(values), FormatOf[float32]()) // floats are never refused
		r.high = max(r.high, math.Float32bits(largest)&math.MaxInt32)
	}
	r.low = 0
}

// isWhole is for magnitudes of up to 2^22, which a sum with 1.5·2^23 rounds to
// whole numbers.
func isWhole(x float32) bool { return float32(x+0x3p22)-0x3p22 == x }

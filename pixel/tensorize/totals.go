package tensorize

import (
	"encoding/binary"
	"math"
)

// A float32 sum of many small terms drifts, and at last stops growing. The kernels
// therefore add at most maxWindow taps, and the sums of those windows are added
// here, in float64.

// addFloats adds the little-endian floats in window to totals.
func addFloats(totals []float64, window []byte) {
	for i := range totals {
		totals[i] += float64(math.Float32frombits(binary.LittleEndian.Uint32(window[4*i:])))
	}
}

// putFloats rounds totals to little-endian floats.
func putFloats(dst []byte, totals []float64) {
	for i, total := range totals {
		binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(float32(total)))
	}
}

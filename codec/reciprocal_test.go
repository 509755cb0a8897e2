package codec_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

// Without biases, 16-bit floats are multiplied by the scale's reciprocal. With biases
// of zero they are divided. Halves have all the mantissas that bfloat16 has.
func TestExhaustiveReciprocalsGiveTheQuotientsCodes(t *testing.T) {
	// Quotients from a quarter up, for scales from 1 to 2. A kernel divides a quarter of
	// its lanes in any case, so the halves come twice, the second time in other lanes.
	var halves []uint16
	for _, padding := range []int{16, 48} {
		for bits := uint16(0x3800); bits < 0x7c00; bits++ {
			halves = append(halves, bits)
		}
		halves = append(halves, make([]uint16, padding)...)
	}
	src, err := codec.Append(nil, halves, codec.U16)
	require.NoError(t, err)
	c, err := codec.NewConverter(codec.U16, codec.F16)
	require.NoError(t, err)
	got, want := make([]byte, len(src)), make([]byte, len(src))
	check := func(mantissa uint32) {
		s := codec.Scales{Values: []float32{math.Float32frombits(0x3f800000 | mantissa)}}
		_, err := c.Quantize(got, src, s)
		require.NoError(t, err)
		s.Biases = []float32{0}
		_, err = c.Quantize(want, src, s)
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got), "mantissa %#x", mantissa)
	}
	check(0x7e01ff) // the two scales for which the product errs
	check(0x7fffff)
	stride := uint32(400_009)
	if *exhaustive {
		stride = 1
	}
	for mantissa := uint32(0); mantissa < 1<<23; mantissa += stride {
		check(mantissa)
	}
}

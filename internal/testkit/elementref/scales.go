package elementref

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
)

// scaleOf finds the scale of element i by division.
func scaleOf(s codec.Scales, i int) float32 {
	const all = 1 << 24
	orAll := func(size int) int {
		if size == 0 {
			return all
		}
		return size
	}
	columns, blockRows, blockColumns := orAll(s.Columns), orAll(s.BlockRows), orAll(s.BlockColumns)
	row, column := (s.Offset+i)/columns, (s.Offset+i)%columns
	return s.Values[row/blockRows*((columns+blockColumns-1)/blockColumns)+column/blockColumns]
}

// CheckScaled is [Check] for Dequantize, or for Quantize if divide is set. It
// drops the values that a grid of one row has to spare.
func CheckScaled(tb testing.TB, to, from codec.Format, option codec.Option, src []byte, s codec.Scales, divide bool) {
	tb.Helper()
	c, err := codec.NewConverter(to, from, option)
	require.NoError(tb, err)
	if s.Columns == 0 {
		s.BlockRows = 0
	}
	if s.BlockRows == 0 && s.BlockColumns == 0 {
		s.Values = s.Values[:1]
	} else if s.BlockRows == 0 && s.Columns > 0 {
		s.Values = s.Values[:(s.Columns+s.BlockColumns-1)/s.BlockColumns]
	}
	n := 8 * len(src) / from.Bits()
	var want []uint64
	for i := range n {
		x, scale := float32(Read(from, Code(from, src, i)).Float()), scaleOf(s, i)
		y := float64(float32(x * scale))
		if divide {
			y = float64(x / scale)
		}
		if math.IsNaN(y) {
			y = math.Copysign(y, Read(from, Code(from, src, i)).Float())
		}
		code, fits := Write(to, FromFloat(y), option)
		if option == codec.Strict && (!fits || math.IsInf(y, 0) && !math.IsInf(float64(x), 0)) {
			break
		}
		want = append(want, code)
	}
	var portable []byte
	for _, tier := range asm.Tiers() {
		got, convert := make([]byte, (n*to.Bits()+7)/8), OnTier(c, tier).Dequantize
		if divide {
			convert = OnTier(c, tier).Quantize
		}
		done, err := convert(got, src, s)
		require.Equal(tb, len(want), done, "%v, %v on %v: %v", c, option, tier, err)
		require.Equal(tb, done < n, err != nil, "%v", err)
		if tier != asm.Portable {
			require.True(tb, bytes.Equal(portable, got), "%v, %v: %v differs from portable", c, option, tier)
			continue
		}
		portable = got
		for i, code := range want {
			if result := Code(to, got, i); !Same(to, result, code) {
				tb.Fatalf("%v, %v: element %d, %#x, with scale %v gives %#x, want %#x", c, option, i, Code(from, src, i), scaleOf(s, i), result, code)
			}
		}
	}
}

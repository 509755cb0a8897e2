package elementref

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
)

// terms are those of one element. A zero point or a bias may be missing.
type terms struct {
	scale      float64
	zero, bias []float64
}

// termsOf finds the terms of element i by division.
func termsOf(s codec.Scales, i int) (t terms) {
	if s.One.Value != 0 {
		given := func(x float64) []float64 { return map[bool][]float64{true: {x}}[x != 0] }
		return terms{s.One.Value, given(s.One.Zero), given(s.One.Bias)}
	}
	const all = 1 << 24
	orAll := func(size int) int {
		if size == 0 {
			return all
		}
		return size
	}
	columns, blockRows, blockColumns := orAll(s.Columns), orAll(s.BlockRows), orAll(s.BlockColumns)
	row, column := (s.Offset+i)/columns, (s.Offset+i)%columns
	block := row/blockRows*((columns+blockColumns-1)/blockColumns) + column/blockColumns
	if t.scale = float64(s.Values[block]); s.Zeros != nil {
		t.zero = []float64{float64(s.Zeros[block])}
	}
	if s.Biases != nil {
		t.bias = []float64{float64(s.Biases[block])}
	}
	return t
}

func isInteger(f codec.Format) bool { return name(f)[0] == 'i' || name(f)[0] == 'u' }

// scaled works in float64. Rounding its sum, product or quotient of two float32
// gives what float32 would.
func scaled(to, from codec.Format, option codec.Option, x float64, t terms, divide bool) float64 {
	step := func(x float64) float64 { return float64(float32(x)) }
	for _, f := range []codec.Format{to, from} {
		if name(f) == "f64" || isInteger(f) && f.Bits() > 24 {
			step = func(x float64) float64 { return x }
		}
	}
	first, last := t.zero, t.bias
	if divide {
		first, last = last, first
	}
	for _, term := range first {
		x = step(x - step(term))
	}
	if !divide {
		x = step(float64(x * step(t.scale)))
	} else if x = step(x / step(t.scale)); isInteger(to) {
		if x = math.RoundToEven(x); math.IsNaN(x) && option&codec.Strict == 0 {
			x = 0
		}
	}
	for _, term := range last {
		x = step(x + step(term))
	}
	return x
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
	for _, grid := range []*[]float32{&s.Values, &s.Zeros, &s.Biases} {
		if *grid != nil && s.BlockRows == 0 && s.BlockColumns == 0 {
			*grid = (*grid)[:1]
		} else if *grid != nil && s.BlockRows == 0 && s.Columns > 0 {
			*grid = (*grid)[:(s.Columns+s.BlockColumns-1)/s.BlockColumns]
		}
	}
	rule := option
	if isInteger(to) {
		rule |= codec.Round
	}
	n := 8 * len(src) / from.Bits()
	var want []uint64
	for i := range n {
		x := Read(from, Code(from, src, i)).Float()
		y := scaled(to, from, option, x, termsOf(s, i), divide)
		if math.IsNaN(y) {
			y = math.Copysign(y, x)
		}
		code, fits := Write(to, FromFloat(y), rule)
		overflows := math.IsInf(y, 0) && !math.IsInf(x, 0) && to != codec.Bool && to != codec.Bit
		if option&codec.Strict != 0 && (!fits || overflows) {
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
		checkSpareBits(tb, to, got, done)
		for i, code := range want {
			if result := Code(to, got, i); !Same(to, result, code) {
				tb.Fatalf("%v, %v: element %d, %#x, with %+v gives %#x, want %#x", c, option, i, Code(from, src, i), termsOf(s, i), result, code)
			}
		}
	}
}

package codec_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// withTerms gives the shape seeded grids, or one scale. Many scales are powers of
// two, which make ties. Unless the terms must be proper, some are special.
func withTerms(s codec.Scales, count int, proper bool, random *rand.Rand) codec.Scales {
	grid := func(ordinary func() float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(ordinary())
		}
		if special := []float32{0, 3e38, -1e-42, float32(math.Inf(1)), float32(math.NaN())}; !proper && random.IntN(3) == 0 {
			values[random.IntN(min(count, 5))] = special[random.IntN(len(special))]
		}
		return values
	}
	s.Values = grid(func() float64 { return math.Ldexp(1+float64(random.IntN(2))*random.NormFloat64(), random.IntN(8)-6) })
	if random.IntN(3) > 0 {
		s.Zeros = grid(func() float64 { return float64(random.IntN(12) - 3) })
	}
	if random.IntN(2) > 0 {
		s.Biases = grid(func() float64 { return float64(random.IntN(9)-4) / 16 })
	}
	if s.BlockRows == 0 && s.BlockColumns == 0 && random.IntN(2) == 0 {
		return codec.Scales{One: codec.Scale{Value: 0.1, Zero: float64(random.IntN(3)), Bias: 0.3 * float64(random.IntN(2))}}
	}
	return s
}

// checkTerms runs n elements: first ordinary ones, so that Strict gets some way, and then any.
func checkTerms(t *testing.T, to, from codec.Format, shape codec.Scales, n int, divide bool, random *rand.Rand) {
	t.Helper()
	src, ordinary := make([]byte, from.BytesFor(n)), make([]float32, random.IntN(n)&^7)
	kerneltest.Fill(src, random)
	for i := range ordinary {
		ordinary[i] = float32(random.IntN(64)) / 32
	}
	if from != codec.E8M0 {
		_, err := codec.Encode(src, ordinary, from)
		require.NoError(t, err)
	}
	options := elementref.OptionsFor(to, from)
	s := withTerms(shape, n+shape.Offset+shape.Columns+8, divide && to.IsInteger(), random)
	elementref.CheckScaled(t, to, from, options[random.IntN(len(options))], src, s, divide)
}

func TestEveryRealPairScalesAsTheReferenceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	shapes := []codec.Scales{
		{}, {}, {Columns: 48, BlockRows: 1}, {Columns: 7, BlockRows: 2, Offset: 8}, {BlockColumns: 32, Offset: 24},
		{Columns: 5, BlockColumns: 1}, {Columns: 64, BlockRows: 2, BlockColumns: 16, Offset: 40}, {Columns: 33, BlockRows: 2, BlockColumns: 4},
	}
	for from := range codec.Formats() {
		for to := range codec.Formats() {
			if from.IsComplex() || to.IsComplex() || to == codec.E8M0 || testing.Short() && random.IntN(8) > 0 {
				continue
			}
			for _, divide := range []bool{false, true} {
				checkTerms(t, anyOrder(to, random), anyOrder(from, random), shapes[random.IntN(len(shapes))], 100+random.IntN(50), divide, random)
			}
		}
	}
}

// These have rows that share their terms, several stretches, and runs that end inside a group.
func TestTermsOfLongRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	shapes := []codec.Scales{
		{}, {Columns: 1000, BlockRows: 1, Offset: 504}, {BlockColumns: 32}, {BlockColumns: 48, Offset: 8}, {Columns: 3, BlockColumns: 1},
		{Columns: 768, BlockRows: 16, BlockColumns: 1, Offset: 80}, {Columns: 1032, BlockRows: 20, BlockColumns: 264}, {Columns: 17001, BlockRows: 1},
		{BlockColumns: 128, Offset: 64}, {Columns: 192, BlockRows: 3, BlockColumns: 64}, {BlockColumns: 16}, {BlockColumns: 2},
	}
	codes := []codec.Format{codec.I8, codec.U8, codec.I16, codec.U16, codec.I4, codec.U4, codec.Bit, codec.I24, codec.I32}
	for i := range len(shapes) + len(codes) {
		if testing.Short() && random.IntN(8) > 0 {
			continue
		}
		code, float := codes[i%len(codes)], wideFloats[random.IntN(len(wideFloats))]
		checkTerms(t, code, float, shapes[i%len(shapes)], 36_001, true, random)
		checkTerms(t, float, code, shapes[i%len(shapes)], 36_001, false, random)
	}
}

// Plain terms have no division for most elements. These quotients are ties, or a few
// steps of float32 from one, and they are all that a slightly wrong one would show in.
func TestQuotientsBesideTies(t *testing.T) {
	random, rounds := rand.New(rand.NewPCG(21, 22)), 400
	if testing.Short() {
		rounds = 4
	}
	const run = 64
	values, got, s := make([]float32, 64*run), make([]int16, 64*run), codec.Scales{Values: make([]float32, 64), Zeros: make([]float32, 64), BlockColumns: run}
	for range rounds {
		for i := range s.Values {
			significand := []uint32{random.Uint32(), 0x7fffff - random.Uint32N(4), random.Uint32N(4)}[random.IntN(3)] & 0x807fffff
			s.Values[i], s.Zeros[i] = math.Float32frombits(significand|(68+random.Uint32N(118))<<23), float32(random.IntN(255)-127)
		}
		want := make([]int16, len(values))
		for i := range values {
			tie := (float32(random.IntN(1<<random.IntN(15))) + 0.5) * s.Values[i/run]
			values[i] = math.Float32frombits(math.Float32bits(tie) + random.Uint32N(5) - 2 ^ random.Uint32()&(1<<31))
			want[i] = int16(math.RoundToEven(float64(values[i]/s.Values[i/run]))) + int16(s.Zeros[i/run])
		}
		for _, tier := range asm.Tiers() {
			_, err := elementref.OnTier(converter(t, codec.FormatOf[int16](), codec.FormatOf[float32]()), tier).Quantize(codec.Bytes(got), codec.Bytes(values), s)
			require.NoError(t, err)
			require.True(t, slices.Equal(want, got), tier)
		}
	}
}

func TestNaNAndZeroScalesGiveTheZeroPoint(t *testing.T) {
	values, got := []float32{0, 1, -1, float32(math.NaN())}, make([]byte, 4)
	s := codec.Scales{Values: []float32{0}, Zeros: []float32{128}}
	_, err := converter(t, codec.U8, codec.FormatOf[float32]()).Quantize(got, codec.Bytes(values), s)
	require.NoError(t, err)
	assert.Equal(t, []byte{128, 255, 0, 128}, got)
	_, err = converter(t, codec.U8, codec.FormatOf[float32](), codec.Strict).Quantize(got, codec.Bytes(values), s)
	assert.EqualError(t, err, "element 0 is NaN, which u8 cannot hold")
}

func TestStrictJudgesTheCode(t *testing.T) {
	// The padding after the elements, were it zero, would not fit either.
	c, s, got := converter(t, codec.U8, codec.FormatOf[float32](), codec.Strict), codec.Scales{One: codec.Scale{Value: 0.5, Zero: 1, Bias: 100}}, make([]byte, 3)
	n, err := c.Quantize(got, codec.Bytes([]float32{99.5, 227.25, 227.5}), s)
	assert.Equal(t, []byte{0, 255}, got[:n])
	assert.Equal(t, &codec.RangeError{Index: 2, Value: 256, To: codec.U8}, err)
}

func TestTermsThatGiveMeaninglessIntegersAreRefused(t *testing.T) {
	c, nan, ones := converter(t, codec.I8, codec.F32), float32(math.NaN()), []float32{1, 1}
	for message, s := range map[string]codec.Scales{
		"scale 1 is NaN":                {Values: []float32{1, nan}, BlockColumns: 1},
		"bias 0 is +Inf":                {Values: ones, Biases: []float32{float32(math.Inf(1)), 0}, BlockColumns: 1},
		"point 0.5, which is not whole": {Values: ones, Zeros: []float32{1e20, 0.5}, BlockColumns: 1},
		"point 127.5, which is not":     {One: codec.Scale{Value: 1, Zero: 127.5}},
	} {
		got := []byte{7, 7}
		_, err := c.Quantize(got, make([]byte, 8), s)
		require.ErrorContains(t, err, message)
		assert.Equal(t, []byte{7, 7}, got)
	}
}

func TestOneScaleKeepsItsDigits(t *testing.T) {
	got := make([]float64, 1)
	_, err := converter(t, codec.FormatOf[float64](), codec.I32.BigEndian()).
		Dequantize(codec.Bytes(got), []byte{0x7f, 0xff, 0xff, 0xff}, codec.Scales{One: codec.Scale{Value: 0.1, Bias: 1e9}})
	require.NoError(t, err)
	assert.Equal(t, math.Float64bits(1214748364.7), math.Float64bits(got[0]))
}

func TestScalingReadersFollowTheGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 20))
	s, src := withTerms(codec.Scales{Columns: 9, BlockRows: 1, Offset: 4}, 200, true, random), make([]byte, 3*333)
	kerneltest.Fill(src, random)
	c := converter(t, codec.I4, codec.I24)
	for i, newReader := range []func(io.Reader, *codec.Converter, codec.Scales) *codec.Reader{codec.NewDequantizingReader, codec.NewQuantizingReader} {
		want := make([]byte, codec.I4.BytesFor(333))
		_, err := []func(dst, src []byte, s codec.Scales) (int, error){c.Dequantize, c.Quantize}[i](want, src, s)
		require.NoError(t, err)
		got, err := io.ReadAll(newReader(iotest.OneByteReader(bytes.NewReader(src)), c, s))
		require.NoError(t, err)
		assert.Equal(t, want, got)
		_, err = io.ReadAll(newReader(bytes.NewReader(slices.Repeat(src, 9)), c, s))
		assert.ErrorContains(t, err, "but needs")
	}
}

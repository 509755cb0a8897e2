package codec_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

var (
	narrowFloats = []codec.Format{codec.E4M3FN, codec.E4M3FNUZ, codec.E5M2, codec.E5M2FNUZ, codec.E2M1}
	wideFloats   = []codec.Format{codec.F32, codec.F16, codec.BF16, codec.BF16.BigEndian()}
)

func TestScalesMatchTheReference(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	shapes := []codec.Scales{
		{}, {Columns: 96, BlockRows: 1}, {Columns: 50, BlockRows: 3, Offset: 70}, {BlockColumns: 16}, {BlockColumns: 32, Offset: 6},
		{Columns: 300, BlockRows: 2, BlockColumns: 128, Offset: 140}, {Columns: 10, BlockColumns: 2},
		{Columns: 256, BlockRows: 2, BlockColumns: 128},
	}
	hostile := []float32{0, -3, 1e-42, 1e-36, 3e38, 1e35, 150, float32(math.Inf(1)), float32(math.NaN())}
	for _, narrow := range narrowFloats {
		for _, wide := range wideFloats {
			for i, s := range shapes {
				if testing.Short() && random.IntN(8) > 0 {
					continue
				}
				for range 400 {
					s.Values = append(s.Values, float32(math.Exp(2*random.NormFloat64()-3)))
				}
				if random.IntN(2) == 0 {
					s.Values[random.IntN(1+i)] = hostile[random.IntN(len(hostile))]
				}
				option := elementref.Options[random.IntN(4)]
				src := make([]byte, 700*wide.Size())
				kerneltest.Fill(src, random)
				elementref.CheckScaled(t, narrow, wide, option, src, s, true)
				elementref.CheckScaled(t, wide, narrow, option, src[:700*narrow.Bits()/8], s, false)
			}
		}
	}
}

func TestEveryFloat8CodeAtScalesOfEverySize(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	src := make([]byte, 256)
	for i := range src {
		src[i] = byte(i)
	}
	stride := uint32(1)
	if testing.Short() {
		stride = 50
	}
	for exponent := uint32(0); exponent < 256; exponent += stride {
		scale := math.Float32frombits(exponent<<23 | random.Uint32()&0x807fffff)
		for _, from := range narrowFloats[:4] {
			elementref.CheckScaled(t, wideFloats[random.IntN(3)], from, 0, src, codec.Scales{Values: []float32{scale}}, false)
		}
	}
}

func TestScalesOverManyStretches(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	src, s := make([]byte, 70_000), codec.Scales{Columns: 1024, BlockRows: 8, BlockColumns: 128}
	kerneltest.Fill(src, random)
	for range 9 * 8 {
		s.Values = append(s.Values, random.Float32())
	}
	elementref.CheckScaled(t, codec.BF16, codec.E4M3FN, codec.Strict, src, s, false)
}

// From four rows of 4,096 on, the rows that share their scales may go through tables.
func TestScalesThatManyRowsShare(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	shapes := []codec.Scales{
		{}, {Columns: 4096 + 384, BlockRows: 5, BlockColumns: 128, Offset: 4000}, {Columns: 1024, BlockRows: 20, BlockColumns: 256},
		{Columns: 2048, BlockColumns: 128, Offset: 2048 + 128}, {Columns: 4096, BlockRows: 4, BlockColumns: 192}, {Columns: 4100, BlockColumns: 128},
	}
	exponents := [][2]int{{-12, 4}, {-99, 99}, {-126, -90}, {90, 127}}
	for _, from := range []codec.Format{codec.E4M3FN, codec.E5M2} {
		for _, to := range []codec.Format{codec.BF16, codec.F16, codec.BF16.BigEndian()} {
			for i := range len(shapes) * len(exponents) {
				if testing.Short() && random.IntN(24) > 0 {
					continue
				}
				s, span := shapes[i%len(shapes)], exponents[i/len(shapes)]
				for range 400 {
					exponent := uint32(127 + span[0] + random.IntN(span[1]-span[0]+1))
					s.Values = append(s.Values, math.Float32frombits(exponent<<23|random.Uint32()&0x807fffff))
				}
				src := make([]byte, 30_000)
				kerneltest.FillWithFewNaNs(src, random)
				elementref.CheckScaled(t, to, from, elementref.Options[random.IntN(4)], src, s, false)
			}
		}
	}
}

func TestScalesOfHugeMatrices(t *testing.T) {
	c, err := codec.NewConverter(codec.F16, codec.E5M2)
	require.NoError(t, err)
	src, want := bytes.Repeat([]byte{0x3c}, 100), bytes.Repeat([]byte{0, 0x40}, 100)
	for _, offset := range []int{math.MaxInt / 8, math.MaxInt / 2, math.MaxInt - 60} {
		got := make([]byte, len(want))
		_, err := c.Dequantize(got, src, codec.Scales{Values: []float32{2}, Offset: offset, Columns: offset + 50})
		if int64(offset) > 1<<60 {
			assert.ErrorContains(t, err, "above 2^60")
		} else {
			assert.Equal(t, want, got, "%v", err)
		}
	}
}

func TestBadScales(t *testing.T) {
	c, err := codec.NewConverter(codec.F32, codec.E2M1)
	require.NoError(t, err)
	for message, s := range map[string]codec.Scales{
		"needs 1":  {},
		"needs 4":  {Values: make([]float32, 3), Columns: 8, BlockRows: 1, BlockColumns: 4},
		"negative": {Values: []float32{1}, BlockRows: -1},
		"even":     {Values: []float32{1}, Offset: 1},

		"2 scales, but these blocks can use only 1": {Values: make([]float32, 2), Columns: 8},
		"3 scales, but these blocks can use only 1": {Values: make([]float32, 3), BlockRows: 1},
		"4 scales, but these blocks can use only 2": {Values: make([]float32, 4), Columns: 8, BlockColumns: 4},
		"as long as Values":                         {Values: []float32{1}, Zeros: []float32{1, 2}},
		"leave out Values":                          {Values: []float32{1}, One: codec.Scale{Value: 2}},
		"a Value of 0,":                             {One: codec.Scale{Bias: 2}},
		"a scale of 1e-60, which is 0":              {One: codec.Scale{Value: 1e-60}},
		"a bias of 1e+60, which is +Inf":            {One: codec.Scale{Value: 1, Bias: 1e60}},
		"a row has no length":                       {Values: make([]float32, 4), BlockRows: 2, BlockColumns: 4},
	} {
		_, err := c.Dequantize(make([]byte, 64), make([]byte, 8), s)
		assert.ErrorContains(t, err, message)
	}
	c, err = codec.NewConverter(codec.C64, codec.C64)
	require.NoError(t, err)
	_, err = c.Quantize(make([]byte, 8), make([]byte, 8), codec.Scales{Values: []float32{1}})
	assert.ErrorContains(t, err, "cannot scale")
}

func TestMaxAbs(t *testing.T) {
	for _, f := range append(wideFloats, codec.E4M3FN, codec.I16) {
		for _, n := range []int{1, 2, 127, 128, 5001} {
			for _, v := range []float32{-96, float32(math.NaN())} {
				values := make([]float32, n)
				values[0], values[n*2/3] = 3, v
				src, err := codec.Append(nil, values, f)
				require.NoError(t, err)
				got, err := codec.MaxAbs(src, f)
				require.NoError(t, err)
				if v == -96 {
					assert.Equal(t, float32(96), got, "%v, %d", f, n)
				} else {
					assert.Equal(t, f.IsFloat(), math.IsNaN(float64(got)), "%v, %d", f, n)
				}
			}
		}
	}
	got, err := codec.MaxAbs(nil, codec.F32)
	require.NoError(t, err)
	assert.Zero(t, got)
	for message, f := range map[string]codec.Format{"f32 first": codec.F64, "not an element format": 0, "whole number": codec.C128} {
		_, err = codec.MaxAbs(make([]byte, 8), f)
		assert.ErrorContains(t, err, message)
	}
}

// The stack of a new goroutine moves during the call, with the kernels' state on it.
func TestCallsSurviveAGrowingStack(t *testing.T) {
	src := []byte{0, 0, 0xc0, 0x42}
	var atDepth func(depth int) float32
	atDepth = func(depth int) float32 {
		if depth > 0 {
			return atDepth(depth - 1)
		}
		largest, _ := codec.MaxAbs(src, codec.F32) // an error gives 0
		return largest
	}
	results := make(chan float32)
	for depth := range 300 {
		go func() { results <- atDepth(depth) }()
		require.Equal(t, float32(96), <-results, "depth %d", depth)
	}
}

func TestSpareHalfByteIsNotScaled(t *testing.T) {
	c, err := codec.NewConverter(codec.E2M1, codec.I8)
	require.NoError(t, err)
	dst := []byte{0xee, 0xee}
	_, err = c.Quantize(dst, []byte{1, 1, 1}, codec.Scales{Values: []float32{-1}})
	require.NoError(t, err)
	require.Equal(t, []byte{0xaa, 0x0a}, dst)
}

package block_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/internal/testkit/blocktest"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

func forEncodable(t *testing.T, test func(t *testing.T, f block.Format)) {
	for _, f := range block.Formats() {
		if f.CanEncode() {
			t.Run(f.String(), func(t *testing.T) { test(t, f) })
		}
	}
}

func encode(t *testing.T, values []float32, f block.Format) []byte {
	blocks := make([]byte, len(values)/f.Elements()*f.Size())
	n, err := block.Encode(blocks, values, f)
	require.NoError(t, err)
	require.Equal(t, len(values), n)
	return blocks
}

func roundTrip(t *testing.T, values []float32, f block.Format) []float32 {
	back := make([]float32, len(values))
	_, err := block.Decode(back, encode(t, values, f), f)
	require.NoError(t, err)
	return back
}

// ggmlErrors are ggml 0.12's plain and weighted errors, on 2^14 normal and then
// heavy-tailed weights. The tests in bench/peers/ggml compare with ggml itself.
var ggmlErrors = map[block.Format][2][2]float64{
	block.Q4_0:  {{0.083406, 0.069997}, {0.12973, 0.080391}},
	block.Q4_1:  {{0.075943, 0.062576}, {0.10058, 0.058985}},
	block.Q5_0:  {{0.041449, 0.034632}, {0.067817, 0.042499}},
	block.Q5_1:  {{0.037015, 0.030491}, {0.048262, 0.02805}},
	block.Q8_0:  {{0.0051905, 0.0043247}, {0.0086767, 0.0055037}},
	block.Q4_K:  {{0.069517, 0.057483}, {0.093433, 0.055168}},
	block.Q5_K:  {{0.035302, 0.029408}, {0.047256, 0.027815}},
	block.Q6_K:  {{0.017436, 0.014153}, {0.025493, 0.015495}},
	block.MXFP4: {{0.11288, 0.11249}, {0.13936, 0.11343}},
}

func TestErrorsAreBelowThoseOfGGML(t *testing.T) {
	for i, d := range blocktest.Distributions[:2] {
		weights := d.Weights(1 << 14)
		forEncodable(t, func(t *testing.T, f block.Format) {
			plain, weighted := blocktest.Errors(roundTrip(t, weights, f), weights)
			assert.LessOrEqual(t, plain, ggmlErrors[f][i][0], d.Name)
			assert.LessOrEqual(t, weighted, ggmlErrors[f][i][1], d.Name)
		})
	}
}

func TestEncodeGivesTheSameBytesEverywhere(t *testing.T) {
	var weights []float32
	for _, d := range blocktest.Distributions {
		weights = append(weights, d.Weights(768)...)
	}
	source, err := codec.Append(nil, weights, codec.BF16.BigEndian())
	require.NoError(t, err)
	_, err = codec.Decode(weights, source, codec.BF16.BigEndian())
	require.NoError(t, err)
	dstMemory, srcMemory := guard.New(t, len(source)), guard.New(t, len(source))
	forEncodable(t, func(t *testing.T, f block.Format) {
		var want []byte // a block's bytes do not depend on its neighbours
		for values := range slices.Chunk(weights, 768) {
			want = append(want, encode(t, values, f)...)
		}
		e, err := block.NewEncoder(f, codec.BF16.BigEndian())
		require.NoError(t, err)
		for _, tier := range asm.Tiers() {
			dst, src := dstMemory.Tail(len(want)), srcMemory.Tail(len(source))
			clear(dst)
			copy(src, source)
			_, err := e.OnTier(tier).Encode(dst, src)
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, dst), "on %v", tier)
		}
	})
}

func TestZeroBlocks(t *testing.T) {
	forEncodable(t, func(t *testing.T, f block.Format) {
		zeros := make([]float32, 256)
		assert.Equal(t, codec.Bytes(zeros), codec.Bytes(roundTrip(t, zeros, f)))
		beside := slices.Concat(zeros[:224], blocktest.Distributions[0].Weights(32))
		assert.Equal(t, zeros[:224], roundTrip(t, beside, f)[:224])
	})
}

func TestConstantBlocks(t *testing.T) {
	forEncodable(t, func(t *testing.T, f block.Format) {
		for _, c := range []float32{1, -1, 0.75, 3, -0.1234, 0.3, 1000, -60000} {
			tolerance := 0x1p-10 // a half's last bit
			if f == block.MXFP4 {
				tolerance = 0.2
			}
			for _, x := range roundTrip(t, slices.Repeat([]float32{c}, 256), f) {
				require.InEpsilon(t, c, x, tolerance)
			}
		}
	})
}

// A scale that rounds to zero must not lose values that the smallest half can carry.
func TestTinyBlocks(t *testing.T) {
	forEncodable(t, func(t *testing.T, f block.Format) {
		for _, size := range []float64{1e-3, 1e-5, 1e-7, 1e-12, 1e-16, 1e-20, 1e-22, 1e-25, 1e-38, 1e-44} {
			values := make([]float32, 256)
			for i := range values {
				values[i] = float32(size * float64(i%7-3))
			}
			for i, x := range roundTrip(t, values, f) {
				require.InDelta(t, values[i], x, max(size/2, 0x1p-24), "size %v", size)
			}
		}
	})
}

// Each block has a size of its own, and groups that are far smaller or off centre.
func TestEverySizeOfValue(t *testing.T) {
	random, blocks := rand.New(rand.NewPCG(2, 2)), 600
	if testing.Short() {
		blocks = 40
	}
	var values []float32
	for range blocks {
		exponent := 15 - random.IntN(165)
		for range 8 {
			size, centre, spread := math.Ldexp(1, exponent-random.IntN(4)*random.IntN(8)), float64(random.IntN(3)-1), math.Ldexp(1, -random.IntN(3)*8)
			for range 32 {
				values = append(values, float32(size*(centre+spread*(random.Float64()-0.5))))
			}
		}
	}
	source, err := codec.Append(nil, values, codec.F32)
	require.NoError(t, err)
	forEncodable(t, func(t *testing.T, f block.Format) {
		for i, x := range roundTrip(t, values, f) {
			around := values[i-i%f.Elements():][:f.Elements()]
			if miss := math.Abs(float64(x - values[i])); miss > 0x1p-24 && miss > 0.26*float64(max(slices.Max(around), -slices.Min(around))) {
				t.Fatalf("value %d is %v, want %v", i, x, values[i])
			}
		}
		e, err := block.NewEncoder(f, codec.F32)
		require.NoError(t, err)
		want := encode(t, values, f)
		for _, tier := range asm.Tiers() {
			got := make([]byte, len(want))
			_, err := e.OnTier(tier).Encode(got, source)
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, got), "on %v", tier)
		}
	})
}

// reaches holds the most negative value of each format.
var reaches = map[block.Format]float32{
	block.Q8_0: 65504 * 127, block.Q4_0: 65504 * 8, block.Q5_0: 65504 * 16, block.Q4_1: 65504, block.Q5_1: 65504,
	block.Q4_K: 65504 * 63, block.Q5_K: 65504 * 63, block.Q6_K: 65504 * 128 * 32, block.MXFP4: 0x1.8p127,
}

func TestValuesThatCannotBeHeld(t *testing.T) {
	const index, before = 2600, 2560
	forEncodable(t, func(t *testing.T, f block.Format) {
		values := blocktest.Distributions[0].Weights(4096)
		want := encode(t, values, f)
		bad := []float64{math.Inf(1), math.Inf(-1), math.NaN()}
		if f != block.MXFP4 {
			bad = append(bad, float64(-1.01*reaches[f]), 1e9)
		}
		for _, value := range bad {
			values[index], values[index+1] = float32(value), float32(value)
			dst := make([]byte, len(want))
			n, err := block.Encode(dst, values, f)
			refusal, ok := errors.AsType[*block.ValueError](err)
			require.True(t, ok, "%v gave %v", value, err)
			assert.Equal(t, index, refusal.Index)
			assert.InDelta(t, value, refusal.Value, 0)
			assert.Equal(t, index-index%f.Elements(), n)
			assert.Equal(t, want[:before/f.Elements()*f.Size()], dst[:before/f.Elements()*f.Size()])
		}
		values[index], values[index+1] = -reaches[f], 0
		assert.InEpsilon(t, -reaches[f], roundTrip(t, values, f)[index], 0.01)
	})
	_, err := block.Encode(make([]byte, 17), append(make([]float64, 31), 1e300), block.MXFP4)
	assert.EqualError(t, err, "element 31 is 1e+300, which MXFP4 cannot hold")
}

func TestEncodeChecksBeforeItWrites(t *testing.T) {
	dst, src := make([]byte, 35), slices.Repeat([]float32{1}, 64)
	_, err := block.Encode(dst, src, block.Q4_0)
	assert.ErrorIs(t, err, io.ErrShortBuffer)
	_, err = block.Encode(dst, src[:33], block.Q4_0)
	assert.EqualError(t, err, "the source has 33 values, which is not a whole number of Q4_0 blocks of 32")
	_, err = block.Encode(codec.Bytes(src), src, block.Q4_0)
	assert.ErrorIs(t, err, codec.ErrOverlap)
	_, err = block.Encode(dst, src[:32], block.IQ4_NL)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "Q4_0, Q4_1")
	_, err = block.Encode(dst, src, 0)
	assert.ErrorContains(t, err, "is not a block format")
	_, err = block.NewEncoder(block.Q4_0, codec.E2M1)
	assert.ErrorContains(t, err, "whole bytes")
	_, err = new(block.Encoder).Encode(nil, nil)
	assert.ErrorContains(t, err, "NewEncoder")
	assert.Equal(t, make([]byte, 35), dst)

	n, err := block.Encode[float32](nil, nil, block.Q4_K)
	assert.NoError(t, err)
	assert.Zero(t, n)
}

func TestEncodeAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var dst [144]byte
		var src [256]float32
		_, _ = block.Encode(dst[:], src[:], block.Q4_K)
	}))
}

package fuzz_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// repeating returns a function that fills buffers with data, again and again.
func repeating(data []byte) func([]byte) {
	at := 0
	return func(b []byte) {
		for i := 0; len(data) > 0 && i < len(b); i, at = i+1, at+1 {
			b[i] = data[at%len(data)]
		}
	}
}

// FuzzBlockDecoding requires that blocks give together, beside guard pages, what each
// gives alone. One block alone takes other kernels, and is padded.
func FuzzBlockDecoding(f *testing.F) {
	const most = 1 << 13
	formats, dstMemory, srcMemory := block.Formats(), guard.New(f, 2*most), guard.New(f, 2*most)
	f.Add(uint8(7), uint16(3000), []byte("quantized weights"))
	f.Fuzz(func(t *testing.T, format uint8, length uint16, data []byte) {
		from := formats[int(format)%len(formats)]
		count := int(length) % most / from.Elements()
		dst, src := dstMemory.Tail(2*count*from.Elements()), srcMemory.Tail(count*from.Size())
		repeating(data)(src)
		d, err := block.NewDecoder(codec.BF16, from)
		require.NoError(t, err)
		_, err = d.Decode(dst, src)
		require.NoError(t, err)
		want, alone := make([]byte, 0, len(dst)), make([]float32, from.Elements())
		for one := range slices.Chunk(src, from.Size()) {
			_, err = block.Decode(alone, one, from)
			require.NoError(t, err)
			want, err = codec.Append(want, alone, codec.BF16)
			require.NoError(t, err)
		}
		require.True(t, slices.Equal(want, dst))
	})
}

// FuzzBlockEncoding requires that any values are refused with a reason, or come back
// finite and no further off than the largest of their block.
func FuzzBlockEncoding(f *testing.F) {
	formats := slices.DeleteFunc(block.Formats(), func(f block.Format) bool { return !f.CanEncode() })
	f.Add(uint8(5), []byte{1, 2, 3, 0x3f, 4, 5, 6, 0xbe, 7, 8, 9, 0x31})
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		to := formats[int(format)%len(formats)]
		values, back, encoded := make([]float32, to.Elements()), make([]float32, to.Elements()), make([]byte, to.Size())
		repeating(data)(codec.Bytes(values))
		_, err := block.Encode(encoded, values, to)
		if refusal, ok := errors.AsType[*block.ValueError](err); ok {
			fits := math.Abs(float64(values[refusal.Index])) <= 65504 // false for NaN too
			require.False(t, fits, "%v", err)
			return
		}
		require.NoError(t, err)
		_, err = block.Decode(back, encoded, to)
		require.NoError(t, err)
		largest := float64(max(slices.Max(values), -slices.Min(values), 0x1p-24))
		for i, x := range values {
			require.InDelta(t, x, back[i], largest, "value %d", i)
		}
	})
}

// FuzzBlockSearches compares the kernels of the search on every tier.
func FuzzBlockSearches(f *testing.F) {
	harness := kerneltest.NewSearchHarness(f)
	f.Add(uint8(0), []byte{1, 2, 3, 0x3f, 4, 5, 6, 0xbe, 7, 8, 9, 0x3d})
	f.Fuzz(func(t *testing.T, grid uint8, data []byte) {
		harness.Check(t, kerneltest.SearchGrids[int(grid)%len(kerneltest.SearchGrids)], repeating(data))
	})
}

package fuzz_test

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// FuzzGrids requires of long matrices in blocks of any shape, beside guard pages,
// what the same terms give when they are written out for each element.
func FuzzGrids(f *testing.F) {
	const most = 1 << 18
	dstPages, srcPages := guard.New(f, 8*most), guard.New(f, 8*most)
	for seed := range uint64(12) {
		f.Add(seed)
	}
	floats := []codec.Format{codec.F32, codec.BF16, codec.F16, codec.F32.BigEndian()}
	codes := []codec.Format{codec.I8, codec.U8, codec.I16, codec.U16, codec.I4, codec.U4, codec.I24, codec.I32, codec.Bit, codec.E4M3FN, codec.E2M1}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		size := func(bits int) int { return random.IntN(5) * (1<<random.IntN(bits) + random.IntN(8)/7) }
		n := (8 + random.IntN(most>>random.IntN(10)-8)) &^ 7
		s := codec.Scales{Columns: size(14), BlockColumns: size(10), Offset: 8 * size(8)}
		columns := cmp.Or(s.Columns, s.Offset+n)
		if s.Columns > 0 {
			s.BlockRows = size(5)
		}
		blockOf := func(i int) int {
			row, column, width := (s.Offset+i)/columns, (s.Offset+i)%columns, cmp.Or(s.BlockColumns, columns)
			return row/cmp.Or(s.BlockRows, 2*most)*((columns-1)/width+1) + column/width
		}
		each := codec.Scales{BlockColumns: 1}
		for term, grids := range [][2]*[]float32{{&s.Values, &each.Values}, {&s.Zeros, &each.Zeros}, {&s.Biases, &each.Biases}} {
			if term > 0 && random.IntN(2) == 0 {
				continue
			}
			for range 1 + blockOf(((s.Offset+n-1)/columns+1)*columns-1-s.Offset) {
				*grids[0] = append(*grids[0], []float32{0.01 + random.Float32(), float32(random.IntN(8)), random.Float32()}[term])
			}
			for i := range n {
				*grids[1] = append(*grids[1], (*grids[0])[blockOf(i)])
			}
		}
		to, from := floats[random.IntN(len(floats))], codes[random.IntN(len(codes))]
		scale, onCores := (*codec.Converter).Dequantize, device.CPU.Dequantize
		if random.IntN(2) == 0 {
			to, from, scale, onCores = from, to, (*codec.Converter).Quantize, device.CPU.Quantize
		}
		c, err := codec.NewConverter(to, from, elementref.Options[random.IntN(4)])
		require.NoError(t, err)
		src, got, want := srcPages.Tail(from.BytesFor(n)), dstPages.Tail(to.BytesFor(n)), make([]byte, to.BytesFor(n))
		kerneltest.FillWithFewNaNs(src, random)
		wantCount, wantErr := scale(elementref.OnTier(c, asm.Portable), want, src, each)
		check := func(count int, err error) {
			require.Equal(t, wantCount, count, "%v: %v", c, err)
			require.Equal(t, wantErr == nil, err == nil, "%v: %v", c, err)
			require.True(t, bytes.Equal(want[:to.BytesFor(count)], got[:to.BytesFor(count)]), c)
			clear(got)
		}
		for _, tier := range asm.Tiers() {
			check(scale(elementref.OnTier(c, tier), got, src, s))
		}
		check(onCores(device.CPU{}, t.Context(), c, got, src, s))
	})
}

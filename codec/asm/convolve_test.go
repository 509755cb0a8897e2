package asm_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func (p pitched) rows() kernel.Rows {
	return kernel.Rows{Start: uint64(p.start), Pitch: uint64(p.pitch)}
}

// randomTaps returns a table that ends at a guard page, for a source of the given rows.
func randomTaps(random *rand.Rand, r guard.Region, results, rows, rowsInWord int) *kernel.Taps {
	var entries []byte
	for range results {
		weights := make([]byte, 4*(1+random.IntN(rows/rowsInWord)))
		kerneltest.Fill(weights, random)
		for i := 3; i < len(weights) && rowsInWord == 1; i += 4 {
			weights[i] &^= 0x40 // a float weight is below 2
		}
		entries = binary.LittleEndian.AppendUint32(entries, uint32(random.IntN(rows-len(weights)/4*rowsInWord+1)))
		entries = append(binary.LittleEndian.AppendUint32(entries, uint32(len(weights))), weights...)
	}
	return &kernel.Taps{
		Entries: append(r.Tail(len(entries))[:0], entries...), Count: results, End: rows, Shift: 14 + random.IntN(8), Mask: uint16(random.Uint32()),
		Ahead: kernel.Prefetch{Bytes: r.Tail(1), Pitch: 4096, Rows: random.IntN(4), Size: random.IntN(300)},
	}
}

func TestConvolutions(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	dstRegion, srcRegion, tableRegion := guard.New(t, 1<<16), guard.New(t, 1<<16), guard.New(t, 1<<12)
	for _, c := range []struct {
		*kernel.Convolution
		dstSize, srcSize, rowsInWord int
	}{{kernel.ConvolveBytes, 1, 1, 2}, {kernel.ConvolveBytesToFloats, 4, 1, 1}, {kernel.ConvolveWordsToFloats, 4, 2, 1}, {kernel.ConvolveFloats, 4, 4, 1}} {
		for range 100 {
			lanes, results, rows := (1+random.IntN(3))*kernel.BlockLanes, 1+random.IntN(5), 2+random.IntN(12)
			dst, src := randomRows(random, dstRegion, lanes*c.dstSize, results), randomRows(random, srcRegion, lanes*c.srcSize, rows)
			src.start, src.pitch = 0, max(src.pitch, -src.pitch)
			kerneltest.FillWithFewNaNs(src.bytes, random)
			taps, before := randomTaps(random, tableRegion, results, rows, c.rowsInWord), bytes.Clone(dst.bytes)
			want := bytes.Clone(before)
			c.Run(int(asm.Portable), want, dst.rows(), src.bytes, src.rows(), lanes*c.dstSize, taps)
			for _, tier := range asm.Tiers() {
				copy(dst.bytes, before)
				c.Run(int(tier), dst.bytes, dst.rows(), src.bytes, src.rows(), lanes*c.dstSize, taps)
				require.True(t, bytes.Equal(want, dst.bytes), "%v on %v", c.Kernel, tier)
			}
		}
	}
}

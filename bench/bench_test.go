package bench_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func TestRowsMoveTheTrafficThatTheyClaim(t *testing.T) {
	var arena bench.Arena
	for _, row := range bench.Rows() {
		if row.FixedSize && testing.Short() {
			continue
		}
		work := row.Prepare(&arena, bench.CacheTraffic)
		if !row.FixedSize {
			assert.InEpsilon(t, bench.CacheTraffic, work.Traffic(), 0.07, row.Name)
		}
		// What two runs leave does not depend on what was there.
		clear(work.Dst)
		require.NoError(t, work.Run(), row.Name)
		first := bytes.Clone(work.Dst)
		bench.Repeat(work.Dst, []byte{0xff})
		require.NoError(t, work.Run(), row.Name)
		assert.True(t, bytes.Equal(first, work.Dst), "%s leaves some of its output unwritten", row.Name)
	}
}

func ExampleRow_Measure() {
	result, err := bench.Elements(codec.F32, codec.F16, 0).Measure(new(bench.Arena), bench.CacheTraffic)
	if err == nil {
		fmt.Printf("%.0f GB/s, %.2f of copy\n", result.Rate, result.Ratio)
	}
}

func run(b *testing.B, work bench.Work) {
	b.SetBytes(int64(work.Traffic()))
	for b.Loop() {
		if err := work.Run(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRows(b *testing.B) {
	var arena bench.Arena
	rows := append([]bench.Row{{Name: "copy", Prepare: (*bench.Arena).Copy}}, bench.Rows()...)
	for setting, traffic := range []int{bench.CacheTraffic, bench.MemoryTraffic} {
		for _, row := range rows {
			b.Run("from="+[]string{"cache", "memory"}[setting]+"/row="+row.Name, func(b *testing.B) { run(b, row.Prepare(&arena, traffic)) })
		}
	}
}

// BenchmarkShortCalls shows the cost of a call: an embedding of 768 halves
// should take at most twice as long as copying its 3,072 bytes.
func BenchmarkShortCalls(b *testing.B) {
	dst, src := make([]float32, 768), make([]byte, 3072)
	bench.Weights(src, codec.F16)
	b.Run("copy3072", func(b *testing.B) {
		dst := make([]byte, len(src))
		for b.Loop() {
			copy(dst, src)
		}
	})
	for _, n := range []int{16, 768} {
		b.Run(fmt.Sprint("decode", n), func(b *testing.B) {
			for b.Loop() {
				if _, err := codec.Decode(dst, src[:2*n], codec.F16); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkKernels times each kernel on each tier, in the first-level cache.
func BenchmarkKernels(b *testing.B) {
	const n = 1024
	timed := map[*kernel.Kernel]bool{}
	for _, c := range kerneltest.Cases() {
		kernel := c.Plan.Steps()[0].Kernel
		if timed[kernel] || len(c.Plan.Steps()) > 1 {
			continue
		}
		timed[kernel] = true
		work, sources := engine.Work{}, c.Sources(n, func(b []byte) { kerneltest.Fill(b, rand.New(rand.NewPCG(1, 1))) })
		for i, source := range sources {
			work.Src[i].Bytes = source
		}
		for i := range work.Dst {
			work.Dst[i].Bytes = make([]byte, 16*n)
		}
		for _, tier := range asm.Tiers() {
			b.Run(fmt.Sprintf("kernel=%v/tier=%v", kernel, tier), func(b *testing.B) {
				c.Plan.Tier = tier
				for b.Loop() {
					c.Plan.Run(&work, engine.Piece{Width: n, Height: 1})
				}
			})
		}
	}
}

package gopeers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/codec"
)

// BenchmarkPeers suits benchstat -col /by.
func BenchmarkPeers(b *testing.B) {
	var arena bench.Arena
	for setting, traffic := range []int{bench.CacheTraffic, bench.MemoryTraffic} {
		for _, row := range bench.RowsOf(peer.Groups()) {
			for _, library := range gopeers.All() {
				for _, p := range library.Peers {
					if p.Row != row.Name {
						continue
					}
					name := "from=" + []string{"cache", "memory"}[setting] + "/row=" + row.Name
					b.Run(name, func(b *testing.B) {
						job := peer.Prepare(row, &arena, traffic)
						theirs, err := p.Bind(job)
						require.NoError(b, err)
						run(b, "bufcast", job)
						run(b, strings.ReplaceAll(library.Name, "/", "-"), theirs)
						run(b, "copy", arena.Copy(job.Traffic()))
					})
				}
			}
		}
	}
}

func run(b *testing.B, by string, work bench.Timer) {
	b.Run("by="+by, func(b *testing.B) {
		b.SetBytes(int64(work.Traffic()))
		_, err := work.Time(b.N)
		require.NoError(b, err)
	})
}

// BenchmarkScalars widens one number at a time, as a loop over weights would.
func BenchmarkScalars(b *testing.B) {
	const n = 1 << 12
	floats, halves, theirs, eights := make([]float32, n), make([]codec.Float16, n), make([]float16.Float16, n), make([]codec.Float8E4M3FN, n)
	bench.Weights(codec.Bytes(halves), codec.FormatOf[codec.Float16]())
	bench.Weights(codec.Bytes(eights), codec.E4M3FN)
	for i, h := range halves {
		theirs[i] = float16.Float16(h)
	}
	for _, loop := range []struct {
		by  string
		run func()
	}{
		{"x448-float16", func() {
			for i, x := range theirs[:len(floats)] {
				floats[i] = x.Float32()
			}
		}},
		{"Float16", func() {
			for i, x := range halves[:len(floats)] {
				floats[i] = x.Float32()
			}
		}},
		{"Float8E4M3FN", func() {
			for i, x := range eights[:len(floats)] {
				floats[i] = x.Float32()
			}
		}},
	} {
		b.Run("by="+loop.by, func(b *testing.B) {
			for b.Loop() {
				loop.run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
		})
	}
}

package gopeers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// BenchmarkPeers suits benchstat -col /by.
func BenchmarkPeers(b *testing.B) {
	var arena bench.Arena
	for setting, traffic := range []int{bench.CacheTraffic, bench.MemoryTraffic} {
		for _, row := range peer.Rows() {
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

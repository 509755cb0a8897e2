package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec/asm"
)

func TestCensusHasEveryPairOnce(t *testing.T) {
	for _, group := range bench.Census() {
		names := map[string]bool{}
		for _, row := range group.Rows {
			names[row.Name] = true
		}
		assert.Len(t, names, 90, group.Name)
	}
}

func TestSummarize(t *testing.T) {
	var figures []bench.Figure
	for i := 20; i > 0; i-- {
		figures = append(figures, bench.Figure{Name: fmt.Sprint("row", i), Ratio: float64(i), Target: 6})
	}
	assert.Equal(t, bench.Spread{Count: 20, Met: 15, Median: 10.5, NineInTen: 3, Least: 1, Slowest: "row1"}, bench.Summarize(figures))
}

func TestTargetsFollowTheTier(t *testing.T) {
	row := bench.Row{Cache: 0.5, Memory: 0.8}
	for tier, want := range map[asm.Tier][]float64{asm.AVX512: {0.5, 0.8}, asm.AVX2: {0, 0.6}, asm.NEON: {0, 0}, asm.Portable: {0, 0}} {
		assert.InDeltaSlice(t, want, []float64{row.Target(tier, bench.CacheTraffic, 100), row.Target(tier, bench.MemoryTraffic, 40)}, 1e-9, tier)
	}
}

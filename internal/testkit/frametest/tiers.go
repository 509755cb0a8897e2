package frametest

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
)

// OnEveryTier runs a check with the same details for each value of tier, and
// requires the same bytes of all.
func (c *Checker) OnEveryTier(tb testing.TB, tier *asm.Tier, check func() []byte) {
	tb.Helper()
	defer func() { *tier = asm.Best() }()
	seed := c.Random.Uint64()
	var portable []byte
	for _, *tier = range asm.Tiers() {
		c.Seed(seed)
		got := check()
		if *tier == asm.Portable {
			portable = got
		}
		require.True(tb, bytes.Equal(portable, got), "%v differs from the portable tier with seed %d", *tier, seed)
	}
}

// Thin returns how many cases a test passes over for each that it runs.
func Thin(underShort int) int {
	if testing.Short() {
		return underShort
	}
	return 1
}

package engine_test

import (
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

// It replaces every kernel by a spy, so it runs in a process of its own.
func TestLargeOutputsReachTheKernelsAsStreams(t *testing.T) {
	if !asm.Best().Streams() || testing.Short() {
		t.Skip("it needs a tier that streams, and large outputs")
	}
	if os.Getenv(childSetting) == "" {
		output, err := runChild(t, t.Name(), "spied on")
		require.NoError(t, err, output)
		return
	}
	var streamed atomic.Bool
	spy := func(c *kernel.Call, _ kernel.Params) uint32 {
		if c.Stream {
			streamed.Store(true)
		}
		return 0
	}
	for _, k := range kernel.All() {
		k.Install(int(asm.Best()), spy, spy)
	}
	streams := func(e entry) bool {
		dst := e.dst()
		clear(dst.memory) // so that its pages exist
		streamed.Store(false)
		require.NoError(t, e.run(dst, e.src()))
		return streamed.Load()
	}
	// These write a tile at a time, or several planes that start off a cache line.
	never := []string{"FromImage, resized", "FromFrame", "FromImage", "yuv.Encode"}
	for _, e := range entries(4096, 2560) {
		assert.Equal(t, !slices.Contains(never, e.name), streams(e), e.name)
	}
	for _, e := range entries(1024, 1024) {
		assert.False(t, streams(e), e.name)
	}
}

//go:build amd64

package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/guard"
)

func TestOnlyLargeOutputsThatExistAreStreamed(t *testing.T) {
	var p Plan
	p.Finish(p.Source(8))
	streams := func(dst []byte, inPlace bool) bool {
		w := Work{Plan: &p, Width: len(dst), Height: 1, InPlace: inPlace}
		w.Dst[0].Bytes = dst
		w.Prepare()
		return w.Stream
	}
	dst := guard.New(t, StreamBytes).Head(StreamBytes)
	require.False(t, streams(dst, false), "fresh pages")
	clear(dst)
	assert.True(t, streams(dst, false))
	assert.False(t, streams(dst[1:], false))
	assert.False(t, streams(dst, true))
}

//go:build amd64

package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

func TestOnlyLargeOutputsThatExistAreStreamed(t *testing.T) {
	dst := guard.New(t, engine.StreamBytes).Head(engine.StreamBytes)
	assert.False(t, engine.WorthStreaming(dst), "fresh pages")
	clear(dst)
	assert.True(t, engine.WorthStreaming(dst))
	assert.False(t, engine.WorthStreaming(dst[1:]))
}

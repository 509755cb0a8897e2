//go:build amd64

package asm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

func TestOnlyLargeOutputsThatExistAreStreamed(t *testing.T) {
	dst := guard.New(t, asm.StreamBytes).Head(asm.StreamBytes)
	assert.False(t, asm.WorthStreaming(dst), "fresh pages")
	clear(dst)
	assert.True(t, asm.WorthStreaming(dst))
	assert.False(t, asm.WorthStreaming(dst[1:]))
}

package main

import (
	"context"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInterruptDoesNotWaitForPlanning(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	err := unlessInterrupted(ctx, func() error {
		interrupt()
		<-t.Context().Done()
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}

// Past a fixed limit, the collector would run without a pause.
func TestTheHeapHasNoFixedLimit(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	defer limitMemory()()
	assert.Equal(t, before, debug.SetMemoryLimit(-1))
}

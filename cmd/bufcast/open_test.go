package main

import (
	"context"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func TestAnInterruptDoesNotWaitForPlanning(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := unlessInterrupted(ctx, func() (*checkpoint.Plan, error) {
		interrupt()
		<-t.Context().Done()
		return nil, nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}

// Past a fixed limit, the collector would run without a pause.
func TestTheHeapHasNoFixedLimit(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	defer limitMemory()()
	assert.Equal(t, before, debug.SetMemoryLimit(-1))
}

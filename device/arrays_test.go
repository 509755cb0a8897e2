package device_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor"
)

func ExampleCPU_Copy() {
	weights, transposed := []float32{1, 2, 3, 4, 5, 6}, make([]codec.BFloat16, 6)
	err := device.CPU{}.Copy(context.Background(), tensor.Of(transposed, 3, 2), tensor.Of(weights, 2, 3).Permute(1, 0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(transposed)
	// Output: [1 4 2 5 3 6]
}

func TestCopySpreadsEveryLayout(t *testing.T) {
	values := make([]float64, 500*400*3)
	for i := range values {
		values[i] = float64(i)
	}
	src := tensor.Of(values, 500, 400, 3)
	for _, axes := range [][]int{{0, 1, 2}, {2, 0, 1}, {1, 0, 2}, {2, 1, 0}, {0, 2, 1}} {
		var workers atomic.Int32
		cpu := device.CPU{Limit: 4, Executor: func(work func()) {
			workers.Add(1)
			go work()
		}}
		view := src.Permute(axes...)
		got, want := tensor.Of(make([]int64, len(values)), view.Shape...), tensor.Of(make([]int64, len(values)), view.Shape...)
		require.NoError(t, tensor.Copy(want, view))
		require.NoError(t, cpu.Copy(t.Context(), got, view))
		assert.True(t, bytes.Equal(want.Data, got.Data), "%v", axes)
		assert.Positive(t, workers.Load(), "%v", axes)

		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, cpu.Copy(ended, got, view), context.Canceled)
		assert.ErrorContains(t, cpu.Copy(t.Context(), got, view.Slice(0, 0, 1)), "shape")
	}
}

func TestCopyReportsTheFirstRejectedElement(t *testing.T) {
	values := make([]float64, 1000*1000)
	values[3*1000+900], values[990*1000+20] = 1e30, 2e30
	err := device.CPU{Limit: 4}.Copy(t.Context(), tensor.Of(make([]int32, len(values)), 1000, 1000), tensor.Of(values, 1000, 1000).Permute(1, 0), codec.Strict)
	rejected, ok := errors.AsType[*codec.RangeError](err)
	require.True(t, ok, "%v", err)
	assert.Equal(t, codec.RangeError{Index: 20*1000 + 990, Value: 2e30, To: codec.FormatOf[int32]()}, *rejected)
}

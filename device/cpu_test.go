package device_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device"
)

func TestWorkers(t *testing.T) {
	assert.Equal(t, runtime.GOMAXPROCS(0), device.CPU{}.Workers())
	assert.Equal(t, 5, device.CPU{Limit: 5}.Workers())
	assert.Equal(t, 1, device.CPU{Limit: 5, Preference: device.MinimumPower}.Workers())
}

func TestRunDoesEachTaskOnceOnAFreeWorker(t *testing.T) {
	var never []func()
	for name, cpu := range map[string]device.CPU{
		"goroutines":              {Limit: 4},
		"one core":                {Preference: device.MinimumPower},
		"executor that is inline": {Limit: 4, Executor: func(work func()) { work() }},
		"executor that is busy":   {Limit: 4, Executor: func(work func()) { never = append(never, work) }},
	} {
		counts, busy := make([]int, 500), make([]atomic.Bool, cpu.Workers())
		require.NoError(t, cpu.Run(t.Context(), len(counts), func(_ context.Context, worker, task int) error {
			assert.False(t, busy[worker].Swap(true), name)
			runtime.Gosched()
			counts[task]++
			busy[worker].Store(false)
			return nil
		}))
		for _, late := range never {
			late()
		}
		for _, count := range counts {
			require.Equal(t, 1, count, name)
		}
	}
}

func TestRunReturnsTheErrorOfTheLowestTask(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	var started sync.WaitGroup
	started.Add(3)
	cancelled := make(chan struct{})
	err := device.CPU{Limit: 3}.Run(t.Context(), 100, func(ctx context.Context, _, task int) error {
		assert.Less(t, task, 3, "a task started after a failure")
		started.Done()
		started.Wait()
		switch task {
		case 0:
			<-cancelled
			assert.NoError(t, ctx.Err(), "an earlier task was cancelled")
			return first
		case 1:
			return second
		}
		<-ctx.Done()
		close(cancelled)
		return ctx.Err()
	})
	assert.Equal(t, first, err)
}

func TestRunStopsWithItsContext(t *testing.T) {
	for limit := 1; limit <= 3; limit++ {
		ctx, cancel := context.WithCancel(t.Context())
		var ran atomic.Int32
		err := device.CPU{Limit: limit}.Run(ctx, 100, func(context.Context, int, int) error {
			ran.Add(1)
			cancel()
			return nil
		})
		cancel()
		assert.ErrorIs(t, err, context.Canceled)
		assert.LessOrEqual(t, int(ran.Load()), limit)
	}
}

func TestRunPanicsOnTheCallingGoroutine(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	assert.PanicsWithValue(t, "broken", func() {
		_ = device.CPU{Limit: 2}.Run(t.Context(), 2, func(_ context.Context, worker, _ int) error {
			both.Done()
			both.Wait()
			if worker == 1 {
				panic("broken")
			}
			return nil
		})
	})
}

func TestPreferencesPrintTheirNames(t *testing.T) {
	assert.Equal(t, "HighPerformance MinimumPower Preference(-1)", fmt.Sprint(device.HighPerformance, device.MinimumPower, device.Preference(-1)))
}

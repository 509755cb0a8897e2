package device

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// An Executor runs work on the caller's own goroutines, such as a worker
// pool's. It may block, and may run work before it returns.
type Executor func(work func())

// CPU runs conversions on the processor's cores. The zero value uses all of
// them. A CPU holds no goroutines between calls and is safe for concurrent use.
type CPU struct {
	Preference Preference
	// Limit is the most workers that run at once, the calling goroutine
	// included. Zero means GOMAXPROCS.
	Limit int
	// Executor starts the workers other than the calling goroutine. Nil means
	// a new goroutine for each.
	Executor Executor
}

// Workers returns the most tasks that run at once.
func (c CPU) Workers() int {
	switch {
	case c.Preference == MinimumPower:
		return 1
	case c.Limit > 0:
		return c.Limit
	}
	return runtime.GOMAXPROCS(0)
}

// Run calls do for each task from 0 to tasks-1 and returns when no call is
// left running. Tasks are handed out in order. worker is below Workers, and no
// two calls run at once with the same one, so it can index scratch buffers.
//
// When a task fails, later tasks are cancelled or never start, while earlier
// ones run to their end. Run returns the error of the lowest task that failed,
// as a loop would. A panic in do is raised again on the calling goroutine.
func (c CPU) Run(ctx context.Context, tasks int, do func(ctx context.Context, worker, task int) error) error {
	workers := min(c.Workers(), tasks)
	if workers <= 1 {
		for task := range tasks {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := do(ctx, 0, task); err != nil {
				return err
			}
		}
		return nil
	}
	q := &queue{do: do, end: tasks, workers: make([]workerState, workers)}
	for worker := 1; worker < workers; worker++ {
		work := func() { q.work(ctx, worker) }
		if c.Executor != nil {
			c.Executor(work)
		} else {
			go work()
		}
	}
	q.work(ctx, 0)
	// Only started tasks are waited for, so a busy executor cannot hold Run up.
	q.running.Wait()
	if q.panicked != nil {
		panic(q.panicked)
	}
	return q.err
}

// errAbandoned stands for the result of a task that did not return.
var errAbandoned = errors.New("device: a task ended its goroutine")

// A queue hands out the tasks of one call to Run.
type queue struct {
	do      func(ctx context.Context, worker, task int) error
	running sync.WaitGroup

	mu        sync.Mutex
	next, end int // end drops to the lowest task that failed
	workers   []workerState
	err       error
	panicked  any
}

type workerState struct {
	task   int
	cancel context.CancelFunc
}

func (q *queue) work(ctx context.Context, worker int) {
	taskCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		task, ok := q.take(ctx, worker, cancel)
		if !ok {
			return
		}
		q.run(taskCtx, worker, task)
	}
}

// take looks at ctx under the lock, so that the tasks that start have no gaps.
func (q *queue) take(ctx context.Context, worker int, cancel context.CancelFunc) (task int, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next >= q.end {
		return 0, false
	}
	if err := ctx.Err(); err != nil {
		q.end, q.err = q.next, err
		return 0, false
	}
	task = q.next
	q.next++
	q.workers[worker] = workerState{task, cancel}
	q.running.Add(1)
	return task, true
}

func (q *queue) run(ctx context.Context, worker, task int) {
	err := errAbandoned
	defer func() {
		if panicked := recover(); err != nil {
			q.fail(task, err, panicked)
		}
		q.running.Done()
	}()
	err = q.do(ctx, worker, task)
}

// fail cancels only later tasks, so that a cancellation never hides a cause.
func (q *queue) fail(task int, err error, panicked any) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.panicked == nil {
		q.panicked = panicked
	}
	if task >= q.end {
		return
	}
	q.end, q.err = task, err
	for _, w := range q.workers {
		if w.task > task {
			w.cancel()
		}
	}
}

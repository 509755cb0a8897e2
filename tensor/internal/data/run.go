package data

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/kernel"
)

const (
	// bufferBytes bounds the large buffers of all workers together.
	bufferBytes      = 40 << 20
	buffersPerWorker = 5
	// A row-major piece stays in the L2 cache from its read to its write. A
	// transposed one is larger, for the sake of longer runs.
	rowMajorPieceBytes   = 512 << 10
	transposedPieceBytes = 4 << 20
	batchTasks           = 2048
)

// Task is a piece of work that is independent of all others.
type Task struct {
	do   func(context.Context, *scratch) error
	then func() error // if set, it runs afterwards, one at a time and in order
}

// Fail returns one task, which fails with err.
func Fail(err error) iter.Seq[Task] {
	return slices.Values([]Task{{do: func(context.Context, *scratch) error { return err }}})
}

// Write returns one task, which writes a few bytes.
func Write(w io.WriterAt, content []byte) iter.Seq[Task] {
	return slices.Values([]Task{{do: func(context.Context, *scratch) error {
		_, err := w.WriteAt(content, 0)
		return err
	}}})
}

// Runner makes and runs tasks in bounded memory. It is for one goroutine.
type Runner struct {
	cpu        device.CPU
	inOrder    bool
	pieceBytes int
	scratch    []scratch // for each worker
	// bandScratch is lent to the tasks that take a band of transposed codes.
	bandScratch chan *scratch
}

// NewRunner returns a runner on cpu. With inOrder, its tasks run one by one and
// write from front to back, as a pipe needs.
func NewRunner(cpu device.CPU, inOrder bool) *Runner {
	workers := cpu.Workers()
	if inOrder {
		workers = 1
	}
	pieceBytes := min(transposedPieceBytes, bufferBytes/buffersPerWorker/workers)
	bandScratch := make(chan *scratch, bandsAtOnce)
	for range min(workers, bandsAtOnce) {
		bandScratch <- new(scratch)
	}
	return &Runner{cpu, inOrder, pieceBytes, make([]scratch, workers), bandScratch}
}

func (r *Runner) bytesFor(storedOrder []int) int {
	if storedOrder == nil {
		return min(r.pieceBytes, rowMajorPieceBytes)
	}
	return r.pieceBytes
}

func (r *Runner) outboxLimit() int64 { return min(outboxBytes, int64(r.pieceBytes)) }

// Run runs the tasks and returns the error of the first that fails.
func (r *Runner) Run(ctx context.Context, tasks iter.Seq[Task]) error {
	var batch []Task
	for task := range tasks {
		batch = append(batch, task)
		if r.inOrder || len(batch) == batchTasks {
			if err := r.runBatch(ctx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return r.runBatch(ctx, batch)
}

func (r *Runner) runBatch(ctx context.Context, batch []Task) error {
	err := ctx.Err()
	switch {
	case err != nil:
	case len(batch) == 1:
		err = batch[0].do(ctx, &r.scratch[0])
	case len(batch) > 1:
		err = r.cpu.Run(ctx, len(batch), func(ctx context.Context, worker, task int) error {
			return batch[task].do(ctx, &r.scratch[worker])
		})
	}
	for _, task := range batch {
		if err == nil && task.then != nil {
			err = task.then()
		}
	}
	return err
}

// scratch is one worker's memory. Each buffer grows on first use.
type scratch struct {
	mapped                   mapping
	raw                      window
	sides                    sideWindows
	packed                   packedScratch
	swapped                  buffer[byte]
	widened, tile, rawScales buffer[byte]
	codesOut, scalesOut      outbox
	first, second            buffer[byte]
	scales, maxima           buffer[float32]
}

// forget empties the windows, whose file may change, and lets go of memory that is not its own.
func (s *scratch) forget() {
	s.raw.of, s.packed.of = nil, nil
	s.mapped, s.packed.codes, s.packed.transposer = mapping{}, byteRows{}, kernel.Transposer{}
	for i := range s.sides.windows {
		s.sides.windows[i].of = nil
	}
}

type buffer[T byte | int32 | float32] []T

func (b *buffer[T]) sized(n int64) []T {
	if int64(cap(*b)) < n {
		*b = make([]T, n)
	}
	return (*b)[:n]
}

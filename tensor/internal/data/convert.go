package data

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// OverflowError is a range error with its place in a whole tensor.
type OverflowError struct {
	cause codec.RangeError
	index int64
}

func (e *OverflowError) Error() string {
	return fmt.Sprintf("element %d is %v, which %v cannot hold", e.index, e.cause.Value, e.cause.To)
}

// Unwrap counts from the start of the tensor too, as far as an int can.
func (e *OverflowError) Unwrap() error {
	cause := e.cause
	cause.Index = int(min(e.index, math.MaxInt))
	return &cause
}

// Convert returns the tasks that write src to w in row-major order. If edit is
// set, it may change each piece first. If rounding makes zeros of all values, and
// they were not all zero before, the last task ends with the result of zeroed.
func (r *Runner) Convert(w io.WriterAt, src *Reader, edit func([]byte) error, zeroed func() error) iter.Seq[Task] {
	order := src.order
	if r.inOrder {
		order = nil
	}
	extent := tile(src.Shape, order, src.budget(r.bytesFor(src.order)))
	band := extent // what one task takes
	if src.Packing.isTransposed() {
		extent, band = tile(src.Shape, nil, src.budget(bandPieceBytes)), src.bandOfRows()
	}
	var watch underflowWatch
	write := func(ctx context.Context, s *scratch, b box) error {
		piece, err := src.readBox(ctx, s, &s.first, b)
		if err != nil {
			return err
		}
		if edit != nil {
			if err := edit(piece); err != nil {
				return src.Data.Errorf("%w", err)
			}
		}
		size, rest := int64(src.to.Size()), piece
		for first, count := range b.runs(src.Shape) {
			if _, err := w.WriteAt(rest[:count*size], first*size); err != nil {
				return err
			}
			rest = rest[count*size:]
		}
		return watch.look(ctx, s, src, b, piece)
	}
	tasks := r.tasksInBands(src, band, extent, write)
	if src.converter == nil {
		return tasks
	}
	return watch.after(zeroed, tasks)
}

// tasksInBands returns a task for each band, which goes through its boxes of the given extent.
func (r *Runner) tasksInBands(src *Reader, band, extent tensor.Shape, do func(context.Context, *scratch, box) error) iter.Seq[Task] {
	holdsCodes := false
	if src.Packing.isTransposed() {
		most := src.bandOfRows()
		holdsCodes = min(band[0], src.Shape[0]) <= most[0] && band[1] <= most[1]
	}
	return tasksFor(whole(src.Shape).split(band), func(ctx context.Context, s *scratch, b box) error {
		if holdsCodes {
			s = <-r.bandScratch
			defer func() { r.bandScratch <- s }()
			if err := src.holdCodes(ctx, s, b); err != nil {
				return err
			}
		}
		s.codesOut.open(r.outboxLimit())
		s.scalesOut.open(r.outboxLimit())
		for piece := range b.split(extent) {
			if err := do(ctx, s, piece); err != nil {
				return err
			}
		}
		if err := s.scalesOut.send(); err != nil {
			return err
		}
		return s.codesOut.send()
	})
}

// tasksReading returns tasks for the boxes of an extent that cover a matrix. Where they are
// whole rows, a task takes enough to fill an outbox, or all that one reading of transposed codes serves.
func (r *Runner) tasksReading(src *Reader, extent tensor.Shape, do func(context.Context, *scratch, box) error) iter.Seq[Task] {
	if len(extent) != 2 || extent[1] != src.Shape[1] {
		return r.tasksInBands(src, extent, extent, do)
	}
	rows := 2 * r.outboxLimit() / extent[1] // a code has at least half a byte
	if src.Packing.isTransposed() {
		rows = src.bandOfRows()[0]
	}
	return r.tasksInBands(src, tensor.Shape{max(rows/extent[0], 1) * extent[0], extent[1]}, extent, do)
}

func tasksFor(boxes iter.Seq[box], do func(context.Context, *scratch, box) error) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for b := range boxes {
			if !yield(Task{do: func(ctx context.Context, s *scratch) error { return do(ctx, s, b) }}) {
				return
			}
		}
	}
}

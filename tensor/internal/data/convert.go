package data

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/bufcast/bufcast/codec"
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

package data

import (
	"context"
	"iter"

	"github.com/bufcast/bufcast/tensor"
)

// tasksInBands returns a task for each band, which goes through its boxes of the given extent,
// and then sends what they have left in the outboxes.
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

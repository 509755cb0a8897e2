package data

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
)

// LargestMagnitude returns the largest magnitude in any of the matrices. It need not find
// every NaN, since quantizing them will.
func (r *Runner) LargestMagnitude(ctx context.Context, matrices []Values) (float32, error) {
	var largest sharedMaximum
	var tasks []Task
	for _, v := range matrices {
		src, err := v.As(v.workingFormat(), codec.Strict)
		if err != nil {
			return 0, err
		}
		tasks = slices.AppendSeq(tasks, r.eachRun(src, func(ctx context.Context, s *scratch, run box) error {
			// Scaled float8 fills its range, so the scales rule out all but a few runs.
			if bound, err := src.bound(ctx, s, run); err != nil || bound <= largest.raise(0) {
				return err
			}
			values, first, err := src.valuesOfRun(ctx, s, run)
			if err != nil {
				return err
			}
			magnitude, err := codec.MaxAbs(values, src.to)
			if err == nil && !isFinite(magnitude) {
				return src.errNotFinite(values, first)
			}
			largest.raise(magnitude)
			return err
		}))
	}
	err := r.Run(ctx, slices.Values(tasks))
	return largest.value, err
}

type sharedMaximum struct {
	mutex sync.Mutex
	value float32
}

// raise returns the new maximum.
func (m *sharedMaximum) raise(to float32) float32 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.value = max(m.value, to)
	return m.value
}

// bound returns what no finite value of a run exceeds, going by its scales alone. That is Inf
// or NaN if they do not tell.
func (r *Reader) bound(ctx context.Context, s *scratch, run box) (float32, error) {
	if r.Scales == nil || r.Strides != nil || !r.Format.IsFloat() || r.Format.Bits() != 8 {
		return float32(math.Inf(1)), nil
	}
	var scale float64
	for first, count := r.First+dot(run.start, r.steps), run.extent.Elements(); count > 0; {
		scales, n, err := r.Scales.read(ctx, s, first, count)
		if err != nil {
			return 0, err
		}
		scale, first, count = max(scale, largest(scales.Values)), first+n, count-n
	}
	code, err := largestValue(r.Format)
	return code * float32(scale), err
}

// isFinite takes a magnitude.
func isFinite(magnitude float32) bool { return magnitude <= math.MaxFloat32 }

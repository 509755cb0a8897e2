package data

import (
	"iter"
	"math"
	"slices"

	"github.com/bufcast/bufcast/tensor"
)

// box is a rectangular part of a tensor.
type box struct{ start, extent tensor.Shape }

func whole(shape tensor.Shape) box { return box{make(tensor.Shape, len(shape)), shape} }

// tile picks the extent of boxes of at most budget elements. Without a stored order
// of the axes, each is one run. Otherwise the budget is shared, so that both the stored and
// the row-major runs are long and the number of reads stays linear.
func tile(shape tensor.Shape, storedOrder []int, budget int64) tensor.Shape {
	extent, axes := make(tensor.Shape, len(shape)), make([]int, len(shape))
	for axis := range shape {
		extent[axis], axes[axis] = 1, axis
	}
	grow := func(order []int, limit int64) {
		for _, axis := range slices.Backward(order) {
			others := extent.Elements() / extent[axis]
			extent[axis] = max(extent[axis], min(shape[axis], limit/others))
			if extent[axis] < shape[axis] {
				return
			}
		}
	}
	if storedOrder != nil {
		grow(axes, int64(math.Sqrt(float64(budget))))
		grow(storedOrder, budget)
	}
	grow(axes, budget)
	return extent
}

// split yields the boxes of the given extent that cover b, in row-major order.
func (b box) split(extent tensor.Shape) iter.Seq[box] {
	return func(yield func(box) bool) {
		at := make(tensor.Shape, len(extent))
		for more := b.extent.Elements() > 0; more; more = advance(at, extent, b.extent) {
			part := box{slices.Clone(b.start), slices.Clone(extent)}
			for axis := range at {
				part.start[axis] += at[axis]
				part.extent[axis] = min(extent[axis], b.extent[axis]-at[axis])
			}
			if !yield(part) {
				return
			}
		}
	}
}

// advance counts like an odometer and reports false when it wraps. A nil step is 1.
func advance(at, step, limit tensor.Shape) bool {
	for axis := range slices.Backward(at) {
		if step == nil {
			at[axis]++
		} else {
			at[axis] += step[axis]
		}
		if at[axis] < limit[axis] {
			return true
		}
		at[axis] = 0
	}
	return false
}

func dot(at, strides tensor.Shape) (offset int64) {
	for axis := range at {
		offset += at[axis] * strides[axis]
	}
	return offset
}

// runs yields the first index and the length of each stretch that b takes up in
// a row-major tensor.
func (b box) runs(shape tensor.Shape) iter.Seq2[int64, int64] {
	return func(yield func(first, count int64) bool) {
		outer := max(len(shape)-1, 0)
		for outer > 0 && b.extent[outer] == shape[outer] {
			outer--
		}
		step := RowMajorStrides(shape)
		origin, count := dot(b.start, step), b.extent[outer:].Elements()
		at := make(tensor.Shape, outer)
		for yield(origin+dot(at, step), count) {
			if !advance(at, nil, b.extent) {
				return
			}
		}
	}
}

package data

import (
	"cmp"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// Values is a tensor as a model means it. It is a view of the elements that Data
// holds one after the other, so a slice or a transpose is only another view.
type Values struct {
	Data   *Stored
	Format codec.Format // of the elements, which may be packed into another type
	Shape  tensor.Shape
	// Strides is how many stored elements lie between neighbours along each axis.
	// None is negative, and nil means C order.
	Strides []int64
	First   int64   // the index of the first element among those stored
	Scales  *Scales // nil if there are none
	Blocks  BlockCoding
	// Packing, if set, says all about the codes and their scales. Format then only
	// names the codes, and is zero if codec has no such format.
	Packing *Packing
}

// RowMajorStrides returns the strides of a shape in C order.
func RowMajorStrides(shape tensor.Shape) []int64 {
	result, stride := make([]int64, len(shape)), int64(1)
	for axis, extent := range slices.Backward(shape) {
		result[axis], stride = stride, stride*extent
	}
	return result
}

// ColumnMajorStrides returns the strides of a shape in Fortran order.
func ColumnMajorStrides(shape tensor.Shape) []int64 {
	result, stride := make([]int64, len(shape)), int64(1)
	for axis, extent := range shape {
		result[axis], stride = stride, stride*extent
	}
	return result
}

func (v Values) strides() []int64 {
	if v.Strides == nil {
		return RowMajorStrides(v.Shape)
	}
	return v.Strides
}

func (v Values) isScaled() bool { return v.Scales != nil || v.Packing != nil }

// Sides returns the tensors besides Data that the values are made from.
func (v Values) Sides() []*Stored {
	switch s := v.Scales; {
	case v.Packing != nil:
		return v.Packing.sides()
	case s == nil:
		return nil
	case s.Global == nil:
		return []*Stored{s.Grid}
	default:
		return []*Stored{s.Grid, s.Global}
	}
}

// Slice returns the part from one index to another along an axis, which must be in range.
func (v Values) Slice(axis int, from, to int64) Values {
	v.Strides, v.Shape = v.strides(), slices.Clone(v.Shape)
	v.First, v.Shape[axis] = v.First+from*v.Strides[axis], to-from
	return v
}

// storedOrder returns the axes from the slowest to the fastest, or nil if that is
// their own order.
func (v Values) storedOrder() []int {
	if v.Strides == nil {
		return nil
	}
	var order, moving []int
	for axis, extent := range v.Shape {
		if extent > 1 && v.Strides[axis] > 0 {
			moving = append(moving, axis)
		} else {
			order = append(order, axis)
		}
	}
	slices.SortStableFunc(moving, func(a, b int) int { return cmp.Compare(v.Strides[b], v.Strides[a]) })
	repeats := slices.ContainsFunc(order, func(axis int) bool { return v.Shape[axis] > 1 })
	if slices.IsSorted(moving) && !repeats {
		return nil
	}
	return append(order, moving...)
}

// IsTransposed reports whether reading v from front to back jumps about in the file.
func (v Values) IsTransposed() bool { return v.storedOrder() != nil }

// Span returns how many stored elements lie from the first of v to its last.
func (v Values) Span() int64 {
	if v.Strides == nil || v.Shape.Elements() == 0 {
		return v.Shape.Elements()
	}
	span := int64(1)
	for axis, extent := range v.Shape {
		span += (extent - 1) * v.Strides[axis]
	}
	return span
}

// dimension is an axis of a box as it lies among the stored elements.
type dimension struct{ extent, stride int64 }

// innermost takes from the end of the dimensions all that follow each other with
// gaps from least to most elements long. span is the elements that they cover.
func innermost(dimensions []dimension, least, most int64) (outer []dimension, span int64) {
	span = 1
	for len(dimensions) > 0 {
		last := dimensions[len(dimensions)-1]
		if gap := last.stride - span; gap < least || gap > most {
			break
		}
		dimensions, span = dimensions[:len(dimensions)-1], span+(last.extent-1)*last.stride
	}
	return dimensions, span
}

// eachIndex calls do with every index that the dimensions reach from first, in order.
func eachIndex(first int64, dimensions []dimension, do func(index int64) error) error {
	if len(dimensions) == 0 {
		return do(first)
	}
	for i := range dimensions[0].extent {
		if err := eachIndex(first+i*dimensions[0].stride, dimensions[1:], do); err != nil {
			return err
		}
	}
	return nil
}

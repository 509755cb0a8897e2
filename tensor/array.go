package tensor

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
)

// Array is a view of elements in memory, with any number of dimensions.
//
// Data starts with the element that lies lowest in memory, and may go on past
// the highest. Negating a stride therefore reverses its axis over the same Data.
// A stride of 0 repeats an element, which only a source may do. Neither Data nor
// the strides need any alignment.
//
// Elements of less than a byte have no strides: they are packed in C order.
type Array struct {
	Data    []byte
	Format  codec.Format
	Shape   Shape
	Strides []int64 // bytes from one index to the next, for each axis; nil means C order

	err error // from a bad argument to Of, Permute or Slice
}

// Of returns an array in C order that shares values, which must fill the shape
// exactly. Without a shape, one value is a scalar and any other number is a vector.
func Of[T codec.Element](values []T, shape ...int64) Array {
	a := Array{Data: codec.Bytes(values), Format: codec.FormatOf[T](), Shape: slices.Clone(shape)}
	if len(shape) == 0 && len(values) != 1 {
		a.Shape = Shape{int64(len(values))}
	}
	if a.err = a.Shape.Validate(); a.err == nil && a.Shape.Elements() != int64(len(values)) {
		a.err = fmt.Errorf("the shape %v has %s, but the slice has %d", a.Shape, words.Count(a.Shape.Elements(), "element"), len(values))
	}
	return a
}

// Permute returns a view whose axis i is a's axis axes[i], as numpy's transpose
// does. Every axis must be listed once. A bad argument is an error on use.
func (a Array) Permute(axes ...int) Array {
	if a.err = a.Validate(); a.err != nil {
		return a
	}
	if !isPermutation(axes, len(a.Shape)) {
		a.err = fmt.Errorf("cannot permute the shape %v by %v: list each of its axes once, counting from 0", a.Shape, slices.Clone(axes))
		return a
	}
	view := Array{Data: a.Data, Format: a.Format, Shape: pick(a.Shape, axes)}
	if !a.isPacked() {
		view.Strides = pick(a.strides(nil), axes)
		return view
	}
	long := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return a.Shape[axis] == 1 })
	if !slices.IsSorted(long) && a.Shape.Elements() > 0 {
		view.err = fmt.Errorf("cannot permute %v elements, which share bytes: copy them to a wider format first", a.Format)
	}
	return view
}

func isPermutation(axes []int, dimensions int) bool {
	var seen [MaxDimensions]bool
	for _, axis := range axes {
		if axis < 0 || axis >= dimensions || seen[axis] {
			return false
		}
		seen[axis] = true
	}
	return len(axes) == dimensions
}

func pick(values []int64, axes []int) []int64 {
	picked := make([]int64, len(axes))
	for i, axis := range axes {
		picked[i] = values[axis]
	}
	return picked
}

// Slice returns a view of the indexes from to to-1 of an axis. The view's Data
// is cut to the elements that remain. A bad argument is an error on use.
func (a Array) Slice(axis int, from, to int64) Array {
	switch a.err = a.Validate(); {
	case a.err != nil:
	case axis < 0 || axis >= len(a.Shape):
		a.err = fmt.Errorf("cannot slice the shape %v: it has no axis %d", a.Shape, axis)
	case from < 0 || to < from || to > a.Shape[axis]:
		a.err = fmt.Errorf("cannot slice axis %d of the shape %v from %d to %d", axis, a.Shape, from, to)
	}
	if a.err != nil {
		return a
	}
	view := Array{Format: a.Format, Shape: slices.Clone(a.Shape), Strides: slices.Clone(a.Strides)}
	view.Shape[axis] = to - from
	if view.Shape.Elements() == 0 {
		return view
	}
	staysInOrder := a.Strides == nil && (a.Shape[:axis].Elements() == 1 || to-from == a.Shape[axis])
	var start int64
	if a.isPacked() {
		bits := a.Shape[axis+1:].Elements() * int64(a.Format.Bits())
		if !staysInOrder || from*bits%8 != 0 || to*bits%8 != 0 && to != a.Shape[axis] {
			view.err = fmt.Errorf("cannot slice axis %d of the shape %v from %d to %d: %v elements share bytes, so a slice must be one run of whole bytes",
				axis, a.Shape, from, to, a.Format)
			return view
		}
		start = from * bits / 8
	} else {
		strides := a.strides(nil)
		start = from * strides[axis]
		if strides[axis] < 0 {
			start = (to - a.Shape[axis]) * strides[axis]
		}
		if !staysInOrder {
			view.Strides = strides
		}
	}
	view.Data = a.Data[start : start+view.span()]
	return view
}

// Contiguous reports whether a is valid, and its elements follow each other in C
// order from the start of Data.
func (a Array) Contiguous() bool { return a.Validate() == nil && a.inCOrder() }

func (a *Array) inCOrder() bool {
	next := int64(a.Format.Size())
	for axis, stride := range slices.Backward(a.Strides) {
		if stride != next && a.Shape[axis] > 1 {
			return a.Shape.Elements() == 0
		}
		next *= a.Shape[axis]
	}
	return true
}

// Validate returns the error that using a would give: a bad argument on the way
// to it, or fields that do not agree. If Data is too short for the shape and the
// strides, the error wraps [io.ErrShortBuffer].
func (a Array) Validate() error {
	if a.err != nil {
		return a.err
	}
	if err := a.Shape.Validate(); err != nil {
		return err
	}
	switch {
	case a.Format.Bits() == 0:
		return errors.New("the array has no element format")
	case a.Strides != nil && len(a.Strides) != len(a.Shape):
		return fmt.Errorf("the shape %v has %s, but the strides %v have %d", a.Shape, words.Count(len(a.Shape), "dimension"), Shape(a.Strides), len(a.Strides))
	case len(a.Strides) > 0 && a.isPacked():
		return fmt.Errorf("%v elements share bytes, so they cannot have strides", a.Format)
	}
	switch span := a.span(); {
	case span <= int64(len(a.Data)):
		return nil
	case span == math.MaxInt64:
		return fmt.Errorf("%w: the shape %v with the strides %v is too large to address", io.ErrShortBuffer, a.Shape, Shape(a.Strides))
	case a.Strides == nil:
		return fmt.Errorf("%w: the shape %v of %v needs %s, but Data has %d", io.ErrShortBuffer, a.Shape, a.Format, words.Count(span, "byte"), len(a.Data))
	default:
		return fmt.Errorf("%w: the shape %v of %v with the strides %v needs %s, but Data has %d",
			io.ErrShortBuffer, a.Shape, a.Format, Shape(a.Strides), words.Count(span, "byte"), len(a.Data))
	}
}

// isPacked reports whether several elements share a byte.
func (a *Array) isPacked() bool { return a.Format.Bits()%8 != 0 }

// strides appends the stride of each axis to dst.
func (a *Array) strides(dst []int64) []int64 {
	if a.Strides != nil {
		return append(dst, a.Strides...)
	}
	dst = append(dst, a.Shape...)
	stride := int64(a.Format.Size())
	for axis, extent := range slices.Backward(a.Shape) {
		dst[len(dst)-len(a.Shape)+axis], stride = stride, stride*extent
	}
	return dst
}

// span returns the bytes from the lowest element to the end of the highest, or
// the largest int64 if there are more.
func (a *Array) span() int64 {
	elements := a.Shape.Elements()
	if len(a.Strides) == 0 || elements == 0 {
		return (elements*int64(a.Format.Bits()) + 7) / 8
	}
	span := int64(a.Format.Size())
	for axis, stride := range a.Strides {
		steps := a.Shape[axis] - 1
		if steps == 0 {
			continue
		}
		if most := (math.MaxInt64 - span) / steps; stride > most || stride < -most {
			return math.MaxInt64
		}
		span += steps * max(stride, -stride)
	}
	return span
}

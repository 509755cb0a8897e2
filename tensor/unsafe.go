package tensor

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/bufcast/bufcast/codec"
)

// View returns the elements of a as a slice that shares its memory. They must
// have the format of a T, follow each other in C order, and be aligned for a T.
// [Copy] takes an array that is not so.
func View[T codec.Element](a Array) ([]T, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	var element T
	count, start := int(a.Shape.Elements()), unsafe.Pointer(unsafe.SliceData(a.Data))
	switch want := codec.FormatOf[T](); {
	case a.Format != want:
		return nil, fmt.Errorf("cannot view %v elements as %v: copy them", a.Format, want)
	case !a.Contiguous():
		return nil, errors.New("cannot view elements that do not follow each other in C order: copy them")
	case count == 0:
		return nil, nil
	case uintptr(start)%unsafe.Alignof(element) != 0:
		return nil, fmt.Errorf("cannot view %v elements that are not aligned in memory: copy them", a.Format)
	case want == codec.Bool && slices.Max(a.Data[:count]) > 1:
		return nil, errors.New("cannot view bytes other than 0 and 1 as bool: copy them")
	}
	return unsafe.Slice((*T)(start), count), nil
}

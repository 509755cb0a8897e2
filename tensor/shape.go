package tensor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on a tensor in any format.
const (
	MaxDimensions = 64      // as in numpy
	MaxElements   = 1 << 52 // leaves room to count a tensor's bits in an int64
)

// Shape is the extent of each dimension, outermost first. A shape with no
// dimensions holds one element.
type Shape []int64

// Validate returns an error for a shape that is negative or past the limits.
func (s Shape) Validate() error {
	if len(s) > MaxDimensions {
		return fmt.Errorf("the shape has more than %d dimensions", MaxDimensions)
	}
	elements := int64(1)
	for _, extent := range s {
		if extent < 0 {
			return fmt.Errorf("the shape %v is negative", s)
		}
		if extent > MaxElements/elements {
			return fmt.Errorf("the shape %v is past the limit of 2^52 elements", s)
		}
		elements *= max(extent, 1)
	}
	return nil
}

// Elements returns the number of elements in a shape that passes [Shape.Validate].
func (s Shape) Elements() int64 {
	elements := int64(1)
	for _, extent := range s {
		elements *= extent
	}
	return elements
}

// Equal reports whether both shapes have the same extents.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }

// String returns the extents in the form "[2,3]".
func (s Shape) String() string {
	extents := make([]string, len(s))
	for i, extent := range s {
		extents[i] = strconv.FormatInt(extent, 10)
	}
	return "[" + strings.Join(extents, ",") + "]"
}

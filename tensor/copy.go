package tensor

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/strided"
)

// Copy converts each element of src to dst's format, and stores it at the same
// index of dst, in one pass. The shapes must be equal. Bytes between the elements
// of dst are left alone. If a format has less than a byte, both arrays must be
// contiguous.
//
// Everything is checked before anything is written. The arrays may interleave,
// and dst may be exactly src in a format of the same size. If they share a byte in
// any other way, or two elements of dst do, the error wraps [codec.ErrOverlap].
//
// Under [codec.Strict], the error wraps a [*codec.RangeError] for the first
// element that does not fit, counted in C order. Those before it are written.
// Later ones may be too, but not in place.
func Copy(dst, src Array, opts ...codec.Option) error {
	flat, axes, err := checks{}.Copy(dst, src, opts)
	switch {
	case err != nil:
	case axes == nil:
		_, err = flat.Run()
	default:
		err = strided.New(&flat, axes).Run(strided.OneByOne)
	}
	return err
}

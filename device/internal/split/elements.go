// Package split checks a conversion as its converter would, and cuts it into
// pieces, for both back ends of package device.
package split

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/engine"
)

// Plan returns the kernels of c, or nil if it is not set up.
func Plan(c *codec.Converter) *engine.Plan { return (*elementplan.Converter)(c).Plan() }

// Bytes returns the size of n elements.
func Bytes(f codec.Format, n int) int { return int(elementplan.Bytes(n, f.Bits())) }

// Count returns the elements in a source, given the bytes on both sides.
func Count(c *codec.Converter, dstSize, srcSize int) (int, error) {
	if Plan(c) == nil {
		return 0, elementplan.ErrNoConverter
	}
	n, _, err := elementplan.Fit(side(c.To(), dstSize), side(c.From(), srcSize))
	return n, err
}

func side(f codec.Format, size int) elementplan.Side[codec.Format] {
	return elementplan.Side[codec.Format]{Format: f, Bits: f.Bits(), Size: size}
}

// Elements is a checked conversion in host memory.
type Elements struct {
	Converter *codec.Converter
	Dst, Src  []byte
	Count     int
	InPlace   bool
}

// CheckElements accepts what c.Convert accepts.
func CheckElements(c *codec.Converter, dst, src []byte) (Elements, error) {
	n, err := Count(c, len(dst), len(src))
	if err != nil {
		return Elements{}, err
	}
	dst = dst[:Bytes(c.To(), n)]
	inPlace, err := elementplan.InPlace(dst, src, c.To().Bits() == c.From().Bits())
	return Elements{c, dst, src, n, inPlace}, err
}

// Piece returns up to n elements from first on, which must start on a byte.
func (e Elements) Piece(first, n int) Elements {
	to, from := e.Converter.To(), e.Converter.From()
	e.Count = min(n, e.Count-first)
	e.Dst = e.Dst[Bytes(to, first):][:Bytes(to, e.Count)]
	e.Src = e.Src[Bytes(from, first):][:Bytes(from, e.Count)]
	return e
}

// Explain returns the *codec.RangeError for a few elements, one of which was
// rejected. The first of them has the given index.
func Explain(c *codec.Converter, first int, src []byte) error {
	_, err := c.Convert(make([]byte, Bytes(c.To(), 2*len(src))), src)
	if err == nil {
		return fmt.Errorf("the device rejected an element near %d that the CPU accepts: use device.CPU", first)
	}
	return Rebase(err, first)
}

// Rebase adds first to the index in a *codec.RangeError.
func Rebase(err error, first int) error {
	if e, ok := errors.AsType[*codec.RangeError](err); ok {
		return &codec.RangeError{Index: first + e.Index, Value: e.Value, To: e.To}
	}
	return err
}

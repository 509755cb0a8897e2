package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// refuseFractions passes on a stream of floats up to the first that is not whole,
// and then fails. NaN and Inf pass, since the rule on overflow settles them.
func refuseFractions(r io.Reader, format codec.Format) io.Reader {
	if format.Bits() > 32 {
		return &fractionGuard[float64]{r: r, format: format}
	}
	return &fractionGuard[float32]{r: r, format: format}
}

// pieceElements are few enough to stay in the first-level cache.
const pieceElements = 2048

// fractionGuard decodes to a T that holds every value of the format.
type fractionGuard[T float32 | float64] struct {
	r       io.Reader
	format  codec.Format
	partial []byte // the start of an element, which has been passed on
	checked int64  // elements

	values   [pieceElements]T
	integers [pieceElements]int32
	restored [8 * pieceElements]byte
}

func (g *fractionGuard[T]) Read(p []byte) (int, error) {
	n, readErr := g.r.Read(p)
	size, at := max(g.format.Size(), 1), 0
	if len(g.partial) > 0 {
		at = min(n, size-len(g.partial))
		g.partial = append(g.partial, p[:at]...)
		if len(g.partial) < size {
			return n, readErr
		}
		if _, err := g.check(g.partial); err != nil {
			return 0, err
		}
	}
	end := n - (n-at)%size
	for piece := range slices.Chunk(p[at:end], g.format.BytesFor(pieceElements)) {
		if whole, err := g.check(piece); err != nil {
			return at + whole*g.format.Bits()/8, err
		}
		at += len(piece)
	}
	g.partial = append(g.partial[:0], p[end:n]...)
	return n, readErr
}

// check returns the number of elements before the first with a fraction.
func (g *fractionGuard[T]) check(elements []byte) (int, error) {
	if n, ok := g.surviveInt32(elements); ok {
		g.checked += int64(n)
		return n, nil
	}
	n, err := codec.Decode(g.values[:], elements, g.format)
	if err != nil {
		return 0, err
	}
	for i, value := range g.values[:n] {
		// The first test is quick, and settles all but huge values and NaN.
		if T(int32(value)) != value && math.Abs(float64(value)-math.Trunc(float64(value))) > 0 {
			return i, fmt.Errorf("element %d is %v, which is not a whole number: pass --round nearest or --round zero, or --scale for samples such as audio", g.checked+int64(i), value)
		}
	}
	g.checked += int64(n)
	return n, nil
}

// surviveInt32 is a shortcut on vector kernels: floats that come back from int32
// with the same bits are whole. The others, such as −0, need a closer look.
func (g *fractionGuard[T]) surviveInt32(elements []byte) (n int, ok bool) {
	n, errThere := codec.Decode(g.integers[:], elements, g.format)
	_, errBack := codec.Encode(g.restored[:], g.integers[:n], g.format)
	return n, errThere == nil && errBack == nil && bytes.Equal(g.restored[:len(elements)], elements)
}

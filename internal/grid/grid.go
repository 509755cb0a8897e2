// Package grid checks and walks pitched rows of bytes.
package grid

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// Shape is the caller's description of pitched pixels.
type Shape struct {
	PixelSize            int
	Width, Height, Depth int // a Depth of 0 means 1
	RowPitch, SlicePitch int // 0 means tightly packed
}

// Grid is a Shape that has been checked, with its defaults filled in.
type Grid struct {
	Shape
	RowBytes int
	Span     int // bytes from the first pixel to the end of the last
}

// Resolve checks s and sets g from it. Rows must rise through memory without
// overlapping, and every offset must fit an int.
func (g *Grid) Resolve(s Shape) error {
	if s.Width|s.Height|s.Depth < 0 {
		if s.Depth == -1 {
			return errors.New("the image is a slice that does not exist, or has a negative depth: check the index given to Slice, and Depth")
		}
		return fmt.Errorf("size %d×%d×%d is negative", s.Width, s.Height, s.Depth)
	}
	if s.RowPitch|s.SlicePitch < 0 {
		return errors.New("a pitch is negative: for bottom-up rows, give a positive pitch and flip the image")
	}
	var c checked
	g.Shape, g.Depth = s, max(s.Depth, 1)
	g.RowBytes = c.mulAdd(s.Width, s.PixelSize, 0)
	if s.RowPitch == 0 {
		g.RowPitch = g.RowBytes
	}
	sliceBytes := c.mulAdd(max(s.Height-1, 0), g.RowPitch, g.RowBytes)
	switch {
	case s.SlicePitch != 0:
	case g.Depth == 1 && g.RowPitch > g.RowBytes && !fits(s.Height, g.RowPitch):
		g.SlicePitch = sliceBytes // only the padding that is not there overflows
	default:
		g.SlicePitch = c.mulAdd(s.Height, g.RowPitch, 0)
	}
	g.Span = c.mulAdd(g.Depth-1, g.SlicePitch, sliceBytes)
	switch {
	case c.overflow:
		return fmt.Errorf("size %d×%d×%d with its pitches is too large to address", s.Width, s.Height, g.Depth)
	case g.RowPitch < g.RowBytes:
		return fmt.Errorf("row pitch %d is less than the %d bytes of %s: pitches count bytes", g.RowPitch, g.RowBytes, words.Count(s.Width, "pixel"))
	case s.Width == 0 || s.Height == 0:
		g.Span = 0
	case g.SlicePitch < sliceBytes:
		return fmt.Errorf("slice pitch %d is less than the %d bytes of one slice", g.SlicePitch, sliceBytes)
	}
	return nil
}

// Holds returns an error if a buffer of the given length is too short for g.
func (g *Grid) Holds(length int) error {
	if length < g.Span {
		return fmt.Errorf("%w: %d×%d×%d pixels of %s at row pitch %d need %s, but the buffer has %d",
			io.ErrShortBuffer, g.Width, g.Height, g.Depth, words.Count(g.PixelSize, "byte"), g.RowPitch, words.Count(g.Span, "byte"), length)
	}
	return nil
}

// Offset returns where row y of slice z starts.
func (g *Grid) Offset(y, z int) int { return z*g.SlicePitch + y*g.RowPitch }

// Describe sets all of a plane but its bytes, with the last row first if flipped.
func (g *Grid) Describe(p *engine.Plane, flipped bool) {
	p.Pitch, p.SlicePitch = g.RowPitch, g.SlicePitch
	if flipped {
		p.Start, p.Pitch = g.Offset(g.Height-1, 0), -g.RowPitch
	}
}

// checked is arithmetic on non-negative ints that remembers an overflow.
type checked struct{ overflow bool }

func (c *checked) mulAdd(a, b, addend int) int {
	sum := a*b + addend
	if !fits(a, b) || sum < 0 {
		c.overflow = true
		return 0
	}
	return sum
}

func fits(a, b int) bool {
	high, low := bits.Mul(uint(a), uint(b))
	return high == 0 && int(low) >= 0
}

// maxNewBytes keeps a mistaken size from ending the process in the allocator.
const maxNewBytes = min(64<<30, math.MaxInt)

// Allocate returns the zero bytes of a new image or frame, up to 64 GiB.
func Allocate(size, width, height int, format fmt.Stringer) ([]byte, error) {
	if size > maxNewBytes {
		return nil, fmt.Errorf("%d×%d pixels of %s take %d bytes, over the limit of 64 GiB", width, height, format, size)
	}
	return make([]byte, size), nil
}

// Package orient reasons about the eight ways to turn and mirror a picture. It
// moves no pixels.
package orient

import "image"

// Orientation takes a source to a destination: it transposes first, and then
// flips the result. The zero value changes nothing.
type Orientation uint8

// The parts of an orientation, which have the values of pixel's options.
const (
	FlipY Orientation = 4 << iota
	FlipX
	Transpose

	All = FlipY | FlipX | Transpose
)

// Of returns the orientation in a set of pixel's options.
func Of[Option ~uint8](o Option) Orientation { return Orientation(o) & All }

// Transposes reports whether rows become columns.
func (o Orientation) Transposes() bool { return o&Transpose != 0 }

// FlipsX reports whether the destination's columns are in reverse order.
func (o Orientation) FlipsX() bool { return o&FlipX != 0 }

// FlipsY reports whether the destination's rows are in reverse order.
func (o Orientation) FlipsY() bool { return o&FlipY != 0 }

// Size returns the size of the destination, given the source's, or the reverse.
func (o Orientation) Size(width, height int) (int, int) {
	if o.Transposes() {
		return height, width
	}
	return width, height
}

// Then returns the orientation that does o and then next.
func (o Orientation) Then(next Orientation) Orientation {
	if next.Transposes() {
		o = o.swapFlips()
	}
	return o ^ next
}

// swapFlips exchanges FlipX and FlipY, as moving them past a transposition does.
func (o Orientation) swapFlips() Orientation {
	if o.FlipsX() == o.FlipsY() {
		return o
	}
	return o ^ (FlipX | FlipY)
}

// Source returns where the rectangle r of a destination comes from. The width
// and height are the whole destination's.
func (o Orientation) Source(r image.Rectangle, width, height int) image.Rectangle {
	if o.FlipsX() {
		r.Min.X, r.Max.X = width-r.Max.X, width-r.Min.X
	}
	if o.FlipsY() {
		r.Min.Y, r.Max.Y = height-r.Max.Y, height-r.Min.Y
	}
	if o.Transposes() {
		r = image.Rectangle{Min: image.Pt(r.Min.Y, r.Min.X), Max: image.Pt(r.Max.Y, r.Max.X)}
	}
	return r
}

package pixelref

import (
	"bytes"
	"errors"
	"fmt"
)

// Rows is pitched pixels. Both pitches must be stated.
type Rows struct {
	Pix                  []byte
	RowPitch, SlicePitch int
}

// Turn is an orientation: a transposition, and then flips of the result.
type Turn struct{ Transpose, FlipX, FlipY bool }

// Turns returns all eight.
func Turns() (all []Turn) {
	for i := range 8 {
		all = append(all, Turn{i&4 != 0, i&2 != 0, i&1 != 0})
	}
	return all
}

// Source returns where pixel (x, y) of a turned picture comes from, given that
// picture's size.
func (t Turn) Source(x, y, width, height int) (int, int) {
	if t.FlipX {
		x = width - 1 - x
	}
	if t.FlipY {
		y = height - 1 - y
	}
	if t.Transpose {
		return y, x
	}
	return x, y
}

// Turned returns a tightly packed copy of m that is turned, given the copy's width,
// height and depth.
func (m Rows) Turned(t Turn, pixelSize int, size [3]int) Rows {
	turned := Rows{RowPitch: size[0] * pixelSize, SlicePitch: size[1] * size[0] * pixelSize}
	turned.Pix = make([]byte, 0, size[2]*turned.SlicePitch)
	for n := range size[1] * size[2] {
		for column := range size[0] {
			x, y := t.Source(column, n%size[1], size[0], size[1])
			turned.Pix = append(turned.Pix, m.Pix[n/size[1]*m.SlicePitch+y*m.RowPitch+x*pixelSize:][:pixelSize]...)
		}
	}
	return turned
}

// CheckRows is Check for images of the given width, height and depth. It also
// requires that every byte outside got's rows is as in before.
func (c Conversion) CheckRows(got, src Rows, before []byte, size [3]int) error {
	row := func(m Rows, pixelSize, y, z int) []byte {
		return m.Pix[z*m.SlicePitch+y*m.RowPitch:][:size[0]*pixelSize]
	}
	want := got
	want.Pix = bytes.Clone(before)
	for n := 0; n < size[1]*size[2] && size[0] > 0; n++ {
		y, z := n%size[1], n/size[1]
		if err := c.Check(row(got, c.To.Size, y, z), row(src, c.From.Size, y, z)); err != nil {
			return fmt.Errorf("row %d of slice %d: %w", y, z, err)
		}
		copy(row(want, c.To.Size, y, z), row(got, c.To.Size, y, z))
	}
	if !bytes.Equal(want.Pix, got.Pix) {
		return errors.New("padding was written")
	}
	return nil
}

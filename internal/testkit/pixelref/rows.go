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
	Flipped              bool
}

// CheckRows is Check for images of the given width, height and depth. It also
// requires that every byte outside got's rows is as in before.
func (c Conversion) CheckRows(got, src Rows, before []byte, size [3]int) error {
	row := func(m Rows, pixelSize, y, z int) []byte {
		if m.Flipped {
			y = size[1] - 1 - y
		}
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

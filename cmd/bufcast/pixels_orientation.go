package main

import "github.com/bufcast/bufcast/pixel"

// upright turns a photo the way a viewer shows it.
func upright(m pixel.Image, orientation int) (pixel.Image, error) {
	if orientation < 2 || orientation > 8 {
		return m, nil
	}
	// A step along the upright picture's rows and columns, in the stored bytes.
	size, start := m.Format.Size(), 0
	across, down, width, height := size, m.RowPitch, m.Width, m.Height
	if orientation >= 5 {
		across, down, width, height = down, across, height, width
	}
	if turn := orientation % 4; turn == 2 || turn == 3 {
		start, across = (width-1)*across, -across
	}
	if turn := orientation % 4; turn == 3 || turn == 0 {
		start, down = start+(height-1)*down, -down
	}
	dst, err := newImage(m.Format, width, height)
	if err != nil {
		return m, err
	}
	for y := range height {
		for x := range width {
			copy(dst.Pix[y*dst.RowPitch+x*size:][:size], m.Pix[start+y*down+x*across:])
		}
	}
	return dst, nil
}

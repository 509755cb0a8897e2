package main

import (
	"bytes"

	"github.com/bep/imagemeta"

	"github.com/bufcast/bufcast/pixel"
)

// jpegOrientation returns the EXIF orientation in the start of a JPEG, or 0.
func jpegOrientation(header []byte) (orientation uint16) {
	// Viewers show a picture whose metadata is damaged as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(header), ImageFormat: imagemeta.JPEG, Sources: imagemeta.EXIF,
		HandleTag: func(tag imagemeta.TagInfo) error {
			if tag.Tag == "Orientation" && tag.Namespace == "IFD0" {
				orientation, _ = tag.Value.(uint16)
			}
			return nil
		},
	})
	return orientation
}

// upright turns a photo the way a viewer shows it.
func upright(m pixel.Image, orientation uint16) (pixel.Image, error) {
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
	dst, err := pixel.New(m.Format, width, height)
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

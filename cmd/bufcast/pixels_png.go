package main

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
)

// newPNGWriter returns the function that writes a frame as a PNG. With curve,
// the frame's values are linear light, and the PNG gets 8 bits of sRGB.
func newPNGWriter(l frameLayout, curve bool, colour picturefile.Colour) (func(io.Writer, []byte) error, error) {
	empty, err := (pixel.Image{Format: l.format.packed}).GoImage()
	if err != nil {
		return nil, fmt.Errorf("cannot write a PNG: %w", err)
	}
	stored, err := pixel.View(empty)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer, frame []byte) error {
		m := l.image(frame)
		if err := checkUnitRange(m); err != nil {
			return err
		}
		picture, err := pictureOf(m, stored.Format, curve)
		if err != nil {
			return err
		}
		return colour.EncodePNG(w, picture)
	}, nil
}

// checkUnitRange refuses the values that a PNG would clamp, such as depth in metres.
func checkUnitRange(m pixel.Image) error {
	if !isFloat(m.Format) && m.Format.Channels()[0].Kind != pixel.Snorm {
		return nil
	}
	row, err := newImage(pixel.RGBAFloat32, m.Width, 1)
	if err != nil {
		return err
	}
	const tolerance = 0.5 / 255 // half a code of 8 bits
	for y := range m.Height {
		if err := pixel.Convert(row, m.Sub(image.Rect(0, y, m.Width, y+1))); err != nil {
			return err
		}
		for at := 0; at < len(row.Pix); at += 4 {
			value := math.Float32frombits(binary.LittleEndian.Uint32(row.Pix[at:]))
			if fits := value >= -tolerance && value <= 1+tolerance; !fits {
				return fmt.Errorf("pixel (%d, %d) holds %v, and a PNG holds 0 to 1: to clamp such values, name the PNG's format, as in --to rgba_unorm8 -o out.png",
					at/row.Format.Size(), y, value)
			}
		}
	}
	return nil
}

// pictureOf takes the format of the Go image that suits m.
func pictureOf(m pixel.Image, stored pixel.Format, curve bool) (picture image.Image, err error) {
	gray := len(stored.Channels()) == 1
	if curve {
		m, err = converted(m, pixel.SRGBAUnorm8, pixel.ApplyCurve)
		if gray && err == nil {
			m, err = converted(m, pixel.RUnorm8, pixel.KeepEncoding)
		}
	} else if m.Format.IsPremultiplied() && !gray {
		// png.Encode would divide by alpha too, but it truncates.
		m, err = converted(m, stored.Straight(), pixel.KeepEncoding)
	}
	if err == nil && m.Format != stored.Straight() && !curve {
		err = checkRoom(stored, m.Width, m.Height) // for the copy that GoImage makes
	}
	if err != nil {
		return nil, err
	}
	picture, err = m.GoImage()
	switch alpha := picture.(type) {
	case *image.Alpha:
		return (*image.Gray)(alpha), nil
	case *image.Alpha16:
		return (*image.Gray16)(alpha), nil
	}
	return picture, err
}

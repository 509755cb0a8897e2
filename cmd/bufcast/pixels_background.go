package main

import (
	"encoding/hex"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/pixel"
)

// background is the value of --background, a colour in sRGB.
type background struct {
	rgb   [3]byte
	given bool
}

func (b *background) UnmarshalText(text []byte) error {
	rgb, err := hex.DecodeString(strings.TrimPrefix(string(text), "#"))
	if err != nil || len(rgb) != len(b.rgb) {
		return fmt.Errorf("%q is not a colour: give red, green and blue in six hexadecimal digits, as in ffffff", text)
	}
	*b = background{[3]byte(rgb), true}
	return nil
}

// flattenedFormat returns a format of the input's kind that can hold any colour over any background.
// Eight bits are too few for a background that goes through sRGB's curve.
func flattenedFormat(in frameFormat, throughCurve bool) (pixel.Format, error) {
	switch f := in.packed; {
	case in.isYUV() || !hasAlpha(f):
		return 0, fmt.Errorf("--background changes nothing, since %s has no alpha: leave it out", in)
	case holds(f, pixel.Uint, pixel.Sint):
		return 0, fmt.Errorf("--background needs colours, and %s holds integers: give --from the normalized format meant", in)
	case f.IsSRGB():
		return pixel.SRGBAUnorm8, nil
	case isFloat(f):
		return pixel.RGBAFloat32, nil
	case holds(f, pixel.Snorm):
		return pixel.RGBASnorm16, nil
	case throughCurve, slices.ContainsFunc(f.Channels(), func(c pixel.Channel) bool { return c.Bits > 8 }):
		return pixel.RGBAUnorm16BE, nil
	}
	return pixel.RGBAUnorm8, nil
}

// flattener lays images over a colour. It mixes the values as they are stored, as browsers do.
type flattener struct {
	colour    [4]float32
	format    pixel.Format
	row, flat pixel.Image // once there has been an image
}

// newFlattener takes the colour to linear light if that is what the images hold.
func newFlattener(format pixel.Format, b background, linear bool) (*flattener, error) {
	curve := pixel.KeepEncoding
	if linear {
		curve = pixel.ApplyCurve
	}
	colour, err := converted(pixel.Image{Pix: b.rgb[:], Format: pixel.SRGBUnorm8, Width: 1, Height: 1}, pixel.RGBAFloat32, curve)
	if err != nil {
		return nil, err
	}
	f := &flattener{format: format}
	for channel := range f.colour {
		f.colour[channel] = floatAt(colour.Pix, channel)
	}
	return f, nil
}

// flatten returns an opaque image, which lasts until the next call. All images must have one size.
func (f *flattener) flatten(m pixel.Image) (_ pixel.Image, err error) {
	if f.flat.Pix == nil {
		f.row, err = newImage(pixel.RGBAFloat32.Premultiplied(), m.Width, 1)
		if err == nil {
			f.flat, err = newImage(f.format, m.Width, m.Height)
		}
	}
	for y := 0; y < m.Height && err == nil; y++ {
		row := image.Rect(0, y, m.Width, y+1)
		err = f.flattenRow(f.flat.Sub(row), m.Sub(row))
	}
	return f.flat, err
}

func (f *flattener) flattenRow(dst, src pixel.Image) error {
	if err := pixel.Convert(f.row, src, pixel.KeepEncoding); err != nil {
		return err
	}
	for pix := f.row.Pix; len(pix) >= 16; pix = pix[16:] {
		uncovered := 1 - floatAt(pix, 3)
		if uncovered == 0 {
			continue
		}
		for channel := range 3 {
			setFloat(pix, channel, floatAt(pix, channel)+float32(uncovered*f.colour[channel]))
		}
		setFloat(pix, 3, 1)
	}
	opaque := f.row
	opaque.Format = pixel.RGBAFloat32
	return pixel.Convert(dst, opaque, pixel.KeepEncoding)
}

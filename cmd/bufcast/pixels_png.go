package main

import (
	"fmt"
	"image"
	"io"

	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
)

// formatForPNG returns the format in which frames go to a PNG, unless --to names one.
func formatForPNG(from frameFormat) pixel.Format {
	switch gray, deep := isGray(from.yuv), from.yuv.Bits() > 8; {
	case !from.isYUV():
		return from.packed
	case gray && deep:
		return pixel.LuminanceUnorm16BE
	case gray:
		return pixel.LuminanceUnorm8
	case deep:
		return pixel.RGBAUnorm16BE
	}
	return pixel.RGBAUnorm8
}

// pngEncoder writes images of one format as PNGs.
type pngEncoder struct {
	stored pixel.Format // of the Go image that suits them
	// curve says that their values are linear light, and that the PNG gets 8 bits of sRGB.
	curve  bool
	colour picturefile.Colour
}

func newPNGEncoder(f pixel.Format, curve bool, colour picturefile.Colour) (*pngEncoder, error) {
	empty, err := (pixel.Image{Format: f}).GoImage()
	if err != nil {
		return nil, fmt.Errorf("cannot write a PNG: %w", err)
	}
	stored, err := pixel.View(empty)
	return &pngEncoder{stored.Format, curve, colour}, err
}

func (e *pngEncoder) encode(w io.Writer, m pixel.Image) error {
	m, err := e.storable(m)
	if err != nil {
		return err
	}
	picture, err := m.GoImage()
	if err != nil {
		return err
	}
	switch alpha := picture.(type) {
	case *image.Alpha:
		picture = (*image.Gray)(alpha)
	case *image.Alpha16:
		picture = (*image.Gray16)(alpha)
	}
	return e.colour.EncodePNG(w, picture)
}

// storable returns m in a format that a Go image can share. Its alpha is straight,
// since png.Encode truncates when it divides by alpha.
func (e *pngEncoder) storable(m pixel.Image) (pixel.Image, error) {
	switch gray := len(e.stored.Channels()) == 1; {
	case e.curve && gray:
		codes, err := converted(m, pixel.SRGBAUnorm8, pixel.ApplyCurve)
		if err != nil {
			return pixel.Image{}, err
		}
		return converted(codes, pixel.RUnorm8, pixel.KeepEncoding)
	case e.curve:
		return converted(m, pixel.SRGBAUnorm8, pixel.ApplyCurve)
	case gray:
		return converted(m, e.stored, pixel.KeepEncoding)
	}
	return converted(m, e.stored.Straight(), pixel.KeepEncoding)
}

// checkFitsPNG refuses the values that a PNG would clamp, such as depth in metres.
func (j *frameJob) checkFitsPNG(dst, src frame) error {
	switch {
	case !mayLeaveUnitRange(dst.image.Format):
		return nil
	case j.resizes(): // a filter overshoots at an edge, and clamping that loses nothing
		return checkUnitRange(src.image)
	}
	return checkUnitRange(dst.image)
}

func mayLeaveUnitRange(f pixel.Format) bool { return isFloat(f) || holds(f, pixel.Snorm) }

func checkUnitRange(m pixel.Image) error {
	if !mayLeaveUnitRange(m.Format) {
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
		for i := range 4 * m.Width {
			value := floatAt(row.Pix, i)
			if fits := value >= -tolerance && value <= 1+tolerance; !fits {
				return fmt.Errorf("pixel (%d, %d) holds %v, and a PNG holds 0 to 1: to clamp such values, name the PNG's format, as in --to rgba_unorm8 -o out.png",
					i/4, y, value)
			}
		}
	}
	return nil
}

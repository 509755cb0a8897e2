// Package picture reads a PNG or JPEG as a viewer shows it: upright, and with a
// JPEG's chroma interpolated. Go's own decoders do neither.
package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/headroom"
	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
)

// MaxPixels is the size of the largest picture that [Decode] reads: 32768×32768,
// or about 8192×8192 where addresses have 32 bits.
const MaxPixels = min(1<<30, math.MaxInt/32)

// Decode returns the PNG or JPEG at the start of r, turned upright by its EXIF
// orientation. It may read past the picture's end. Of an animated PNG it gives
// the still picture. Anything else is an error that wraps [image.ErrFormat].
//
// A gray picture has a luminance format, and any other an RGBA one, of 8 bits or
// big-endian 16. Alpha is straight. The codes are those of the file, and no colour
// profile is applied, so CMYK with a profile is an error.
//
// No memory is taken for the pixels of a picture that has more than [MaxPixels],
// or more than its data can hold.
func Decode(r io.Reader) (pixel.Image, error) {
	if r == nil {
		return pixel.Image{}, errors.New("the reader is nil")
	}
	file, err := picturefile.NewStream(bufio.NewReader(r)).Next()
	if err != nil {
		return pixel.Image{}, err
	}
	if file.Kind == picturefile.JPEG && file.Colour.Space() == "CMYK" {
		return pixel.Image{}, errors.New("its inks are CMYK with a colour profile, which bufcast cannot apply: " +
			"convert it first, as in magick IN -profile sRGB.icc out.png")
	}
	decoded, err := file.Decode(MaxPixels)
	if err != nil {
		return pixel.Image{}, err
	}
	stored, err := pixelsOf(decoded)
	if err != nil {
		return pixel.Image{}, err
	}
	return turned(stored, pixel.Upright(file.Orientation))
}

// pixelsOf takes what one of Go's decoders has returned.
func pixelsOf(decoded image.Image) (pixel.Image, error) {
	if view, err := pixel.View(decoded); err == nil {
		view.Format = view.Format.Straight() // the decoders use the premultiplied types for opaque pictures only
		return view, nil
	}
	// A palette, YCbCr or CMYK takes a copy.
	if err := checkRoom(pixel.RGBAUnorm8, decoded.Bounds().Dx(), decoded.Bounds().Dy()); err != nil {
		return pixel.Image{}, err
	}
	if photo, ok := decoded.(*image.YCbCr); ok && interpolators[photo.SubsampleRatio] != nil {
		return decodeInterpolated(photo)
	}
	return pixel.FromGoImage(decoded)
}

func turned(m pixel.Image, turn pixel.Option) (pixel.Image, error) {
	if turn == 0 {
		return m, nil
	}
	width, height := turn.Size(m.Width, m.Height)
	if err := checkRoom(m.Format, width, height); err != nil {
		return pixel.Image{}, err
	}
	dst, err := pixel.New(m.Format, width, height)
	if err != nil {
		return pixel.Image{}, err
	}
	return dst, pixel.Convert(dst, m, turn)
}

// checkRoom gives an error where allocating the image would end the process.
func checkRoom(f pixel.Format, width, height int) error {
	if err := headroom.Check(int64(f.Size()) * int64(width) * int64(height)); err != nil {
		return fmt.Errorf("the picture is %dx%d: %w", width, height, err)
	}
	return nil
}

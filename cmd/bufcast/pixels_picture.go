package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	"image/png"
	"io"

	"github.com/bufcast/bufcast/pixel"
)

// maxPicturePixels bounds what a small compressed file can make us allocate:
// 32768×32768, or less where memory has 32-bit addresses.
const maxPicturePixels = maxFrameBytes / 8

// convertPicture treats a PNG or JPEG as one frame.
func (p *pixelsCommand) convertPicture(c *console, w io.Writer, r io.Reader) error {
	m, err := readPicture(r)
	if err != nil {
		return err
	}
	size := frameSize{m.Width, m.Height}
	if p.Size != (frameSize{}) && p.Size != size {
		return fmt.Errorf("the picture is %s, not %s: leave --size out, since pixels does not resize", size, p.Size)
	}
	switch p.SRGB {
	case "apply":
		if m, err = labelSRGB(m); err != nil {
			return err
		}
	case "":
		p.SRGB = "keep" // a picture's codes are sRGB's already
	}
	in, err := newFrameLayout(frameFormat{packed: m.Format}, size, m.RowPitch)
	if err != nil {
		return err
	}
	job, err := p.newJob(in)
	if err != nil {
		return err
	}
	if err := job.writeOne(w, m.Pix); err != nil {
		return err
	}
	if !p.writesPNG() && p.Size != size {
		c.say("%s: the frame's size is %s", p.inputName(), size)
	}
	return nil
}

func readPicture(r io.Reader) (pixel.Image, error) {
	var header bytes.Buffer
	config, kind, err := image.DecodeConfig(io.TeeReader(r, &header))
	switch {
	case errors.Is(err, image.ErrFormat):
		return pixel.Image{}, errors.New("it is not a PNG or JPEG: for raw frames, give --from and --size")
	case err != nil:
		return pixel.Image{}, fmt.Errorf("cannot read the %s header: %w", kind, err)
	case config.Width == 0 || config.Height == 0:
		return pixel.Image{}, errors.New("the picture has no pixels")
	case config.Width > maxPicturePixels/config.Height:
		return pixel.Image{}, fmt.Errorf("the picture is %dx%d, over the limit of %d pixels", config.Width, config.Height, maxPicturePixels)
	}
	var orientation uint16
	if kind == "jpeg" {
		orientation = jpegOrientation(header.Bytes())
	}
	picture, _, err := image.Decode(io.MultiReader(&header, r))
	if err != nil {
		return pixel.Image{}, fmt.Errorf("cannot read the %s: %w", kind, err)
	}
	m, err := pixel.FromGoImage(picture)
	if err != nil {
		return m, err
	}
	return upright(m, orientation)
}

// labelSRGB returns a picture's codes in a format that has sRGB's curve.
func labelSRGB(m pixel.Image) (pixel.Image, error) {
	if m.Format.Channels()[0].Bits > 8 {
		return m, errors.New("--srgb apply reads 8-bit pictures, and this one has 16 bits: use --srgb keep")
	}
	return converted(m, pixel.SRGBAUnorm8, pixel.KeepEncoding)
}

func converted(m pixel.Image, to pixel.Format, opt pixel.Option) (pixel.Image, error) {
	dst, err := pixel.New(to, m.Width, m.Height)
	if err != nil {
		return dst, err
	}
	return dst, pixel.Convert(dst, m, opt)
}

// newPNGWriter returns the function that writes a frame as a PNG. With curve,
// the frame's values are linear light, and the PNG gets 8 bits of sRGB.
func newPNGWriter(l frameLayout, curve bool) (func(io.Writer, []byte) error, error) {
	if _, err := (pixel.Image{Format: l.format.packed}).GoImage(); err != nil {
		return nil, fmt.Errorf("cannot write a PNG: %w", err)
	}
	return func(w io.Writer, frame []byte) error {
		picture, err := pictureOf(l.image(frame), curve)
		if err != nil {
			return err
		}
		return png.Encode(w, picture)
	}, nil
}

func pictureOf(m pixel.Image, curve bool) (image.Image, error) {
	channels := m.Format.Channels()
	gray := len(channels) == 1 || m.Format.Swizzle()[0] == m.Format.Swizzle()[3]
	var err error
	if onlyAlpha := gray && channels[0].Name == "A"; curve && !onlyAlpha {
		m, err = converted(m, pixel.SRGBAUnorm8, pixel.ApplyCurve)
		if gray && err == nil {
			m, err = converted(m, pixel.RUnorm8, pixel.KeepEncoding)
		}
	}
	if m.Format.IsPremultiplied() && !gray && err == nil {
		// png.Encode would divide by alpha too, but it truncates.
		m, err = converted(m, m.Format.Straight(), pixel.KeepEncoding)
	}
	if err != nil {
		return nil, err
	}
	picture, err := m.GoImage()
	switch alpha := picture.(type) {
	case *image.Alpha:
		return (*image.Gray)(alpha), nil
	case *image.Alpha16:
		return (*image.Gray16)(alpha), nil
	}
	return picture, err
}

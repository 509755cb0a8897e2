package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/internal/headroom"
	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
)

// maxPicturePixels bounds what a small compressed file can make us allocate:
// 32768×32768, or less where memory has 32-bit addresses.
const maxPicturePixels = maxFrameBytes / 8

// convertPictures treats each PNG or JPEG of a stream as a frame.
func (p *pixelsCommand) convertPictures(c *console, w io.Writer, r io.Reader) error {
	in := bufio.NewReaderSize(r, 64<<10)
	pictures := picturefile.NewStream(in)
	first, err := pictures.Next()
	if errors.Is(err, picturefile.ErrFormat) {
		head, _ := in.Peek(in.Buffered())
		if other := containerOf(head[:min(len(head), signatureBytes)]); other != nil {
			return fmt.Errorf("it is %s, not a PNG or JPEG: %s", other.name, other.wayOut)
		}
		return fmt.Errorf("%w: for raw frames, give --from and --size", err)
	} else if err != nil {
		return err
	}
	if p.writesPNG() {
		if _, err := pictures.Next(); err == nil {
			return errors.New("it holds more than one picture, and a PNG takes one: write raw frames, or cut a picture out")
		} else if !errors.Is(err, io.EOF) {
			return fmt.Errorf("picture 2: %w", err)
		}
	}
	size, err := p.convertPicture(w, first, p.Size)
	if err != nil || p.writesPNG() {
		return err
	}
	count := 1
	for ; ; count++ {
		file, err := pictures.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			_, err = p.convertPicture(w, file, size)
		}
		if err != nil {
			return fmt.Errorf("picture %d: %w", count+1, err)
		}
	}
	if count > 1 {
		c.say("%s: %d frames of %s", p.inputName(), count, size)
	} else if p.Size != size {
		c.say("%s: the frame's size is %s", p.inputName(), size)
	}
	return nil
}

// convertPicture returns the frame's size, which must be want unless that is zero.
func (p *pixelsCommand) convertPicture(w io.Writer, file *picturefile.File, want frameSize) (frameSize, error) {
	m, err := p.decodePicture(file)
	if err != nil {
		return want, err
	}
	size := frameSize{m.Width, m.Height}
	if want != (frameSize{}) && want != size {
		if want == p.Size {
			return size, fmt.Errorf("the picture is %s, not %s: leave --size out, since pixels does not resize", size, want)
		}
		return size, fmt.Errorf("it is %s, but the first is %s, and raw frames have one size: convert the pictures one by one", size, want)
	}
	in, err := newFrameLayout(frameFormat{packed: m.Format}, size, m.RowPitch)
	if err != nil {
		return size, err
	}
	colour := file.Colour
	if p.SRGB == "apply" {
		colour = picturefile.Colour{} // the codes change, so it would be false
	}
	job, err := p.newJob(in, colour)
	if err != nil {
		return size, err
	}
	return size, job.writeOne(w, m.Pix)
}

// checkPicture refuses a picture that would not come out as a viewer shows it.
func (p *pixelsCommand) checkPicture(file *picturefile.File) error {
	switch {
	case p.From.picture != "" && p.From.picture != file.Kind:
		return fmt.Errorf("it is a %s, not a %s: leave --from out", file.Kind, p.From.picture)
	case file.Animated:
		return errors.New("it is an animated PNG: " + decodeFrames)
	case file.Kind == picturefile.JPEG && file.Colour.Space() == "CMYK":
		return errors.New("its inks are CMYK with a colour profile, which pixels cannot apply: convert it first, as in magick IN -profile sRGB.icc out.png")
	case p.SRGB == "apply" && !file.Colour.HasSRGBCurve():
		return errors.New("its colour profile or gamma does not give sRGB's curve, so --srgb apply would give wrong light: " +
			"use --srgb keep, or convert it to sRGB first, as in magick IN -profile sRGB.icc out.png")
	}
	return nil
}

// decodePicture returns a picture upright. For --srgb apply, it labels 8-bit codes as sRGB.
func (p *pixelsCommand) decodePicture(file *picturefile.File) (m pixel.Image, err error) {
	if err := p.checkPicture(file); err != nil {
		return m, err
	}
	picture, err := file.Decode(maxPicturePixels)
	if err != nil {
		return m, err
	}
	if m, err = pixel.View(picture); err != nil { // a palette, YCbCr or CMYK, which take a copy
		if err := checkRoom(pixel.RGBAUnorm8, file.Width, file.Height); err != nil {
			return m, err
		}
		m, err = pixel.FromGoImage(picture)
	}
	if err == nil {
		m, err = upright(m, file.Orientation)
	}
	if err == nil && p.SRGB == "apply" && m.Format.Channels()[0].Bits == 8 {
		return converted(m, pixel.SRGBAUnorm8, pixel.KeepEncoding)
	}
	return m, err
}

func checkRoom(f pixel.Format, width, height int) error {
	if err := headroom.Check(int64(f.Size()) * int64(width) * int64(height)); err != nil {
		return fmt.Errorf("the picture is %dx%d: %w", width, height, err)
	}
	return nil
}

func newImage(f pixel.Format, width, height int) (pixel.Image, error) {
	if err := checkRoom(f, width, height); err != nil {
		return pixel.Image{}, err
	}
	return pixel.New(f, width, height)
}

func converted(m pixel.Image, to pixel.Format, opt pixel.Option) (pixel.Image, error) {
	dst, err := newImage(to, m.Width, m.Height)
	if err != nil {
		return dst, err
	}
	return dst, pixel.Convert(dst, m, opt)
}

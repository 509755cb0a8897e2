package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/picture"
)

// convertPictures treats each PNG or JPEG of a stream as a frame. Each has a job
// of its own, since they may differ in format, and with --resize in size.
func (p *pixelsCommand) convertPictures(ctx context.Context, c *console, w io.Writer, in *bufio.Reader) error {
	pictures := picturefile.NewStream(in)
	out, err := p.convertFirstPicture(ctx, w, pictures)
	if err != nil {
		return err
	}
	for number := 2; ; number++ {
		file, err := pictures.Next()
		if errors.Is(err, io.EOF) {
			p.describeRawOutput(c, out)
			return nil
		}
		if err == nil {
			err = p.convertLaterPicture(ctx, w, out, file)
		}
		if err != nil {
			return fmt.Errorf("picture %d: %w", number, err)
		}
	}
}

// convertFirstPicture returns the writer that suits the picture.
func (p *pixelsCommand) convertFirstPicture(ctx context.Context, w io.Writer, pictures *picturefile.Stream) (*frameWriter, error) {
	file, err := pictures.Next()
	if err != nil {
		return nil, err
	}
	if p.Background.given && !file.HasAlpha {
		return nil, advice.Misusef("--background changes nothing, since this %s has no alpha: leave it out", file.Kind)
	}
	if p.outputKind() == pngFile {
		if err := checkNoMorePictures(pictures); err != nil {
			return nil, err
		}
	}
	job, data, err := p.convertPicture(ctx, file)
	if err != nil {
		return nil, err
	}
	out, err := p.newWriter(job)
	if err != nil {
		return nil, err
	}
	return out, out.write(w, data)
}

func checkNoMorePictures(pictures *picturefile.Stream) error {
	switch _, err := pictures.Next(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return fmt.Errorf("picture 2: %w", err)
	}
	return errors.New("it holds more than one picture, and a PNG takes one: write y4m or raw frames, or cut a picture out")
}

func (p *pixelsCommand) convertLaterPicture(ctx context.Context, w io.Writer, out *frameWriter, file *picturefile.File) error {
	job, data, err := p.convertPicture(ctx, file)
	if err != nil {
		return err
	}
	if job.out.size != out.size {
		return fmt.Errorf("it is %s, but the first is %s, and frames have one size: give --resize, or convert the pictures one by one", job.out.size, out.size)
	}
	return out.write(w, data)
}

// convertPicture returns the picture's job, and the bytes of the output's frame.
func (p *pixelsCommand) convertPicture(ctx context.Context, file *picturefile.File) (*frameJob, []byte, error) {
	m, err := p.decodePicture(file)
	if err != nil {
		return nil, nil, err
	}
	size := frameSize{m.Width, m.Height}
	if err := p.checkSize(size); err != nil {
		return nil, nil, err
	}
	in := frameInput{colour: file.Colour, isOpaquePicture: !file.HasAlpha}
	if p.SRGB == "apply" {
		in.colour = picturefile.Colour{} // the codes change, so it would be false
	}
	in.frameLayout, err = newFrameLayout(frameFormat{file: fileKind(file.Kind), packed: m.Format}, size, m.RowPitch)
	if err != nil {
		return nil, nil, err
	}
	job, err := p.newJob(in)
	if err != nil {
		return nil, nil, err
	}
	data, err := job.convert(ctx, m.Pix)
	return job, data, err
}

// decodePicture refuses a picture that would not come out as a viewer shows it.
// For --srgb apply, it labels 8-bit codes as sRGB.
func (p *pixelsCommand) decodePicture(file *picturefile.File) (pixel.Image, error) {
	switch {
	case p.From.file != rawFile && p.From.file != fileKind(file.Kind):
		return pixel.Image{}, fmt.Errorf("it is a %s, not a %s: leave --from out", file.Kind, p.From.file)
	case file.Animated:
		return pixel.Image{}, errors.New("it is an animated PNG: " + decodeFrames)
	case p.SRGB == "apply" && !file.Colour.HasSRGBCurve():
		return pixel.Image{}, errors.New("its colour profile or gamma does not give sRGB's curve, so --srgb apply would give wrong light: " +
			"use --srgb keep, or convert it to sRGB first, as in magick IN -profile sRGB.icc out.png")
	}
	m, err := picture.Decode(file.Reader())
	if err == nil && p.SRGB == "apply" && m.Format.Channels()[0].Bits == 8 {
		return converted(m, pixel.SRGBAUnorm8, pixel.KeepEncoding)
	}
	return m, err
}

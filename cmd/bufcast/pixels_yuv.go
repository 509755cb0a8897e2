package main

import (
	"errors"
	"fmt"
	"image"

	"github.com/bufcast/bufcast/internal/headroom"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var (
	matrices = map[string]yuv.Matrix{"bt601": yuv.BT601, "bt709": yuv.BT709, "bt2020": yuv.BT2020}
	ranges   = map[string]yuv.Range{"limited": yuv.Limited, "full": yuv.Full}
)

// suggestYUV returns a better error than unknown for a name that lacks its prefix.
func suggestYUV(name string, unknown error) error {
	for _, prefix := range []string{"ffmpeg:", "libyuv:", "drm:", "v4l2:"} {
		if l, err := yuv.ParseLayout(prefix + name); err == nil {
			return fmt.Errorf("unknown pixel format %q: write %s, or %s%s", name, l, prefix, name)
		}
	}
	return unknown
}

func (p *pixelsCommand) validateYUV() error {
	switch from, to := p.From.yuv != 0, p.To.yuv != 0; {
	case to && p.writesPNG():
		return errors.New("a PNG does not hold YUV: leave --to out, or name the output as raw frames")
	case !from && !to && p.Matrix+p.Range != "":
		return errors.New("--matrix and --range are for YUV, and neither --from nor --to is")
	case from && to && p.Matrix != "":
		return errors.New("--matrix changes nothing from YUV to YUV, where the samples stay: leave it out, or convert through RGB to change the matrix")
	case from && to && p.Range != "" && (p.From.yuv == yuv.P010) == (p.To.yuv == yuv.P010):
		return errors.New("--range changes nothing between layouts of one depth: leave it out, or convert through RGB to change the range")
	case from != to && (p.Matrix == "" || p.Range == ""):
		return errors.New("YUV needs both --matrix and --range, which raw frames do not state: " +
			"HD video is mostly --matrix bt709 --range limited, and JPEG is --matrix bt601 --range full")
	}
	return nil
}

// forPNG returns the format in which frames of f go to a PNG.
func (f frameFormat) forPNG() frameFormat {
	switch f.yuv {
	case 0:
		return f
	case yuv.P010:
		return frameFormat{packed: pixel.RGBAUnorm16BE}
	}
	return frameFormat{packed: pixel.RGBAUnorm8}
}

func newYUVLayout(format frameFormat, size frameSize, pitch int) (frameLayout, error) {
	bytes, least, err := format.yuv.FrameSize(size.width, size.height, pitch)
	if err == nil && bytes > maxFrameBytes {
		err = fmt.Errorf("a frame of %d bytes is over the limit of %d MiB", bytes, maxFrameBytes>>20)
	}
	return frameLayout{format, size, pitch, bytes, least}, err
}

func (p *pixelsCommand) newYUVConverter(out, in frameLayout, options pixel.Option) (func(dst, src []byte) error, error) {
	var spare yuv.Frame
	convert := func(out, in frameLayout, dst, src []byte) error {
		to, errTo := p.frame(out, dst)
		from, errFrom := p.frame(in, src)
		if err := errors.Join(errTo, errFrom); err != nil {
			return err
		}
		switch err := checkDepth(from); {
		case err != nil:
			return err
		case from.Layout == 0:
			return yuv.Encode(to, in.image(src), options)
		case to.Layout == 0:
			return yuv.Decode(out.image(dst), from, options)
		case p.Flip && len(src) > 0:
			if from, err = flipped(from, &spare); err != nil {
				return err
			}
		}
		return yuv.Convert(to, from)
	}
	// Frames without pixels show whether the formats go together.
	if err := convert(frameLayout{format: out.format}, frameLayout{format: in.format}, nil, nil); err != nil {
		return nil, err
	}
	return func(dst, src []byte) error { return convert(out, in, dst, src) }, nil
}

// frame returns the zero Frame unless l is YUV.
func (p *pixelsCommand) frame(l frameLayout, data []byte) (f yuv.Frame, err error) {
	if l.format.yuv != 0 {
		f, err = yuv.WrapPitched(l.format.yuv, l.size.width, l.size.height, l.pitch, data)
		f.Matrix, f.Range = matrices[p.Matrix], ranges[p.Range]
	}
	return f, err
}

// flipped copies f upside down to spare, which it makes if it is not set. With an
// odd height, the row that has its chroma to itself is then the first, as in a crop.
func flipped(f yuv.Frame, spare *yuv.Frame) (yuv.Frame, error) {
	if odd := f.Height % 2; spare.Layout == 0 {
		if err := headroom.Check(int64(len(f.Planes[0].Pix) + len(f.Planes[1].Pix) + len(f.Planes[2].Pix))); err != nil {
			return f, err
		}
		even, err := yuv.New(f.Layout, f.Width, f.Height+odd)
		if err != nil {
			return f, err
		}
		*spare = even.Sub(f.Bounds().Add(image.Pt(0, odd)))
	}
	for i, to := range spare.Planes {
		for from, end := 0, len(to.Pix); end > 0; from, end = from+f.Planes[i].Pitch, end-to.Pitch {
			copy(to.Pix[end-to.Pitch:end], f.Planes[i].Pix[from:])
		}
	}
	return *spare, nil
}

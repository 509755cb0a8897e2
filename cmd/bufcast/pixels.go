package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

type pixelsCommand struct {
	filterFlags `embed:""`

	From     frameFormat `placeholder:"FORMAT" help:"Format of the input's frames, or png or jpeg. A picture needs none."`
	To       frameFormat `placeholder:"FORMAT" help:"Format of the output's frames, or png. An output named *.png needs none."`
	Size     frameSize   `placeholder:"WxH" help:"Width and height of a raw frame, in pixels."`
	InPitch  int         `placeholder:"N" help:"Bytes from one row of the input to the next; no padding if absent."`
	OutPitch int         `placeholder:"N" help:"Likewise for the output, whose padding is zero."`
	SRGB     string      `name:"srgb" enum:",apply,keep" default:"" placeholder:"apply|keep" help:"Convert between sRGB and linear light, or keep the codes."`
	Flip     bool        `help:"Reverse the order of the rows."`
	Matrix   string      `enum:",bt601,bt709,bt2020" default:"" placeholder:"bt601|bt709|bt2020" help:"Matrix of the YUV frames. It has no default."`
	Range    string      `enum:",limited,full" default:"" placeholder:"limited|full" help:"Range of the YUV frames. It has no default."`
}

func (*pixelsCommand) Help() string {
	return `Raw input holds any number of frames, each of pitch × height bytes. "bufcast formats" lists the formats.
For YUV, the pitch is that of luma, and the planes of chroma follow as in V4L2.
PNG and JPEG are read upright, each picture of a stream as a frame. Other files with a header, such as y4m, are refused.
PNG is written from one frame, in gray for one channel or depth.

Examples:

	bufcast pixels capture.raw -o capture.png --from bgrx --size 1920x1080 --in-pitch 7936
	bufcast pixels photo.jpg -o photo.raw --to rgba_float16 --srgb apply
	bufcast pixels camera.yuv -o camera.png --from nv12 --size 1920x1080 --matrix bt709 --range limited
	bufcast pixels --from drm:XR30 --to rgb --size 1280x720 --flip < in.raw > out.raw`
}

// frameFormat is the value of --from or --to. At most one field is set.
type frameFormat struct {
	packed  pixel.Format
	yuv     yuv.Layout
	picture picturefile.Kind
}

func (f *frameFormat) UnmarshalText(text []byte) (err error) {
	f.yuv, _ = yuv.ParseLayout(string(text))
	if f.picture = pictureKinds[strings.ToLower(string(text))]; f.picture == "" && f.yuv == 0 {
		if f.packed, err = pixel.ParseFormat(string(text)); err != nil {
			return suggestYUV(string(text), err)
		}
	}
	return nil
}

func (f frameFormat) String() string {
	if f.yuv != 0 {
		return f.yuv.String()
	}
	return cmp.Or(string(f.picture), f.packed.String())
}

func (f frameFormat) isRaw() bool { return f.packed != 0 || f.yuv != 0 }

var pictureKinds = map[string]picturefile.Kind{"png": picturefile.PNG, "jpeg": picturefile.JPEG, "jpg": picturefile.JPEG}

// pictureNamed returns the kind of picture that a file's name promises, if any.
func pictureNamed(path string) picturefile.Kind {
	return pictureKinds[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]
}

// frameSize is the value of --size.
type frameSize struct{ width, height int }

func (s *frameSize) UnmarshalText(text []byte) error {
	width, height, _ := strings.Cut(strings.ToLower(string(text)), "x")
	var errWidth, errHeight error
	s.width, errWidth = strconv.Atoi(width)
	s.height, errHeight = strconv.Atoi(height)
	if errWidth != nil || errHeight != nil || s.width <= 0 || s.height <= 0 {
		return fmt.Errorf("%q is not a size: give a positive width and height, as in 1920x1080", text)
	}
	return nil
}

func (s frameSize) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (p *pixelsCommand) writesPNG() bool {
	return p.To.picture == picturefile.PNG || pictureNamed(p.Output) == picturefile.PNG
}

// Validate is called by the parser, so its errors are usage errors.
func (p *pixelsCommand) Validate() error {
	switch {
	case p.To.picture == picturefile.JPEG || pictureNamed(p.Output) == picturefile.JPEG:
		return errors.New("JPEG is read but not written: write a PNG")
	case namesContainer(p.Output):
		return fmt.Errorf("cannot write %s files: write a PNG, or name the output as raw frames", filepath.Ext(p.Output))
	case p.From.isRaw() && namesContainer(p.In) && !p.Headerless:
		return fmt.Errorf("cannot read %s files: turn %s into a PNG or raw frames first, as ffmpeg does, or pass --headerless if it has no header", filepath.Ext(p.In), p.In)
	case !p.To.isRaw() && !p.writesPNG():
		return errors.New("--to is missing: give a pixel format, or png")
	case p.From.isRaw() && p.Size == frameSize{}:
		return errors.New("--size is missing: raw frames do not state their width and height")
	case p.From.isRaw() && pictureNamed(p.In) != "" && !p.Headerless:
		return fmt.Errorf("%s is named as a picture, but --from says raw frames: leave --from out, or pass --headerless if it is raw", p.In)
	case p.Headerless && !p.From.isRaw():
		return errors.New("--headerless is for raw frames: give their format with --from")
	case p.InPitch != 0 && !p.From.isRaw():
		return errors.New("--in-pitch is for raw frames: give their format with --from")
	case p.OutPitch != 0 && p.writesPNG():
		return errors.New("--out-pitch is for raw frames, and the output is a PNG")
	case p.InPitch < 0 || p.OutPitch < 0:
		return errors.New("a pitch cannot be negative: for bottom-up rows, use --flip")
	}
	return cmp.Or(p.validateYUV(), p.validate())
}

func (p *pixelsCommand) Run(ctx context.Context, c *console) error {
	if !p.From.isRaw() {
		return p.filter(ctx, c, func(w io.Writer, in source) error { return p.convertPictures(c, w, in) })
	}
	layout, err := newFrameLayout(p.From, p.Size, p.InPitch)
	if err != nil {
		return fmt.Errorf("--size and --in-pitch: %w", err)
	}
	job, err := p.newJob(layout, picturefile.Colour{})
	if err != nil {
		return err
	}
	return p.filter(ctx, c, func(w io.Writer, in source) error {
		return job.run(w, source{p.refuseHeaders(in, beyondChance), in.length})
	})
}

// newJob settles everything that does not depend on the input's pixels. A PNG
// that it writes says of its codes what colour says.
func (p *pixelsCommand) newJob(in frameLayout, colour picturefile.Colour) (job frameJob, err error) {
	to := p.To
	if !to.isRaw() {
		to = in.format.forPNG()
	}
	job.in = in
	if job.out, err = newFrameLayout(to, in.size, p.OutPitch); err != nil {
		return job, fmt.Errorf("--to and --out-pitch: %w", err)
	}
	options, curveInPNG, err := p.placeCurve(to, in.format)
	if err != nil {
		return job, err
	}
	if p.Flip {
		options |= pixel.FlipY
	}
	if job.convert, err = p.newFrameConverter(job.out, in, options); err != nil {
		return job, err
	}
	if p.writesPNG() {
		job.writePNG, err = newPNGWriter(job.out, curveInPNG, colour)
	}
	return job, err
}

// newFrameConverter returns the function that converts one frame.
func (p *pixelsCommand) newFrameConverter(out, in frameLayout, options pixel.Option) (func(dst, src []byte) error, error) {
	if out.format.yuv != 0 || in.format.yuv != 0 {
		return p.newYUVConverter(out, in, options)
	}
	to, from := out.format.packed, in.format.packed
	converter, err := pixel.NewConverter(to, from, options)
	if err != nil {
		if _, ifKept := pixel.NewConverter(to, from, pixel.KeepEncoding); ifKept == nil && p.SRGB == "" {
			return nil, fmt.Errorf("%s to %s needs a choice: --srgb keep copies the codes, and --srgb apply converts between sRGB and linear light", from, to)
		}
		return nil, err
	}
	return func(dst, src []byte) error { return converter.Convert(out.image(dst), in.image(src)) }, nil
}

package main

import (
	"bufio"
	"context"
	"io"

	"github.com/bufcast/bufcast/internal/advice"
)

// pixelsCommand converts frames. Each kind of input (pixels_raw.go, pixels_y4m.go and
// pixels_picture.go) describes its frames. From that and the flags, pixels_job.go
// settles a job, which converts each frame and gives it to a writer.
type pixelsCommand struct {
	filterFlags `embed:""`

	From     frameFormat `placeholder:"FORMAT" help:"Format of raw frames. A PNG, JPEG or y4m input needs none."`
	To       frameFormat `placeholder:"FORMAT" help:"Format of the output's frames, or png, y4m or y4m:LAYOUT. An output named *.png or *.y4m needs none."`
	Size     frameSize   `placeholder:"WxH" help:"Width and height of a raw frame, in pixels."`
	InPitch  int         `placeholder:"N" help:"Bytes from one row of the input to the next; no padding if absent."`
	OutPitch int         `placeholder:"N" help:"Likewise for the output, whose padding is zero."`
	Rate     frameRate   `placeholder:"N[/D]" help:"Frames a second to state in a y4m output, such as 25 or 30000/1001."`

	geometryFlags `embed:""`

	Background background `placeholder:"RRGGBB" help:"Lay the picture over this colour, which makes it opaque."`
	SRGB       string     `name:"srgb" enum:",apply,keep" default:"" placeholder:"apply|keep" help:"Convert between sRGB and linear light, or keep the codes."`
	yuvFlags   `embed:""`
}

func (*pixelsCommand) Help() string {
	return `Raw input holds any number of frames, each of pitch × height bytes. "bufcast formats" lists the formats.
For YUV, the pitch is that of luma, and the planes of chroma follow as in V4L2.
PNG, JPEG and y4m are recognised, and each picture of a stream is a frame. Other files with a header are refused.
PNG is written from one frame, in gray for one channel or depth.

Whatever the order of the flags, a photo is turned upright, cropped, rotated, mirrored and flipped, and then resized.

Examples:

	bufcast pixels photo.jpg -o thumb.png --crop 3000x3000+500+0 --resize 256x256
	bufcast pixels capture.raw -o capture.png --from bgrx --size 1920x1080 --in-pitch 7936
	bufcast pixels photo.jpg -o photo.raw --to rgba_float16 --srgb apply
	bufcast pixels surface.yuv -o clip.y4m --from nv12 --size 1920x1088 --crop 1920x1080+0+0 --rate 30
	ffmpeg -i clip.mov -frames:v 1 -f yuv4mpegpipe -strict -1 - | bufcast pixels -o thumb.png --to rgb --matrix bt709 --resize 320x
	bufcast pixels --from drm:XR30 --to rgb --size 1280x720 --flip < in.raw > out.raw`
}

// bufferBytes gathers small frames into one read or write.
const bufferBytes = 64 << 10

func (p *pixelsCommand) Run(ctx context.Context, c *console) error {
	if p.From.isRaw() {
		return p.convertRaw(ctx, c)
	}
	return p.filter(ctx, c, func(w io.Writer, stream source) error {
		in := bufio.NewReaderSize(stream, bufferBytes)
		kind, err := recognise(in)
		switch {
		case err != nil:
			return err
		case p.From.file != rawFile && p.From.file != kind:
			return advice.Misusef("it is a %s, not a %s: leave --from out", kind, p.From.file)
		case kind == y4mFile:
			return p.convertY4M(ctx, c, w, in)
		}
		return p.convertPictures(ctx, c, w, in)
	})
}

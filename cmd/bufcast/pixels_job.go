package main

import (
	"context"
	"fmt"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/picturefile"
	"github.com/bufcast/bufcast/internal/y4m"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// frameInput is all that is known of an input's frames, but their pixels.
type frameInput struct {
	frameLayout
	video  y4m.Header         // of a y4m stream
	colour picturefile.Colour // of a picture
	// isOpaquePicture lets --background pass over one, in a stream whose first picture has alpha.
	isOpaquePicture bool
}

// frameJob converts the frames of an input.
type frameJob struct {
	in  frameInput
	out frameLayout
	geometry
	coding    yuvCoding
	curve     curvePlace
	byFields  bool       // each field of an interlaced frame is converted by itself
	flattener *flattener // nil without --background

	result []byte // the last frame, once there is one
}

// newJob settles everything that does not depend on pixels. So its errors are those of the flags.
func (p *pixelsCommand) newJob(in frameInput) (*frameJob, error) {
	j := &frameJob{in: in}
	return j, advice.Misuse(p.settle(j))
}

func (p *pixelsCommand) settle(j *frameJob) (err error) {
	from := j.in.format
	flattens := p.Background.given && !j.in.isOpaquePicture
	if flattens {
		from.packed, err = flattenedFormat(from, p.SRGB == "apply")
		if err != nil {
			return err
		}
	}
	to := p.outputFormat(from)
	j.coding, err = p.codingBetween(to, from)
	if err != nil {
		return err
	}
	j.geometry, err = p.geometryFor(j.in.size)
	if err != nil {
		return err
	}
	j.out, err = newFrameLayout(to, j.size, p.OutPitch)
	if err != nil {
		return fmt.Errorf("--to, --resize and --out-pitch: %w", err)
	}
	j.byFields, err = needsFields(j)
	if err != nil {
		return err
	}
	j.curve, err = p.placeCurve(to, from)
	if err != nil {
		return err
	}
	if flattens {
		j.flattener, err = newFlattener(from.packed, p.Background, j.curve.sourceIsLinear(to, from))
		if err != nil {
			return err
		}
	}
	return j.checkFormats(to, from)
}

// outputFormat names the pixels of the output, where --to leaves them to the input.
func (p *pixelsCommand) outputFormat(from frameFormat) frameFormat {
	to := p.To
	to.file = p.outputKind()
	switch {
	case to.namesPixels():
	case to.file == pngFile:
		to.packed = formatForPNG(from)
	case from.isYUV():
		to.yuv = y4m.LayoutFor(from.yuv)
	default:
		to.yuv = yuv.I420 // which every encoder takes
	}
	return to
}

// checkFormats converts a frame without pixels, which shows whether the formats go together.
func (j *frameJob) checkFormats(to, from frameFormat) error {
	dst, _ := frameLayout{format: to}.frame(nil, j.coding) // no bytes are enough for no pixels
	src, _ := frameLayout{format: from}.frame(nil, j.coding)
	return j.transform(context.Background(), dst, src)
}

// convert returns the bytes of the output's frame, which last until the next call.
func (j *frameJob) convert(ctx context.Context, data []byte) ([]byte, error) {
	src, err := j.source(data)
	if err != nil {
		return nil, err
	}
	if j.result == nil {
		j.result, err = j.out.allocate()
		if err != nil {
			return nil, err
		}
	}
	dst, err := j.out.frame(j.result, j.coding)
	if err != nil {
		return nil, err
	}
	if j.byFields {
		err = j.transformFields(ctx, dst, src)
	} else {
		err = j.transform(ctx, dst, src)
	}
	if err == nil && j.out.format.file == pngFile {
		err = j.checkFitsPNG(dst, src)
	}
	return j.result, err
}

// source returns the input's frame cropped, and laid over the background.
func (j *frameJob) source(data []byte) (frame, error) {
	whole, err := j.in.frame(data, j.coding)
	if err != nil {
		return frame{}, err
	}
	src := whole.sub(j.crop)
	switch isFirst := j.result == nil; {
	case j.flattener != nil:
		src.image, err = j.flattener.flatten(src.image)
	case isFirst && src.isYUV() && j.in.format.file == rawFile:
		err = checkDepth(src.yuv)
	}
	return src, err
}

// transform turns, resizes and converts in one pass, on all cores.
func (j *frameJob) transform(ctx context.Context, dst, src frame) error {
	var cpu device.CPU
	o := resize.Options{Filter: j.filter, Pixel: j.turn | j.curve.option}
	switch {
	case dst.isYUV() && src.isYUV():
		return cpu.ResizeFrame(ctx, dst.yuv, src.yuv, o)
	case dst.isYUV():
		return cpu.ResizeEncode(ctx, dst.yuv, src.image, o)
	case src.isYUV():
		return cpu.ResizeDecode(ctx, dst.image, src.yuv, o)
	}
	return cpu.ResizeImage(ctx, dst.image, src.image, o)
}

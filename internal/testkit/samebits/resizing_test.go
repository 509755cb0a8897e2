package samebits

import (
	"fmt"
	"image"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func resizing(c *checksum) {
	formats := append([]pixel.Format{pixel.SRGBAUnorm8, pixel.BGRAUnorm8.Premultiplied()}, pictureFormats...)
	layouts := []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV, yuv.P010, yuv.I444P12}
	for i, job := range []struct {
		from, to image.Point
		resize.Options
	}{
		{image.Pt(frameWidth, frameHeight), image.Pt(47, 3), resize.Options{Filter: resize.Bicubic}},
		{image.Pt(frameWidth, frameHeight), image.Pt(7, 70), resize.Options{Filter: resize.Lanczos, Pixel: pixel.Rotate90}},
		{image.Pt(40, 3), image.Pt(67, 7), resize.Options{Filter: resize.Bilinear, Pixel: pixel.FlipX}},
		{image.Pt(132, 4), image.Pt(66, 2), resize.Options{Filter: resize.Box}},
		{image.Pt(frameWidth, frameHeight), image.Pt(90, 2), resize.Options{Filter: resize.Box}},
		{image.Pt(40, 4), image.Pt(60, 6), resize.Options{Filter: resize.Nearest}},
		{image.Pt(300, 2), image.Pt(1, 3), resize.Options{Filter: resize.Lanczos}},
	} {
		newImage := func(f pixel.Format, size image.Point) pixel.Image {
			return pixel.Image{Pix: samples(size.X * size.Y * f.Size()), Format: f, Width: size.X, Height: size.Y}
		}
		newFrame := func(l yuv.Layout, size image.Point) (yuv.Frame, []byte) {
			bytes, _, err := l.FrameSize(size.X, size.Y, 0)
			require.NoError(c, err)
			packed := samples(bytes)
			frame, err := yuv.Wrap(l, size.X, size.Y, packed)
			require.NoError(c, err)
			frame.Matrix, frame.Range = yuv.BT709, yuv.Limited
			return frame, packed
		}
		for k, f := range formats {
			layout, other := layouts[k%len(layouts)], layouts[k/2%len(layouts)]
			dstImage, srcImage := newImage(f, job.to), newImage(f, job.from)
			dstFrame, packed := newFrame(other, job.to)
			srcFrame, _ := newFrame(layout, job.from)
			c.must(fmt.Sprint("resizing ", i, " of ", f), dstImage.Pix, resize.Image(dstImage, srcImage, job.Options))
			c.must(fmt.Sprint("resizing ", i, " of ", layout, " to ", f), dstImage.Pix, resize.Decode(dstImage, srcFrame, job.Options))
			c.must(fmt.Sprint("resizing ", i, " of ", f, " to ", other), packed, resize.Encode(dstFrame, srcImage, job.Options))
			c.must(fmt.Sprint("resizing ", i, " of ", layout, " to ", other), packed, resize.Frame(dstFrame, srcFrame, job.Options))
		}
	}
}

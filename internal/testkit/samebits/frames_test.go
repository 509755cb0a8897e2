package samebits

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Odd sizes leave chroma that covers fewer pixels at the edges.
const frameWidth, frameHeight = 135, 5

var pictureFormats = []pixel.Format{
	pixel.RGBAUnorm8, pixel.BGRAUnorm8, pixel.RGBUnorm8, pixel.RUnorm8, pixel.RGBAUnorm16, pixel.RGBAFloat16, pixel.RGBAFloat32,
}

// sampleFrame also returns all the frame's bytes.
func sampleFrame(c *checksum, l yuv.Layout, m yuv.Matrix, r yuv.Range) (yuv.Frame, []byte) {
	size, _, err := l.FrameSize(frameWidth, frameHeight, 0)
	require.NoError(c, err)
	packed := samples(size)
	frame, err := yuv.Wrap(l, frameWidth, frameHeight, packed)
	require.NoError(c, err)
	frame.Matrix, frame.Range = m, r
	return frame, packed
}

func samplePicture(f pixel.Format) pixel.Image {
	return pixel.Image{Pix: samples(frameWidth * frameHeight * f.Size()), Format: f, Width: frameWidth, Height: frameHeight}
}

// firstLayouts are in the parts whose checksums are fixed. deepFrames has the others.
var firstLayouts = []yuv.Layout{yuv.NV12, yuv.NV21, yuv.I420, yuv.YV12, yuv.I422, yuv.I444, yuv.YUYV, yuv.UYVY, yuv.P010}

func frames(c *checksum) {
	for _, layout := range firstLayouts {
		for _, span := range []yuv.Range{yuv.Limited, yuv.Full} {
			for _, matrix := range []yuv.Matrix{yuv.BT601, yuv.BT709, yuv.BT2020} {
				for _, f := range pictureFormats {
					frame, packed := sampleFrame(c, layout, matrix, span)
					picture, name := samplePicture(f), fmt.Sprint(layout, " ", matrix, " ", span)
					c.must(fmt.Sprint(name, " to ", f), picture.Pix, yuv.Decode(picture, frame))
					c.must(fmt.Sprint(f, " to ", name), packed, yuv.Encode(frame, samplePicture(f)))
				}
			}
			src, _ := sampleFrame(c, layout, 0, span)
			for _, other := range firstLayouts {
				dst, packed := sampleFrame(c, other, 0, span)
				c.must(fmt.Sprint(layout, " ", span, " to ", other), packed, yuv.Convert(dst, src))
			}
		}
	}
}

func deepFrames(c *checksum) {
	for layout := range yuv.Layouts() {
		span := yuv.Limited + yuv.Range(layout%2)
		for _, f := range []pixel.Format{pixel.RGBAUnorm8, pixel.B10G10R10A2Unorm, pixel.RGBAFloat32} {
			frame, packed := sampleFrame(c, layout, yuv.BT2020, span)
			picture := samplePicture(f)
			c.must(fmt.Sprint(layout, " to ", f), picture.Pix, yuv.Decode(picture, frame))
			c.must(fmt.Sprint(f, " to ", layout), packed, yuv.Encode(frame, samplePicture(f)))
		}
		src, _ := sampleFrame(c, layout, 0, span)
		for other := range yuv.Layouts() {
			dst, packed := sampleFrame(c, other, 0, span)
			c.must(fmt.Sprint(layout, " to ", other), packed, yuv.Convert(dst, src))
		}
	}
}

func tensors(c *checksum) {
	mean, std := [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}
	frame, _ := sampleFrame(c, yuv.NV12, yuv.BT709, yuv.Limited)
	for i, spec := range []tensorize.Spec{
		{Width: frameWidth, Height: frameHeight},
		{Width: frameWidth, Height: frameHeight, Layout: tensorize.NHWC, Channels: tensorize.BGR},
		{Width: 200, Height: 7, Fit: tensorize.Stretch, Channels: tensorize.Gray},
		{Width: 47, Height: 3, Fit: tensorize.Stretch, Antialias: true},
		{Width: 70, Height: 4, Fit: tensorize.CenterCrop},
		{Width: 70, Height: 6, Fit: tensorize.Letterbox, Antialias: true, Fill: [3]uint8{114, 7, 200}},
	} {
		for _, element := range []codec.Format{codec.U8, codec.F32, codec.F32.BigEndian(), codec.F16, codec.BF16} {
			if element != codec.U8 && spec.Channels != tensorize.Gray {
				spec.Mean, spec.Std = mean, std
			}
			tensor := tensorize.Tensor{Data: make([]byte, 3*size(element, spec.Width*spec.Height)), Type: element, Spec: spec}
			name := fmt.Sprint(element, " tensor ", i)
			for _, f := range pictureFormats {
				_, err := tensorize.FromImage(tensor, 0, samplePicture(f))
				c.must(fmt.Sprint(f, " to ", name), tensor.Data, err)
				back, err := pixel.New(f, spec.Width, spec.Height)
				require.NoError(c, err)
				c.must(fmt.Sprint(name, " to ", f), back.Pix, tensorize.ToImage(back, tensor, 0))
			}
			_, err := tensorize.FromFrame(tensor, 0, frame)
			c.must("nv12 to "+name, tensor.Data, err)
		}
	}
}

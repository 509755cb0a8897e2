package samebits

import (
	"fmt"
	"image/color"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// modelInputs has the tensors with a filter, a crop, a background, a turn or a scale.
func modelInputs(c *checksum) {
	background := color.RGBA{255, 90, 3, 255}
	for i, spec := range []tensorize.Spec{
		{Width: 135, Height: 135, Fit: tensorize.Letterbox, Anchor: tensorize.TopLeft, Background: background},
		{Width: 47, Height: 3, Fit: tensorize.Stretch, Filter: tensorize.Lanczos, Background: background},
		{Width: 9, Height: 4, Fit: tensorize.CenterCrop, Filter: tensorize.Bicubic, ResizeWidth: 12, ResizeHeight: 7, Anchor: tensorize.CenterRoundedDown},
		{Width: 70, Height: 4, Fit: tensorize.Stretch, Filter: tensorize.Bilinear, ResizeWidth: 77, ResizeHeight: 7, Layout: tensorize.NHWC},
		{Width: 54, Height: 2, Fit: tensorize.Stretch, Filter: tensorize.Box, Channels: tensorize.Gray},
		{Width: 90, Height: 7, Fit: tensorize.Stretch, Filter: tensorize.Nearest},
	} {
		for j, element := range []codec.Format{codec.F32, codec.I8, codec.U8} {
			if element != codec.F32 {
				spec.Range, spec.Scale, spec.ZeroPoint = tensorize.MinusOneToOne, 1/127.5, 100*j-101
			}
			tensor := tensorize.Tensor{Data: make([]byte, element.BytesFor(3*spec.Width*spec.Height)), Type: element, Spec: spec}
			name, turn := fmt.Sprint(element, " input ", i), pixel.Upright(1+(3*i+j)%8)
			for _, f := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBAUnorm8.Premultiplied(), pixel.RGBAUnorm16, pixel.RGBAFloat32} {
				_, err := tensorize.FromImage(tensor, 0, samplePicture(f), turn)
				c.must(fmt.Sprint(f, " to ", name), tensor.Data, err)
			}
			for _, layout := range []yuv.Layout{yuv.I420, yuv.P010} {
				frame, _ := sampleFrame(c, layout, yuv.BT709, yuv.Limited)
				_, err := tensorize.FromFrame(tensor, 0, frame, turn)
				c.must(fmt.Sprint(layout, " to ", name), tensor.Data, err)
			}
			back, err := pixel.New(pixel.RGBAFloat32, spec.Width, spec.Height)
			require.NoError(c, err)
			c.must(name+" back", back.Pix, tensorize.ToImage(back, tensor, 0))
		}
	}
}

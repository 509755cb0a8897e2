package samebits

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// turns takes images of every pixel size, and frames, through the orientations. One
// side is odd, and both are more than a block.
func turns(c *checksum) {
	const width, height = 131, 66
	src, dst := samples(16*width*height), make([]byte, 16*width*height)
	for exif := 2; exif <= 8; exif++ {
		turn := pixel.Upright(exif)
		w, h := turn.Size(width, height)
		image := func(pix []byte, f pixel.Format, width, height int) pixel.Image {
			return pixel.Image{Pix: pix[:width*height*f.Size()], Format: f, Width: width, Height: height}
		}
		frame := func(pix []byte, l yuv.Layout, width, height int) (yuv.Frame, []byte) {
			size, _, err := l.FrameSize(width, height, 0)
			require.NoError(c, err)
			f, err := yuv.Wrap(l, width, height, pix[:size])
			require.NoError(c, err)
			f.Matrix, f.Range = yuv.BT709, yuv.Limited
			return f, pix[:size]
		}
		for _, f := range []pixel.Format{
			pixel.RUnorm8, pixel.RUnorm16, pixel.RGBUnorm8, pixel.BGRAUnorm8, pixel.RGBUnorm16, pixel.RGBAFloat16, pixel.RGBFloat32, pixel.RGBAFloat32,
		} {
			out := image(dst, f, w, h)
			c.must(fmt.Sprint(f, " ", turn), out.Pix, pixel.Convert(out, image(src, f, width, height), turn))
		}
		for _, l := range []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV, yuv.P010} {
			in, _ := frame(src, l, width, height)
			out, packed := frame(dst, l, w, h)
			c.must(fmt.Sprint(l, " ", turn), packed, yuv.Convert(out, in, turn))
			c.must(fmt.Sprint("rgb to ", l, " ", turn), packed, yuv.Encode(out, image(src, pixel.RGBUnorm8, width, height), turn))
			rgba := image(dst, pixel.RGBAUnorm8, w, h)
			c.must(fmt.Sprint(l, " to rgba ", turn), rgba.Pix, yuv.Decode(rgba, in, turn))
		}
	}
}

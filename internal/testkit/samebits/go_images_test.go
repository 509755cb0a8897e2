package samebits

import (
	"fmt"
	"image"

	"github.com/bufcast/bufcast/pixel"
)

// goImages takes what a JPEG gives, in every subsampling, and a part that starts inside a chroma sample.
func goImages(c *checksum) {
	bounds := image.Rect(0, 0, 131, 10)
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		whole := image.NewYCbCr(bounds, ratio)
		noise := samples(len(whole.Y) + len(whole.Cb) + len(whole.Cr))
		for _, plane := range [][]byte{whole.Y, whole.Cb, whole.Cr} {
			noise = noise[copy(plane, noise):]
		}
		for _, m := range []image.Image{whole, whole.SubImage(bounds.Inset(1))} {
			out, err := pixel.FromGoImage(m)
			c.must(fmt.Sprint(ratio, " ", m.Bounds()), out.Pix, err)
		}
	}
}

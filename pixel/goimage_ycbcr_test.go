package pixel_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestFromGoImageDecodesYCbCrAsGoAndYUVDo(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		whole := image.NewYCbCr(image.Rect(-72, -8, 304, 8), ratio)
		for _, plane := range [][]byte{whole.Y, whole.Cb, whole.Cr} {
			_, _ = random.Read(plane)
		}
		for _, r := range []image.Rectangle{
			{}, image.Rect(0, 0, 1, 1), image.Rect(1, 1, 2, 4), image.Rect(0, 0, 130, 4), image.Rect(3, 1, 300, 4),
			image.Rect(2, 2, 69, 5), image.Rect(-70, -3, 71, 2), image.Rect(-9, -5, -2, -1),
		} {
			m := whole.SubImage(r).(*image.YCbCr)
			got, err := pixel.FromGoImage(m)
			require.NoError(t, err)
			require.Equal(t, r.Size(), got.Bounds().Size())
			for i, rgba := range slices.Collect(slices.Chunk(got.Pix, 4)) {
				want := color.RGBAModel.Convert(m.At(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx())).(color.RGBA)
				require.InDeltaSlice(t, []byte{want.R, want.G, want.B, 0xff}, rgba, 1, "pixel %d of %v in %v", i, r, ratio)
			}

			if r.Min.X >= 0 {
				frame, err := yuv.View(m)
				require.NoError(t, err)
				same, err := pixel.New(pixel.RGBAUnorm8, frame.Width, frame.Height)
				require.NoError(t, err)
				require.NoError(t, yuv.Decode(same, frame))
				require.Equal(t, string(same.Pix), string(got.Pix), "%v in %v", r, ratio)
			}
		}
	}
}

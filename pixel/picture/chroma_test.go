package picture

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

// bilinear is a plane's value at the centre of a pixel, where a sample covers across×down pixels.
func bilinear(m *image.YCbCr, plane []byte, x, y, across, down int) float64 {
	var sum float64
	for row := 0; row*down < m.Rect.Dy(); row++ {
		for column := 0; column*across < m.Rect.Dx(); column++ {
			sum += weight(x, column, across, m.Rect.Dx()) * weight(y, row, down, m.Rect.Dy()) * float64(plane[row*m.CStride+column])
		}
	}
	return sum
}

func weight(at, sample, factor, size int) float64 {
	position := (float64(at)+0.5)/float64(factor) - 0.5
	position = min(max(position, 0), float64((size-1)/factor))
	return max(0, 1-math.Abs(position-float64(sample)))
}

func TestChromaIsInterpolatedWithoutDrift(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for ratio, factors := range map[image.YCbCrSubsampleRatio]image.Point{
		image.YCbCrSubsampleRatio420: {2, 2}, image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio440: {1, 2},
	} {
		var drift, count float64
		for _, size := range []image.Point{{1, 1}, {2, 2}, {3, 9}, {16, 17}, {31, 24}} {
			// As from the decoder, the planes go on to the end of their blocks.
			blocks := image.NewYCbCr(image.Rect(0, 0, 32, 32), ratio)
			for _, plane := range [][]byte{blocks.Cb, blocks.Cr} {
				_, _ = random.Read(plane)
				for i := range plane {
					plane[i] = 96 + plane[i]/4 // so that no colour is clamped
				}
			}
			for i := range blocks.Y {
				blocks.Y[i] = byte(100 + i%50)
			}
			photo := blocks.SubImage(image.Rectangle{Max: size}).(*image.YCbCr)
			got, err := pixelsOf(photo)
			require.NoError(t, err)
			require.Equal(t, pixel.RGBAUnorm8, got.Format)
			for y := range size.Y {
				for x := range size.X {
					luma, rgba := float64(photo.YCbCrAt(x, y).Y), got.Pix[y*got.RowPitch+4*x:]
					red := luma + 1.402*(bilinear(photo, photo.Cr, x, y, factors.X, factors.Y)-128)
					blue := luma + 1.772*(bilinear(photo, photo.Cb, x, y, factors.X, factors.Y)-128)
					require.InDelta(t, red, rgba[0], 0.55+1.402/2, "%v of %v at (%d, %d)", ratio, size, x, y)
					require.InDelta(t, blue, rgba[2], 0.55+1.772/2, "%v of %v at (%d, %d)", ratio, size, x, y)
					drift, count = drift+float64(rgba[2])-blue, count+1
				}
			}
		}
		require.InDelta(t, 0, drift/count, 0.08, ratio)
	}
}

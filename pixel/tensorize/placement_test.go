package tensorize_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

func TestPlacement(t *testing.T) {
	const down = tensorize.CenterRoundedDown
	for _, c := range []struct {
		fit    tensorize.Fit
		anchor tensorize.Anchor
		resize int
		size   image.Point
		want   image.Rectangle
	}{
		{fit: tensorize.Stretch, size: image.Pt(192, 108), want: image.Rect(0, 0, 64, 64)},
		{fit: tensorize.Stretch, resize: 71, size: image.Pt(192, 108), want: image.Rect(-4, -4, 67, 67)},
		{fit: tensorize.Stretch, resize: 71, anchor: down, size: image.Pt(192, 108), want: image.Rect(-3, -3, 68, 68)},
		{fit: tensorize.Letterbox, size: image.Pt(192, 108), want: image.Rect(0, 14, 64, 50)},
		{fit: tensorize.Letterbox, anchor: tensorize.TopLeft, size: image.Pt(192, 108), want: image.Rect(0, 0, 64, 36)},
		{fit: tensorize.Letterbox, size: image.Pt(61, 64), want: image.Rect(1, 0, 62, 64)},
		{fit: tensorize.Letterbox, size: image.Pt(1000, 1), want: image.Rect(0, 31, 64, 32)},
		{fit: tensorize.CenterCrop, size: image.Pt(192, 108), want: image.Rect(-24, 0, 89, 64)},
		{fit: tensorize.CenterCrop, size: image.Pt(64, 67), want: image.Rect(0, -2, 64, 65)},
		{fit: tensorize.CenterCrop, anchor: down, size: image.Pt(64, 67), want: image.Rect(0, -1, 64, 66)},
		{fit: tensorize.CenterCrop, resize: 73, size: image.Pt(192, 108), want: image.Rect(-32, -4, 97, 69)},
	} {
		spec := tensorize.Spec{Width: 64, Height: 64, Fit: c.fit, Anchor: c.anchor, ResizeWidth: c.resize, ResizeHeight: c.resize}
		placed, err := tensorize.FromGoImage(tensorize.Wrap(make([]uint8, 3*64*64), spec), 0, image.NewGray(image.Rectangle{Max: c.size}))
		require.NoError(t, err)
		assert.Equal(t, c.want, placed.Rect)
		x, y := placed.ToPicture(float64(c.want.Max.X), float64(c.want.Min.Y))
		assert.Equal(t, [2]float64{float64(c.size.X), 0}, [2]float64{x, y})
		x, y = placed.ToTensor(0, float64(c.size.Y))
		assert.Equal(t, [2]float64{float64(c.want.Min.X), float64(c.want.Max.Y)}, [2]float64{x, y})
	}
}

func TestPlacementFindsAPixelInEveryOrientation(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 9, 6))
	picture.SetGray(3, 1, color.Gray{Y: 255})
	for _, spec := range []tensorize.Spec{
		{Width: 27, Height: 27, Fit: tensorize.Letterbox},
		{Width: 27, Height: 27, Fit: tensorize.Letterbox, Anchor: tensorize.TopLeft},
		{Width: 15, Height: 15, Fit: tensorize.CenterCrop, ResizeWidth: 18, ResizeHeight: 18},
	} {
		spec.Channels = tensorize.Gray
		for exif := 1; exif <= 8; exif++ {
			data := make([]uint8, spec.Width*spec.Height)
			placed, err := tensorize.FromGoImage(tensorize.Wrap(data, spec), 0, picture, pixel.Upright(exif))
			require.NoError(t, err)
			// Three times as large, only the middle of the pixel is fully white.
			white := slices.Index(data, 255)
			want := [2]float64{float64(white%spec.Width) + 0.5, float64(white/spec.Width) + 0.5}
			x, y := placed.ToPicture(want[0], want[1])
			assert.Equal(t, [2]float64{3.5, 1.5}, [2]float64{x, y}, "%+v", placed)
			x, y = placed.ToTensor(3.5, 1.5)
			assert.Equal(t, want, [2]float64{x, y}, "%+v", placed)
		}
	}
}

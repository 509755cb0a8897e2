package tensorize_test

import (
	"bytes"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

func TestResizingKeepsInfinity(t *testing.T) {
	inf := float32(math.Inf(1))
	pix, err := codec.Append(nil, []float32{1, inf, 1}, codec.F32)
	require.NoError(t, err)
	got := make([]float32, 9)
	dst := tensorize.Wrap(got, tensorize.Spec{Width: 9, Height: 1, Channels: tensorize.Gray, Fit: tensorize.Stretch})
	_, err = tensorize.FromImage(dst, 0, pixel.Image{Pix: pix, Format: pixel.LuminanceFloat32, Width: 3, Height: 1})
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 1, inf, inf, inf, inf, inf, 1, 1}, got)
}

func TestShrinkingAFlatPictureKeepsItsValue(t *testing.T) {
	longest := 1 << 26
	if testing.Short() {
		longest = 1 << 18
	}
	pix := bytes.Repeat([]byte{200}, longest)
	sizes := []image.Point{{500, 500}, {longest, 1}, {1, longest}}
	for side := 300; side < longest/16; side = side*3 + 1 {
		sizes = append(sizes, image.Pt(side, 1), image.Pt(3, side))
	}
	for _, size := range sizes {
		got := make([]float32, 1)
		dst := tensorize.Wrap(got, tensorize.Spec{
			Width: 1, Height: 1, Channels: tensorize.Gray, Range: tensorize.ZeroTo255, Fit: tensorize.Stretch, Antialias: true,
		})
		_, err := tensorize.FromImage(dst, 0, pixel.Image{Pix: pix, Format: pixel.LuminanceUnorm8, Width: size.X, Height: size.Y})
		require.NoError(t, err)
		assert.InDelta(t, 200, got[0], 0.004, size)
	}
}

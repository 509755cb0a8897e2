package tensorize_test

import (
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

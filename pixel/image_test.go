package pixel_test

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

func counting(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i)
	}
	return b
}

func TestValidate(t *testing.T) {
	pix := make([]byte, 100)
	const f = pixel.RGBUnorm8
	for _, m := range []pixel.Image{
		{Format: f}, {Format: f, Width: 5}, {Format: f, Height: 5, RowPitch: 9},
		{Pix: pix[:7], Format: f, Width: 1, Height: 2, RowPitch: 4},
		{Pix: pix[:14], Format: f, Width: 1, Height: 2, Depth: 2, RowPitch: 4, SlicePitch: 7},
		{Pix: pix, Format: f, Width: 1, Height: 1, RowPitch: math.MaxInt},
	} {
		assert.NoError(t, m.Validate())
	}
	for _, c := range []struct {
		m    pixel.Image
		want string
	}{
		{pixel.Image{Pix: pix, Width: 1, Height: 1}, "no pixel format"},
		{pixel.Image{Pix: pix, Format: f, Width: -1, Height: 1}, "negative"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: 1, Depth: -1}, "negative"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: 2, RowPitch: -3}, "flip"},
		{pixel.Image{Pix: pix, Format: f, Width: 4, Height: 2, RowPitch: 4}, "pitches count bytes"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: 2, Depth: 2, SlicePitch: 5}, "slice pitch 5"},
		{pixel.Image{Pix: pix[:6], Format: f, Width: 1, Height: 2, RowPitch: 4}, "need 7 bytes"},
		{pixel.Image{Pix: pix, Format: f, Width: math.MaxInt/3 + 1, Height: 1}, "too large"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: math.MaxInt/2 + 2, RowPitch: 4}, "too large"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: 2, RowPitch: math.MaxInt - 1}, "too large"},
		{pixel.Image{Pix: pix, Format: f, Width: 1, Height: 1, Depth: math.MaxInt, SlicePitch: 4}, "too large"},
	} {
		assert.ErrorContains(t, c.m.Validate(), c.want)
		assert.Equal(t, c.m, c.m.Sub(image.Rect(0, 0, 1, 1)))
		assert.Equal(t, c.m, c.m.Slice(0))
	}
}

func TestNew(t *testing.T) {
	m, err := pixel.New(pixel.RGBFloat16, 3, 2)
	require.NoError(t, err)
	assert.Equal(t, pixel.Image{Pix: make([]byte, 36), Format: pixel.RGBFloat16, Width: 3, Height: 2, RowPitch: 18}, m)
	for _, size := range []int{-1, 1 << 20, math.MaxInt} {
		_, err = pixel.New(pixel.RGBAUnorm8, size, size)
		assert.Error(t, err)
	}
}

func TestSubAndSlice(t *testing.T) {
	m := pixel.Image{Pix: counting(48), Format: pixel.RGUnorm8, Width: 4, Height: 3, Depth: 2}
	sub := m.Sub(image.Rect(1, 1, 3, 99))
	assert.Equal(t, pixel.Image{Pix: m.Pix[10:46], Format: m.Format, Width: 2, Height: 2, Depth: 2, RowPitch: 8, SlicePitch: 24}, sub)
	assert.Equal(t, pixel.Image{Pix: m.Pix[34:46], Format: m.Format, Width: 2, Height: 2, RowPitch: 8}, sub.Slice(1))
	assert.Equal(t, []byte{44, 45}, sub.Slice(1).Sub(image.Rect(1, 1, 2, 2)).Pix)
	empty := m.Sub(image.Rect(9, 9, 10, 10))
	assert.True(t, empty.Bounds().Empty())
	assert.NoError(t, empty.Validate())
	for _, missing := range []pixel.Image{m.Slice(2), m.Slice(-1), m.Slice(2).Sub(m.Bounds()), m.Slice(2).Slice(0)} {
		assert.ErrorContains(t, pixel.Convert(missing, missing), "Slice")
		_, err := missing.GoImage()
		assert.ErrorContains(t, err, "Slice")
	}
}

func TestMessagesCountOneInTheSingular(t *testing.T) {
	assert.ErrorContains(t, pixel.Image{Format: pixel.RUnorm8, Width: 1, Height: 1}.Validate(), "of 1 byte at row pitch 1 need 1 byte,")
	assert.ErrorContains(t, pixel.Image{Format: pixel.RGUnorm8, Width: 1, Height: 1, RowPitch: 1}.Validate(), "2 bytes of 1 pixel:")
}

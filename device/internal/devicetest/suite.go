package devicetest

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
)

// Suite checks d on buffers of about size bytes, which it must cut into many
// pieces. size is a multiple of 4096. It uses few conversions, because a GPU
// compiles each.
func Suite(t *testing.T, d device.Device, size int) {
	t.Run("elements", func(t *testing.T) { elements(t, d, size) })
	t.Run("strict", func(t *testing.T) { strict(t, d, size/4) })
	t.Run("images", func(t *testing.T) { images(t, d, size/4) })
	t.Run("turned images", func(t *testing.T) { turnedImages(t, d, size/4) })
	t.Run("bad input", func(t *testing.T) { badInput(t, d, size) })
	t.Run("context", func(t *testing.T) { cancellation(t, d, size) })
}

func elements(t *testing.T, d device.Device, size int) {
	for _, c := range []*codec.Converter{Converter(t, codec.BF16, codec.F16), Converter(t, codec.E2M1, codec.BF16), Converter(t, codec.BF16, codec.E4M3FNUZ)} {
		for _, size := range []int{0, 2, 14, size + 6} {
			CompareElements(t, d, c, Bytes(size))
		}
	}
}

func strict(t *testing.T, d device.Device, n int) {
	c := Converter(t, codec.I32, codec.F32, codec.Strict)
	src := make([]byte, 4*n)
	set := func(i int, x float64) { binary.LittleEndian.PutUint32(src[4*i:], math.Float32bits(float32(x))) }
	for i := range n {
		set(i, float64(i))
	}
	assert.Equal(t, n, CompareElements(t, d, c, src))
	// Each rejected element lies before those of the rounds before, which stay.
	for _, i := range []int{n - 1, n/2 + 2, n/2 + 1, n / 2, 5, 0} {
		set(i, 1e10*float64(i+1))
		assert.Equal(t, i, CompareElements(t, d, c, src))
	}
}

func images(t *testing.T, d device.Device, pixels int) {
	shapes := []Shape{
		{0, 3, 1, 0, 0}, {3, 3, 1, 1, 0}, {64, pixels / 64, 1, 0, 0}, {61, pixels/61 | 1, 1, 3, 0},
		{pixels / 2, 3, 1, 5, 0}, {33, pixels / 66, 3, 0, 7}, {32, pixels / 64, 3, 4, 0},
	}
	if testing.Short() {
		shapes = shapes[4:6]
	}
	for _, flip := range []pixel.Option{0, pixel.FlipY} {
		for _, to := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBFloat16} {
			for _, s := range shapes {
				t.Run(fmt.Sprint(to, flip, s), func(t *testing.T) { CompareImages(t, d, PixelConverter(t, to, pixel.RGBAUnorm8, flip), s) })
			}
		}
	}
}

// turnedImages goes through the shapes, the orientations and the formats together.
func turnedImages(t *testing.T, d device.Device, pixels int) {
	shapes := []Shape{{pixels / 301, 301, 1, 3, 0}, {pixels / 2, 3, 1, 5, 0}, {33, pixels / 66, 3, 0, 7}, {3, 2, 1, 0, 0}}
	formats := []pixel.Format{pixel.RGBAUnorm8, pixel.BGRAUnorm8, pixel.RGBFloat16}
	for i := range 14 / frametest.Thin(2) {
		turn, to, from, s := pixel.Upright(2+i%7), formats[i%3], pixel.RGBAUnorm8, shapes[i%4]
		if i%5 == 4 {
			from = pixel.RGBUnorm8
		}
		t.Run(fmt.Sprint(from, to, turn, s), func(t *testing.T) { CompareTurnedImages(t, d, PixelConverter(t, to, from, turn), turn, s) })
	}
}

func badInput(t *testing.T, d device.Device, size int) {
	ctx, c := t.Context(), Converter(t, codec.BF16, codec.F16)
	memory := Bytes(2*size + 2)
	before, a, b := slices.Clone(memory), memory[:size], memory[size:]
	refuses := func(message string, c *codec.Converter, dst, src []byte) {
		n, err := d.Convert(ctx, c, dst, src)
		assert.ErrorContains(t, err, message)
		assert.Zero(t, n)
	}
	refuses("the destination has", c, a, b)
	refuses("whole number", c, b, a[1:])
	refuses("overlaps", c, memory[2:], a)
	refuses("overlaps", Converter(t, codec.F32, codec.F16), memory, a)
	refuses("NewConverter", nil, b, a)
	refuses("NewConverter", new(codec.Converter), b, a)

	swap := PixelConverter(t, pixel.BGRAUnorm8, pixel.RGBAUnorm8)
	dst := pixel.Image{Pix: a, Format: swap.To(), Width: 16, Height: size / 64}
	src := pixel.Image{Pix: b, Format: swap.From(), Width: 16, Height: size / 64}
	for message, spoil := range map[string]func(*pixel.Image){
		"overlaps":         func(m *pixel.Image) { m.Pix = memory[4:] },
		"the buffer has":   func(m *pixel.Image) { m.Pix = b[:size-1] },
		"use Sub to crop":  func(m *pixel.Image) { m.Height-- },
		"pitch":            func(m *pixel.Image) { m.RowPitch = 63 },
		"converter is for": func(m *pixel.Image) { m.Format = pixel.ARGBUnorm8 },
	} {
		bad := src
		spoil(&bad)
		assert.ErrorContains(t, d.ConvertImage(ctx, swap, dst, bad), message)
	}
	assert.ErrorContains(t, d.ConvertImage(ctx, nil, dst, src), "NewConverter")
	RequireSame(t, before, memory)
}

// endsAfter is a context that ends once it has been asked a number of times.
type endsAfter struct {
	context.Context
	looks atomic.Int32
}

func (c *endsAfter) Err() error {
	if c.looks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func cancellation(t *testing.T, d device.Device, size int) {
	c, src := Converter(t, codec.BF16, codec.F16), Bytes(size)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	got := slices.Clone(src)
	n, err := d.Convert(ended, c, got, got)
	require.ErrorIs(t, err, context.Canceled)
	require.Zero(t, n)
	m := Shape{Width: 16, Height: size / 64, Depth: 1}.Image(pixel.RGBAUnorm8, Blank)
	flip := PixelConverter(t, m.Format, m.Format, pixel.FlipY)
	require.ErrorIs(t, d.ConvertImage(ended, flip, m, m), context.Canceled)

	// Stopped midway, a call in place can be taken up again from its count.
	midway := &endsAfter{Context: t.Context()}
	midway.looks.Store(3)
	n, err = d.Convert(midway, c, got, got)
	require.ErrorIs(t, err, context.Canceled)
	require.Positive(t, n)
	_, err = c.Convert(src[:2*n], src[:2*n])
	require.NoError(t, err)
	RequireSame(t, src, got)
}

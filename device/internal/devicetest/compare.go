// Package devicetest holds the checks that every device must pass.
package devicetest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
	"github.com/bufcast/bufcast/pixel"
)

// Bytes returns seeded bytes in which every kind of value is common. From
// 256 KiB on, they end in every 16-bit code.
func Bytes(size int) []byte {
	b := make([]byte, size)
	const period = 1<<20 + 48 // filling is slow; no piece has this size
	kerneltest.Fill(b[:min(size, period)], rand.New(rand.NewPCG(uint64(size), 1)))
	for at := period; at < size; at += period {
		copy(b[at:], b[:period])
	}
	if size >= 1<<18 {
		codes := b[size&^1-1<<17:]
		for i := range 1 << 16 {
			codes[2*i], codes[2*i+1] = byte(i), byte(i>>8)
		}
	}
	return b
}

// Blank returns bytes in which a stray write shows.
func Blank(size int) []byte { return bytes.Repeat([]byte{0xee}, size) }

// RequireSame shows the first difference and not megabytes of them.
func RequireSame(tb testing.TB, want, got []byte) {
	tb.Helper()
	if bytes.Equal(want, got) {
		return
	}
	require.Len(tb, got, len(want))
	for i := range want {
		if from, to := i&^15, min(i&^15+16, len(want)); want[i] != got[i] {
			tb.Fatalf("byte %d differs; from byte %d: % x, want % x", i, from, got[from:to], want[from:to])
		}
	}
}

// Converter makes a converter that must exist.
func Converter(tb testing.TB, to, from codec.Format, opts ...codec.Option) *codec.Converter {
	tb.Helper()
	c, err := codec.NewConverter(to, from, opts...)
	require.NoError(tb, err)
	return c
}

// PixelConverter makes a converter that must exist.
func PixelConverter(tb testing.TB, to, from pixel.Format, opts ...pixel.Option) *pixel.Converter {
	tb.Helper()
	c, err := pixel.NewConverter(to, from, opts...)
	require.NoError(tb, err)
	return c
}

// CompareElements requires of d what c gives alone, apart and, where the sizes
// allow it, in place. It returns the count.
func CompareElements(tb testing.TB, d device.Device, c *codec.Converter, src []byte) int {
	tb.Helper()
	n := len(src) * 8 / c.From().Bits()
	compare := func(want, got, wantSrc, gotSrc []byte) int {
		wantCount, wantErr := c.Convert(want, wantSrc)
		count, err := d.Convert(tb.Context(), c, got, gotSrc)
		require.Equal(tb, wantCount, count, "%v: %v", c, err)
		if wantErr == nil {
			require.NoError(tb, err)
		} else {
			_, isRange := errors.AsType[*codec.RangeError](err)
			require.True(tb, isRange, err)
			require.EqualError(tb, err, wantErr.Error()) // as text, because NaN equals nothing
		}
		return count
	}
	size := (n*c.To().Bits()+7)/8 + 16
	want, got := Blank(size), Blank(size)
	count := compare(want[1:], got[1:], src, src)
	if count < n {
		size = 1 + (count*c.To().Bits()+7)/8
	}
	RequireSame(tb, want[:size], got[:size])
	if c.To().Bits() == c.From().Bits() {
		want, got = slices.Clone(src), slices.Clone(src)
		compare(want, got, want, got)
		RequireSame(tb, want, got)
	}
	return count
}

// Shape is the size of two images, and the bytes after each row and slice.
type Shape struct{ Width, Height, Depth, RowPadding, SlicePadding int }

// Image returns an image whose last row has no padding.
func (s Shape) Image(f pixel.Format, fill func(size int) []byte) pixel.Image {
	m := pixel.Image{Format: f, Width: s.Width, Height: s.Height, Depth: s.Depth, RowPitch: s.Width*f.Size() + s.RowPadding}
	m.SlicePitch = s.Height*m.RowPitch + s.SlicePadding
	m.Pix = fill(max(s.Depth*m.SlicePitch-s.SlicePadding-s.RowPadding, 0))
	return m
}

// CompareImages is [CompareElements] for pixels. Padding must not change.
func CompareImages(tb testing.TB, d device.Device, c *pixel.Converter, s Shape) {
	tb.Helper()
	CompareTurnedImages(tb, d, c, 0, s)
}

// CompareTurnedImages is [CompareImages] for a converter that has the given
// orientation. The shape is the destination's.
func CompareTurnedImages(tb testing.TB, d device.Device, c *pixel.Converter, turn pixel.Option, s Shape) {
	tb.Helper()
	from := s
	from.Width, from.Height = turn.Size(s.Width, s.Height)
	src, want, got := from.Image(c.From(), Bytes), s.Image(c.To(), Blank), s.Image(c.To(), Blank)
	require.NoError(tb, c.Convert(want, src))
	require.NoError(tb, d.ConvertImage(tb.Context(), c, got, src))
	RequireSame(tb, want.Pix, got.Pix)
	if c.To().Size() == c.From().Size() && turn&pixel.Transpose == 0 {
		want.Pix, got.Pix = slices.Clone(src.Pix), src.Pix
		require.NoError(tb, d.ConvertImage(tb.Context(), c, got, src))
		src.Pix = want.Pix
		require.NoError(tb, c.Convert(want, src))
		RequireSame(tb, want.Pix, got.Pix)
	}
}

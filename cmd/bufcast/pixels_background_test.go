package main

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPixelsLaysPicturesOverABackground(t *testing.T) {
	const half, none = "\x00\x38", "\x00\x00"
	for _, c := range []struct{ flags, in, want string }{
		{"--from rgba --to rgba --background ff8000", "abc\xff" + "abc\x00", "abc\xff" + "\xff\x80\x00\xff"},
		{"--from bgra_premultiplied --to rgb --background #FFFFFF", "\x00\x10\x80\x80" + "abc\xff", "\xff\x8f\x7f" + "cba"},
		{"--from a_unorm8 --to rgb --background ff0033", "\x00\xcc", "\xff\x00\x33" + "\x33\x00\x0a"},
		{"--from rgba --to rgb --background 646464 --resize 1x1 --filter box", "\xff\xff\xff\x00" + "\x00\x00\x00\xff", "222"},
		{"--from rgba --to i444 --background ffffff" + bt601, "abc\x00" + "\x00\x00\x00\xff", "\xeb\x10\x80\x80\x80\x80"},
		{"--from rgba_unorm16be --to r_unorm16 --background 000000", "abcdef\xff\xff" + "abcdef\x00\x00", "ba\x00\x00"},
		// Where the curve is applied, the background still comes out as it was given.
		{"--from rgba_float16 --to srgb_unorm8 --background 204060", strings.Repeat(none, 4) + half + half + half + "\x00\x3c", "\x20\x40\x60\xbc\xbc\xbc"},
		{"--from rgba --to srgb_unorm8 --srgb apply --background 204060", "abc\x00" + "\xff\xff\xff\xff", "\x20\x40\x60\xff\xff\xff"},
		{"--from srgba_unorm8 --to r_unorm8 --srgb apply --background bc0000", "abc\x00" + "\xffbc\xff", "\x80\xff"},
	} {
		assert.Equal(t, result{out: c.want}, runPixels(t, c.in, "--size 2x1 "+c.flags), c.flags)
	}

	r := image.Rect(0, 0, 1, 1)
	transparent := encodePNG(t, image.NewPaletted(r, color.Palette{color.NRGBA{200, 100, 50, 0}}))
	want := encodePNG(t, &image.RGBA{Pix: []byte("abc\xff"), Stride: 4, Rect: r})
	assert.Equal(t, result{out: want}, runPixels(t, transparent, "--to png --background 616263"))
	assert.Equal(t, "abcddd", runPixels(t, transparent+encodeJPEG(t, flatGray('d', 1, 1)), "--to rgb --background 616263").out)
}

func TestABackgroundMixesEveryAlphaExactly(t *testing.T) {
	var in, want []byte
	for alpha := range 256 {
		for code := range 256 {
			in = append(in, byte(code), byte(code), byte(code), byte(alpha))
			for _, under := range []int{0, 0x7b, 0xff} {
				want = append(want, byte((code*alpha+under*(255-alpha)+127)/255))
			}
		}
	}
	require.Equal(t, result{out: string(want)}, runPixels(t, string(in), "--from rgba --to rgb --size 256x128 --background 007bff"))
}

func TestPixelsRefusesABackgroundThatCannotShow(t *testing.T) {
	for flags, in := range map[string]string{
		"--from bgrx --size 1x1":         "abcd",
		"--from nv12 --size 1x1" + bt601: "abc",
		"--from png":                     encodePNG(t, &image.RGBA{Pix: []byte("abc\xff"), Stride: 4, Rect: image.Rect(0, 0, 1, 1)}),
		"--from jpeg":                    encodeJPEG(t, image.NewRGBA(image.Rect(0, 0, 1, 1))),
	} {
		r := runPixels(t, in, "--to rgb --background ffffff "+flags)
		assert.Equal(t, exitUsage, r.status, flags)
		assert.Contains(t, r.messages, "has no alpha", flags)
	}
	assert.Contains(t, runPixels(t, "", "--from rgba --to rgb --size 1x1 --background white").messages, "not a colour")
	assert.Contains(t, runPixels(t, "", "--from rgba_uint8 --to rgba_uint16 --size 1x1 --background ffffff").messages, "holds integers")
}

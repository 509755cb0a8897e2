package main

import (
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const bt601 = " --matrix bt601 --range limited"

func TestPixelsConvertsYUV(t *testing.T) {
	red := strings.Repeat("\x51", 9) + "\x5a\x5a\x5a\x5a\xf0\xf0\xf0\xf0"
	for _, c := range []struct{ flags, in, want string }{
		{"--from rgb --to i420 --size 3x3" + bt601, strings.Repeat("\xff\x00\x00", 18), red + red},
		{"--from nv12 --to rgb --size 1x1" + bt601, "\x51\x5a\xf0", "\xfe\x00\x00"},
		{"--from drm:NV21 --to rgb --size 1x1" + bt601, "\x51\x5a\xf0", "\x0f\x3f\xff"},
		{"--from gray --to yuyv --size 1x2 --flip --matrix bt709 --range full", "ab", "b\x80b\x80a\x80a\x80"},
		{"--from ffmpeg:yuv420p --to nv12 --size 2x2 --in-pitch 4 --out-pitch 3", "ab..cd..u.v.ef..gh..w.x", "ab\x00cd\x00uv\x00ef\x00gh\x00wx\x00"},
		{"--from nv12 --to p010 --size 1x1", "abc", "\x00a\x00b\x00c"},
		{"--from nv12 --to i444 --size 1x3 --flip", "abcuvwx123uvwx", "cbawuuxvv321wuuxvv"},
		{"--from uyvy --to yuyv --size 2x2 --flip --in-pitch 5", "uavb.wcxd", "cwdxaubv"},
	} {
		assert.Equal(t, result{out: c.want}, runPixels(t, c.in, c.flags), c.flags)
	}
}

func TestPixelsTakesYUVToAndFromPNG(t *testing.T) {
	picture, err := png.Decode(strings.NewReader(runPixels(t, "\x51\x5a\xf0", "--from nv12 --to png --size 1x1"+bt601).out))
	require.NoError(t, err)
	assert.Equal(t, color.NRGBA{254, 0, 0, 255}, color.NRGBAModel.Convert(picture.At(0, 0)))

	black := encodePNG(t, image.NewGray(image.Rect(0, 0, 2, 1)))
	assert.Equal(t, "\x10\x10\x80\x80", runPixels(t, black, "--to nv12"+bt601).out)
}

func TestPixelsRefusesYUVClearly(t *testing.T) {
	for flags, want := range map[string]string{
		"--from nv12 --to rgb --size 2x2":                  "--matrix and --range",
		"--from rgb --to nv12 --size 2x2 --matrix bt709":   "--matrix and --range",
		"--from nv12 --to rgb --size 2x2 --matrix bt470":   "bt709",
		"--from yuv420p --to nv12 --size 2x2":              "write i420, or ffmpeg:yuv420p",
		"--from rgb --to bgr --size 2x2" + bt601:           "are for YUV",
		"--from nv12 --to rgba_uint8 --size 2x2" + bt601:   "relabel",
		"--from nv12 --to i420 --size 2x2":                 "ends after 5 of its 6 bytes",
		"--from nv12 --to i420 --size 4x2 --in-pitch 3":    "--in-pitch",
		"--from nv12 --to i420 --size 30000x300000":        "--size",
		"--from rgb --to nv12 --size 2x2 -o x.png" + bt601: "does not hold YUV",
	} {
		got := runPixels(t, "12345", flags)
		assert.NotZero(t, got.status, flags)
		assert.Contains(t, got.messages, want, flags)
		assert.Empty(t, got.out, flags)
	}
}

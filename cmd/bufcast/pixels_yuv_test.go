package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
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
		{"--from ffmpeg:yuv420p10le --to p010 --size 1x1", "\x01\x01\x00\x02\x04\x02", "\x40\x40\x00\x80\x00\x81"},
		{"--from ffmpeg:yuvj420p --to gray --size 1x1 --matrix bt601", "a\x80\x80", "a"},
		{"--from gray --to ffmpeg:yuvj444p --size 1x1 --matrix bt601", "a", "a\x80\x80"},
		{"--from ffmpeg:yuvj420p --to i444p10 --size 1x1", "\xff\x80\x80", "\xff\x03\x00\x02\x00\x02"},
		{"--from nv12 --to ffmpeg:yuvj420p --size 1x1 --range full", "abc", "abc"},
		{"--from gray10 --to gray --size 1x1 --range limited", "\xac\x03", "\xff"},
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
		"--from nv12 --to rgb --size 2x2":                    "--matrix and --range",
		"--from rgb --to nv12 --size 2x2 --matrix bt709":     "--range is missing",
		"--from nv12 --to rgb --size 2x2 --matrix bt470":     "bt709",
		"--from yuv420p --to nv12 --size 2x2":                "ffmpeg:yuv420p",
		"--from yuv420p10 --to nv12 --size 2x2":              "ffmpeg:yuv420p10le",
		"--from ffmpeg:yuvj420p --to rgb --size 2x2" + bt601: "--range limited contradicts",
		"--from nv12 --to ffmpeg:yuvj420p --size 2x2":        "the input's is not stated",
		"--from rgb --to bgr --size 2x2" + bt601:             "are for YUV",
		"--from nv12 --to rgba_uint8 --size 2x2" + bt601:     "relabel",
		"--from nv12 --to i420 --size 2x2":                   "ends after 5 of its 6 bytes",
		"--from nv12 --to i420 --size 4x2 --in-pitch 3":      "--in-pitch",
		"--from nv12 --to i420 --size 30000x300000":          "--size",
		"--from rgb --to nv12 --size 2x2 -o x.png" + bt601:   "does not hold YUV",
	} {
		got := runPixels(t, "12345", flags)
		assert.NotZero(t, got.status, flags)
		assert.Contains(t, got.messages, want, flags)
		assert.Empty(t, got.out, flags)
	}
}

func TestPixelsRefusesSamplesOfAnotherDepth(t *testing.T) {
	frame := func(luma, chroma string) string { return strings.Repeat(luma, 64) + strings.Repeat(chroma, 32) }
	black10, gray10 := frame("\x40\x00", "\x00\x02"), frame("\xf5\x01", "\x00\x02")
	for _, c := range []struct{ from, in, want string }{
		{"p010", gray10, "low bits"},
		{"p010", black10, "low bits"},
		{"p010", frame("\xd4\x07", "\x00\x08"), "low bits"}, // 12 of them
		{"p010", frame("\x7d\x40", "\x80\x00"), "big-endian"},
		{"i420", gray10, "10-bit words"},
		{"nv12", black10, "10-bit words"},
		{"nv12", frame("\x00\x10", "\x00\x80"), "10-bit words"}, // p010
		{"i420", strings.Repeat("\x40\x7d\x00\x7e", 48), "10-bit words"},
		{"i420p10", frame("\x40\x7d", "\x00\x80"), "do not fit the low 10 bits"},
		{"i420p10", frame("\x01\xf5", "\x02\x00"), "do not fit the low 10 bits"},
		{"gray12", frame("\x7d\x7d", "\x7d\x7d") + strings.Repeat("\x7d", 64), "do not fit the low 12 bits"},
		{"i420p12", gray10, "fewer than i420p12 reads"},
		{"p016", gray10, "low bits"},
	} {
		for _, to := range []string{"--to i444", "--to rgb" + bt601} {
			r := runPixels(t, c.in, "--size 8x8 --from "+c.from+" "+to)
			assert.Contains(t, r.messages, c.want, c.from)
			assert.Empty(t, r.out, c.from)
		}
	}
	padded := strings.Repeat("\xf5\x01\xf5\x01\xff\xff", 3)
	assert.Contains(t, runPixels(t, padded, "--size 2x2 --in-pitch 6 --from p010 --to nv12").messages, "low bits")

	for _, c := range [][2]string{
		{"p010", frame("\x00\x00", "\x00\x80")}, {"p010", frame("\x00\x00", "\x00\x00")}, {"p010", frame("\x55\x7d", "\x21\x80")},
		{"i420p10", black10}, {"i420p10", frame("\xff\x03", "\x00\x01")}, {"gray16", strings.Repeat("\x01\x00", 64)}, {"gray8", strings.Repeat("\x10\x02", 32)},
		{"i420", frame("\x00", "\x80")}, {"nv12", frame("\x00", "\x00")}, {"nv12", frame("\x80", "\x80")}, {"uyvy", strings.Repeat("\x80\x00", 64)},
	} {
		r := runPixels(t, c[1], "--size 8x8 --to i444 --from "+c[0])
		assert.Zero(t, r.status, r.messages)
	}
}

func TestPixelsNamesTheCodedHeight(t *testing.T) {
	const flags, want = "--from nv12 --size 4x24 --to png" + bt601, "fits frames of 32 rows, to which decoders pad 24: if so, give --size 4x32 --crop 4x24+0+0"
	surface := strings.Repeat("\x80", 4*32*3/2)
	assert.Contains(t, runPixels(t, surface, flags).messages, want)
	assert.Contains(t, runPixels(t, surface+surface, "--from nv12 --size 4x24 --to i420").messages, want)

	name := filepath.Join(t.TempDir(), "in")
	require.NoError(t, os.WriteFile(name, []byte(surface), 0o600))
	r := bufcast(t, "", "pixels", name, "--from=nv12", "--size=4x24", "--to=i420")
	assert.Contains(t, r.messages, want)
	assert.Empty(t, r.out)
}

func TestPixelsTakesTheNamesThatFFprobePrints(t *testing.T) {
	const frame, flags = "abcd" + "P\xa0", "--from nv12 --size 2x2 --to rgb "
	for theirs, ours := range map[string]string{
		"--matrix smpte170m --range tv": "--matrix bt601 --range limited",
		"--matrix bt470bg --range pc":   "--matrix bt601 --range full",
		"--matrix bt2020nc --range tv":  "--matrix bt2020 --range limited",
	} {
		want := runPixels(t, frame, flags+ours)
		assert.Len(t, want.out, 12, want.messages)
		assert.Equal(t, want, runPixels(t, frame, flags+theirs))
	}
	// H.273 calls BT.709 1, which is the library's number for BT.601.
	assert.Contains(t, runPixels(t, frame, flags+"--matrix 1 --range tv").messages, "choose from bt601, bt709, bt2020")
}

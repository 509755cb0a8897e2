package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runPixels(t *testing.T, stdin, flags string) result {
	t.Helper()
	return bufcast(t, stdin, strings.Fields("pixels "+flags)...)
}

func encodePNG(t *testing.T, m image.Image) string {
	var file strings.Builder
	require.NoError(t, png.Encode(&file, m))
	return file.String()
}

func TestPixelsConvertsFrames(t *testing.T) {
	for _, c := range []struct{ flags, in, want string }{
		{"--from bgra --to rgba --size 1x2 --in-pitch 8", "1234....5678", "32147658"},
		{"--from rgb --to bgr --size 1x2 --in-pitch 4 --out-pitch 5", "123.456.abc.def", "321\x00\x00654\x00\x00cba\x00\x00fed\x00\x00"},
		{"--from gray --to gray --size 2x2 --flip", "abcdefgh", "cdabghef"},
		{"--from drm:XR24 --to ffmpeg:rgba --size 1X1", "123\x00", "321\xff"},
		{"--from srgb_unorm8 --to r_unorm8 --size 1x1 --srgb apply", "\xbc00", "\x80"},
		{"--from srgb_unorm8 --to r_unorm8 --size 1x1 --srgb keep", "\xbc00", "\xbc"},
		{"--from rgb --to bgr --size 9x9", "", ""},
		{"--from rgb --to bgr --size 1x1", strings.Repeat("123", 50000), strings.Repeat("321", 50000)},
	} {
		assert.Equal(t, result{out: c.want}, runPixels(t, c.in, c.flags), c.flags)
	}
}

func TestPixelsRefusesClearly(t *testing.T) {
	picture := encodePNG(t, image.NewGray(image.Rect(0, 0, 3, 2)))
	huge := []byte(picture)
	copy(huge[16:], "\x00\x00\xc0\x00\x00\x00\xc0\x00")
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for _, c := range []struct{ flags, in, want string }{
		{"--from rgb --size 1x1", "", "--to is missing"},
		{"--from rgb --to bgr", "", "--size is missing"},
		{"--from rgb --to bgr --size 0x1", "", "not a size"},
		{"--from rgb24 --to bgr --size 1x1", "", "ffmpeg:rgb24"},
		{"--from rgb --to bgr --size 1x1 -o out.bmp", "", "cannot write .bmp"},
		{"in.mkv --from i420 --to nv12 --size 2x2", "", "cannot read .mkv"},
		{"--from rgb --to jpeg --size 1x1", "", "write a PNG"},
		{"--from rgb --to bgr --size 1x1 --srgb maybe", "", "--srgb"},
		{"--from rgb --to bgr --size 1x1 photo.png", "", "leave --from out"},
		{"--from rgb --to bgr --size 4x1 --in-pitch 4", "", "pitches count bytes"},
		{"--from rgb --to bgr --size 4x2 --out-pitch=-12", "", "--flip"},
		{"--from rgb --to bgr --size 1x20 --out-pitch 2000000000", "", "--out-pitch"},
		{"--from rgb --to bgr --size 999999x999999", "", "--size"},
		{"--from rgb --to bgr --size 9000x9000", "123", "standard input: frame 1 ends after 3 of its 243000000 bytes"},
		{"--from srgb_unorm8 --to bgr --size 1x1", "123", "--srgb keep"},
		{"--from r_uint8 --to gray --size 1x1", "1", "relabel"},
		{"--from r_uint8 --to png --size 1x1", "1", "relabel"},
		{"--from rgb --to png --size 1x1", "123456", "more than one frame"},
		{"--from rgb --to png --size 1x1", "", "empty"},
		{"--from rgb --to png --size 1x1 --out-pitch 4", "123", "--out-pitch"},
		{"--to rgb", "raw bytes, not a picture", "give --from and --size"},
		{"--to rgb --in-pitch 9", picture, "--in-pitch"},
		{"--to rgb --size 2x3", picture, "is 3x2"},
		{"--to rgb", picture[:len(picture)-20], "cannot read the png"},
		{"--to rgb", string(huge), "picture|header"},
	} {
		r := runPixels(t, c.in, c.flags)
		assert.NotZero(t, r.status, c.flags)
		assert.Regexp(t, c.want, r.messages, c.flags)
		assert.Empty(t, r.out, c.flags)
	}
}

func TestPixelsLeavesNoFileAfterAShortFrame(t *testing.T) {
	dir := t.TempDir()
	r := bufcast(t, "1234", "pixels", "--from=rgb", "--to=bgr", "--size=1x1", "-o", filepath.Join(dir, "out.raw"))
	assert.Contains(t, r.messages, "frame 2 ends after 1 of its 3 bytes")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestPixelsAnswersEachFrameOfALivePipe(t *testing.T) {
	answersLive(t, "pixels --from rgb --to bgr --size 1x1", "123", "321", "456", "654", "789", "987")
}

func TestPixelsWritesPNG(t *testing.T) {
	for _, c := range []struct {
		flags, in string
		want      color.Color
	}{
		{"--from bgrx", "\x01\x02\x03\x00", color.RGBA{3, 2, 1, 255}},
		{"--from sbgra_unorm8", "\x01\x02\x03\x04", color.NRGBA{3, 2, 1, 4}},
		{"--from rgba_premultiplied", "\x80\x01\x00\x80", color.NRGBA{255, 2, 0, 128}},
		{"--from r_unorm8", "\x07", color.Gray{7}},
		{"--from a_unorm8", "\x07", color.Gray{7}},
		{"--from a_float16", "\x00\x38", color.Gray16{0x8000}},
		{"--from d24s8_unorm", "\x00\x00\x80\x09", color.Gray16{0x8000}},
		{"--from r_float16 --srgb apply", "\x00\x38", color.Gray{188}},
		{"--from rg_float16 --srgb apply", "\x00\x38\x00\x3c", color.RGBA{188, 255, 0, 255}},
		{"--from rg_float16", "\x00\x38\x00\x3c", color.RGBA64{0x8000, 0xffff, 0, 0xffff}},
	} {
		r := runPixels(t, c.in, "--to png --size 1x1 "+c.flags)
		m, err := png.Decode(strings.NewReader(r.out))
		require.NoError(t, err, r.messages)
		assert.Equal(t, c.want, m.At(0, 0), c.flags)
	}

	path := filepath.Join(t.TempDir(), "gray.PNG")
	assert.Equal(t, result{}, bufcast(t, "\xff\x00\x00", "pixels", "--from=rgb", "--to=gray", "--size=1x1", "-o", path))
	assert.Equal(t, "\x4c", bufcast(t, "", "pixels", path, "--to=gray").out)
}

func TestPixelsReadsPictures(t *testing.T) {
	r := image.Rect(0, 0, 1, 2)
	straight := encodePNG(t, &image.NRGBA{Pix: []byte("\xbc\xff\x00\x025678"), Stride: 4, Rect: r})
	assert.Equal(t, result{out: "7658\x00\xff\xbc\x02", messages: "standard input: the frame's size is 1x2\n"}, runPixels(t, straight, "--to bgra --flip"))
	assert.Equal(t, result{out: "\xbc\xff\x005\x36\x37"}, runPixels(t, straight, "--from png --to srgb_unorm8 --size 1x2"))
	assert.Equal(t, "\x80\x09", runPixels(t, straight, "--to r_unorm8 --srgb apply").out)

	paletted := encodePNG(t, image.NewPaletted(r, color.Palette{color.NRGBA{200, 100, 50, 1}}))
	assert.Equal(t, strings.Repeat("\xc8\x64\x32\x01", 2), runPixels(t, paletted, "--to rgba").out)

	var photo bytes.Buffer
	require.NoError(t, jpeg.Encode(&photo, &image.RGBA{Pix: bytes.Repeat([]byte{200, 100, 50, 255}, 2), Stride: 4, Rect: r}, nil))
	assert.InDeltaSlice(t, []byte{50, 100, 200, 50, 100, 200}, []byte(runPixels(t, photo.String(), "--to bgr").out), 3)
}

func TestPixelsRefusesFlagsThatDoNothing(t *testing.T) {
	picture := encodePNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
	for flags, want := range map[string]string{
		"--from rgb --to bgr --srgb apply":                  "neither side is known to be sRGB",
		"--from rgb --to bgr --srgb keep":                   "neither side",
		"--from r_float16 --to r_float32 --srgb apply":      "neither side",
		"--from nv12 --to i420 --srgb apply":                "neither side",
		"--from nv12 --to rgb --srgb apply" + bt601:         "neither side",
		"--from nv12 --to png --srgb apply" + bt601:         "neither side",
		"--from a_float16 --to png --srgb apply":            "neither side",
		"--from srgb_unorm8 --to sbgra_unorm8 --srgb apply": "both sides are sRGB",
		"--from srgb_unorm8 --to png --srgb apply":          "both sides are sRGB",
		"--to png --srgb apply":                             "both sides are sRGB",
		"--to srgb_unorm8 --srgb apply":                     "both sides are sRGB",
		"--from jpeg --to rgb":                              "it is a png, not a jpeg",
		"--from nv12 --to i420 --matrix bt709":              "--matrix changes nothing",
		"--from nv12 --to i420 --range full":                "--range changes nothing",
		"--to bgr --headerless":                             "--headerless is for raw frames",
		"--from rgb --to bgr --force":                       "--force is for a file",
	} {
		in := picture
		if strings.HasPrefix(flags, "--from") && !strings.Contains(flags, "jpeg") {
			in = ""
		}
		r := runPixels(t, in, "--size 1x1 "+flags)
		assert.NotZero(t, r.status, flags)
		assert.Contains(t, r.messages, want, flags)
	}
}

func TestPixelsAppliesTheCurveBesideFloats(t *testing.T) {
	const half = "\x00\x38" // 0.5, which is 188 in sRGB
	full := " --matrix bt601 --range full --size 1x1 --srgb apply"
	assert.Equal(t, result{out: "\xbc\x80\x80"}, runPixels(t, half, "--from luminance_float16 --to nv12"+full))
	assert.Equal(t, result{out: "\xbc"}, runPixels(t, half, "--from r_float16 --to r_unorm8 --size 1x1 --srgb apply"))

	deep := encodePNG(t, &image.Gray16{Pix: []byte{0xbc, 0x40}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)})
	assert.Equal(t, half, runPixels(t, deep, "--to r_float16 --srgb apply").out)
	assert.Contains(t, runPixels(t, deep, "--to r_unorm16 --srgb apply").messages, "to floats only")

	// Rounded to 8 bits before the curve, this dark value would be lost.
	name := filepath.Join(t.TempDir(), "out.png")
	require.Equal(t, result{}, bufcast(t, "\x00\x14", append(strings.Fields("pixels --from r_float16 --to r_unorm8 --size 1x1 --srgb apply -o"), name)...))
	assert.Equal(t, "\x03", bufcast(t, "", "pixels", name, "--to", "gray").out)
}

func TestPixelsRefusesValuesThatAPNGWouldClamp(t *testing.T) {
	for _, c := range []struct{ format, in, want string }{
		{"r_float16", "\x00\x3c\x00\x42", "pixel (1, 0) holds 3,"},
		{"depth_float32", "\x00\x00\x40\x40\x00\x00\x00\x00", "pixel (0, 0) holds 3,"},
		{"r_float16", "\x00\x3c\x00\x7e", "holds NaN"},
		{"r_snorm8", "\x00\x81", "holds -1"},
	} {
		r := runPixels(t, c.in, "--size 2x1 --to png --from "+c.format)
		assert.Contains(t, r.messages, c.want)
		assert.Empty(t, r.out)
	}
	name := filepath.Join(t.TempDir(), "out.png")
	assert.Equal(t, result{}, bufcast(t, "\x00\x42", append(strings.Fields("pixels --from r_float16 --to rgba_unorm8 --size 1x1 -o"), name)...))
}

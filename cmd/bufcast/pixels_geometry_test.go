package main

import (
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
)

func TestPixelsMovesPixelsInOneOrderForEveryInput(t *testing.T) {
	const rows = "abcd" + "efgh" + "ijkl"
	onItsSide := &image.Gray{Pix: []byte("dhl" + "cgk" + "bfj" + "aei"), Stride: 3, Rect: image.Rect(0, 0, 3, 4)}
	inputs := map[string]string{
		"--from gray --size 4x3":                             rows,
		"--from gray --size 4x3 --in-pitch 5":                "abcd.efgh.ijkl",
		"--from nv12 --size 4x3 --matrix bt709 --range full": rows + strings.Repeat("\x80", 8),
		"--matrix bt709":                                     "YUV4MPEG2 W4 H3 C444 XCOLORRANGE=FULL\nFRAME\n" + rows + strings.Repeat("\x80", 24),
		"--from png":                                         withChunks(encodePNG(t, onItsSide), chunk("eXIf", tiff(0x112, 3, 1, long(6<<16)))),
	}
	for flags, want := range map[string]string{
		"--crop 2x2+1+1":              "fgjk",
		"--rotate 90":                 "ieajfbkgclhd",
		"--rotate 180":                "lkjihgfedcba",
		"--rotate 270":                "dhlcgkbfjaei",
		"--mirror":                    "dcbahgfelkji",
		"--mirror --rotate 90":        "aeibfjcgkdhl",
		"--flip --rotate 90":          "lhdkgcjfbiea",
		"--mirror --flip --rotate 90": "dhlcgkbfjaei",
		"--resize 2x3 --filter box --mirror --crop 4x1+0+1":        "hfhfhf",
		"--resize 4x3 --filter nearest --rotate 90 --crop 3x2+1+0": "ffbbggcchhdd",
	} {
		for input, data := range inputs {
			r := runPixels(t, data, input+" --to gray "+flags)
			assert.Equal(t, want, r.out, "%s %s: %s", input, flags, r.messages)
		}
	}
}

func TestPixelsKeepsProportionsForOneSide(t *testing.T) {
	for flags, want := range map[string]string{
		"--resize 8x": "W8 H6", "--resize x5": "W7 H5", "--resize 6x --rotate 90": "W6 H8", "--resize 1x --crop 4x1+0+0": "W1 H1",
	} {
		r := runPixels(t, "abcdefghijkl", "--from gray8 --size 4x3 --to y4m "+flags)
		assert.Contains(t, r.out, want, "%s: %s", flags, r.messages)
	}
	assert.Contains(t, runPixels(t, "abcdefghijkl", "--from gray --to gray --size 4x3 --resize 8x").messages, "8x6")
	for _, size := range []string{"x", "0x", "x0", "8x0", "8", "9999999999x"} {
		assert.Contains(t, runPixels(t, "a", "--from gray --to gray --size 1x1 --resize "+size).messages, "is not a size", size)
	}
}

func TestPixelsReadsADecodersSurface(t *testing.T) {
	const surface = "abcd" + "efgh" + "...." + "...." + "uvwx" + "...."
	assert.Equal(t, result{out: "abcdefgh" + "uw" + "vx"}, runPixels(t, surface, "--from nv12 --to i420 --size 4x4 --crop 4x2+0+0"))
}

func TestPixelsResizesWithTheFilterNamed(t *testing.T) {
	src := pixel.Image{Pix: make([]byte, 4*9*7), Format: pixel.RGBAUnorm8, Width: 9, Height: 7}
	_, _ = rand.NewChaCha8([32]byte{}).Read(src.Pix)
	for flag, filter := range map[string]resize.Filter{"": resize.Bicubic, "--filter lanczos": resize.Lanczos, "--filter bilinear": resize.Bilinear} {
		want, err := pixel.New(pixel.BGRAUnorm8, 4, 5)
		require.NoError(t, err)
		require.NoError(t, resize.Image(want, src, resize.Options{Filter: filter}))
		assert.Equal(t, result{out: string(want.Pix)}, runPixels(t, string(src.Pix), "--from rgba --size 9x7 --to bgra --resize 4x5 "+flag))
	}
}

func TestResizingGivesPicturesOneSize(t *testing.T) {
	pictures := encodePNG(t, flatGray('a', 5, 3)) + encodeJPEG(t, flatGray('b', 1, 9))
	assert.Equal(t, result{out: "aabb", messages: "standard input: 2 frames of 2x1\n"}, runPixels(t, pictures, "--to gray --resize 2x1"))
}

func TestAFiltersOvershootFitsAPNG(t *testing.T) {
	const black, white, three, flags = "\x00\x00", "\x00\x3c", "\x00\x42", "--from r_float16 --size 4x1 --resize 9x1 --to png"
	r := runPixels(t, black+black+white+white, flags)
	m, err := png.Decode(strings.NewReader(r.out))
	require.NoError(t, err, r.messages)
	assert.Equal(t, 9, m.Bounds().Dx())
	assert.Contains(t, runPixels(t, black+black+white+three, flags).messages, "pixel (3, 0) holds 3")
}

func TestPixelsRefusesGeometryClearly(t *testing.T) {
	for flags, want := range map[string]string{
		"--crop 2x2":                   "not an area",
		"--crop 0x2+0+0":               "not an area",
		"--crop 2x2+-1+0":              "not an area",
		"--crop 2x99999999999+0+0":     "not an area",
		"--crop 4x2+1+0":               "--crop 4x2+1+0 reaches past the picture, which is 4x3",
		"--crop 3x4+0+0 --rotate 90":   "reaches past",
		"--resize 4":                   "not a size",
		"--resize 999999x999999":       "--resize",
		"--rotate 45":                  "--rotate",
		"--filter box":                 "--filter is for --resize",
		"--filter sharp --resize 1x1":  "lanczos",
		"--rotate 180 --mirror --flip": "undo",
		"--rate 25":                    "--rate is for a y4m output",
	} {
		r := runPixels(t, "abcdefghijkl", "--from gray --to rgb --size 4x3 "+flags)
		assert.Equal(t, exitUsage, r.status, flags)
		assert.Contains(t, r.messages, want, flags)
		assert.Empty(t, r.out, flags)
	}
}

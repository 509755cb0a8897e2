package picture_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/picture"
)

// The many ways to store EXIF, and what else a photo holds, are tested through the command, in cmd/bufcast.

const endOfIHDR = 33

func chunk(name, body string) []byte {
	file := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE([]byte(name+body)))
}

func exif(orientation byte) string {
	return "MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(orientation)) + "\x00\x00"
}

func encodePNG(tb testing.TB, m image.Image, orientation byte) []byte {
	var file bytes.Buffer
	require.NoError(tb, png.Encode(&file, m))
	return slices.Insert(file.Bytes(), endOfIHDR, chunk("eXIf", exif(orientation))...)
}

func encodeJPEG(tb testing.TB, m image.Image, orientation byte) []byte {
	var file bytes.Buffer
	require.NoError(tb, jpeg.Encode(&file, m, &jpeg.Options{Quality: 90}))
	return slices.Insert(file.Bytes(), 2, []byte("\xff\xe1\x00\x1eExif\x00\x00"+exif(orientation))...)
}

func TestDecodeTurnsUpright(t *testing.T) {
	// Six squares, whose red says which they are.
	const side = 16
	stored := image.NewRGBA(image.Rect(0, 0, 3*side, 2*side))
	for y := range 2 * side {
		for x := range 3 * side {
			stored.SetRGBA(x, y, color.RGBA{R: byte(50 * (y/side*3 + x/side)), G: 90, B: 30, A: 255})
		}
	}
	for orientation, want := range []string{"012 345", "012 345", "210 543", "543 210", "345 012", "03 14 25", "30 41 52", "52 41 30", "25 14 03"} {
		for _, file := range [][]byte{encodePNG(t, stored, byte(orientation)), encodeJPEG(t, stored, byte(orientation))} {
			m, err := picture.Decode(bytes.NewReader(file))
			require.NoError(t, err)
			var got []byte
			for y := side / 2; y < m.Height; y += side {
				for x := side / 2; x < m.Width; x += side {
					got = append(got, '0'+byte((int(m.Pix[y*m.RowPitch+4*x])+25)/50))
				}
				got = append(got, ' ')
			}
			assert.Equal(t, want+" ", string(got), "orientation %d of %q", orientation, file[:4])
		}
	}
}

func TestDecodeKeepsDepthAndStraightAlpha(t *testing.T) {
	r := image.Rect(0, 0, 1, 1)
	for _, c := range []struct {
		stored image.Image
		format pixel.Format
		want   string
	}{
		{&image.Gray{Pix: []byte("a"), Stride: 1, Rect: r}, pixel.LuminanceUnorm8, "a"},
		{&image.Gray16{Pix: []byte("ab"), Stride: 2, Rect: r}, pixel.LuminanceUnorm16BE, "ab"},
		{&image.RGBA{Pix: []byte("abc\xff"), Stride: 4, Rect: r}, pixel.RGBAUnorm8, "abc\xff"},
		{&image.NRGBA{Pix: []byte("abc\x00"), Stride: 4, Rect: r}, pixel.RGBAUnorm8, "abc\x00"},
		{&image.NRGBA64{Pix: []byte("abcdef\x00\x01"), Stride: 8, Rect: r}, pixel.RGBAUnorm16BE, "abcdef\x00\x01"},
		{image.NewPaletted(r, color.Palette{color.NRGBA{'a', 'b', 'c', 1}}), pixel.RGBAUnorm8, "abc\x01"},
	} {
		m, err := picture.Decode(bytes.NewReader(encodePNG(t, c.stored, 6)))
		require.NoError(t, err)
		assert.Equal(t, c.format, m.Format, "%T", c.stored)
		assert.Equal(t, c.want, string(m.Pix), "%T", c.stored)
	}
}

func TestDecodeRefuses(t *testing.T) {
	file := encodePNG(t, image.NewGray(image.Rect(0, 0, 2, 2)), 1)
	claiming := func(side uint32) io.Reader {
		size := string(binary.BigEndian.AppendUint32(nil, side))
		return bytes.NewReader(slices.Concat(file[:8], chunk("IHDR", size+size+"\x08\x06\x00\x00\x00"), file[endOfIHDR:]))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for want, r := range map[string]io.Reader{
		"nil":                     nil,
		"not a PNG or JPEG":       strings.NewReader(""),
		"truncated":               bytes.NewReader(file[:len(file)-1]),
		"over the limit":          claiming(32769),
		"claims 8000x8000 pixels": claiming(8000),
		"no pixels":               claiming(0),
		iotest.ErrTimeout.Error(): iotest.TimeoutReader(bytes.NewReader(file[:20])),
	} {
		_, err := picture.Decode(r)
		assert.ErrorContains(t, err, want)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))

	_, err := picture.Decode(strings.NewReader("GIF89a\x01\x00\x01\x00"))
	assert.ErrorIs(t, err, image.ErrFormat)
}

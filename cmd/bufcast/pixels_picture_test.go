package main

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func flatGray(code byte, width, height int) *image.Gray {
	return &image.Gray{Pix: bytes.Repeat([]byte{code}, width*height), Stride: width, Rect: image.Rect(0, 0, width, height)}
}

// encodeJPEG puts the segments right after the start of the file.
func encodeJPEG(t *testing.T, m image.Image, segments ...string) string {
	var file strings.Builder
	require.NoError(t, jpeg.Encode(&file, m, &jpeg.Options{Quality: 100}))
	return file.String()[:2] + strings.Join(segments, "") + file.String()[2:]
}

func long(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

func app(n byte, body string) string {
	return string([]byte{0xff, 0xe0 + n}) + long(len(body) + 2)[2:] + body
}

func chunk(name, body string) string {
	return long(len(body)) + name + body + long(int(crc32.ChecksumIEEE([]byte(name+body))))
}

const endOfIHDR = 33

func withChunks(file string, chunks ...string) string {
	return file[:endOfIHDR] + strings.Join(chunks, "") + file[endOfIHDR:]
}

// tiff is a big-endian directory of one entry.
func tiff(tag, kind, count int, value string) string {
	return "MM\x00\x2a" + long(8) + "\x00\x01" + long(tag)[2:] + long(kind)[2:] + long(count) + value + long(0)
}

func TestPixelsTurnsPicturesUpright(t *testing.T) {
	stored := &image.Gray{Pix: []byte{0, 50, 100, 150, 200, 250}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
	plain := encodePNG(t, stored)
	beforeIEND := len(plain) - 12
	for orientation, want := range []string{"012345", "012345", "210543", "543210", "345012", "031425", "304152", "524130", "251403", "012345"} {
		asShort, asLong := tiff(0x112, 3, 1, long(orientation<<16)), tiff(0x112, 4, 1, long(orientation))
		little := "II\x2a\x00\x08\x00\x00\x00\x01\x00\x12\x01\x04\x00\x01\x00\x00\x00" + long(orientation<<24)
		for how, file := range map[string]string{
			"JPEG":           encodeJPEG(t, stored, app(1, "Exif\x00\x00"+asShort)),
			"LONG":           encodeJPEG(t, stored, app(1, "Exif\x00\x00"+asLong)),
			"fill bytes":     encodeJPEG(t, stored, "\xff\xff", app(1, "Exif\x00\x00"+little)),
			"PNG":            withChunks(plain, chunk("eXIf", asShort)),
			"PNG, labelled":  withChunks(plain, chunk("eXIf", "Exif\x00\x00"+asLong)),
			"PNG, at an end": plain[:beforeIEND] + chunk("eXIf", little) + plain[beforeIEND:],
		} {
			r := runPixels(t, file, "--to gray")
			got := []byte(r.out)
			for i, code := range got {
				got[i] = '0' + byte((int(code)+25)/50)
			}
			assert.Equal(t, want, string(got), "%s %d", how, orientation)
			assert.Equal(t, orientation >= 5 && orientation <= 8, strings.Contains(r.messages, "2x3"), r.messages)
		}
	}
}

// photos are what phones and cameras write for one picture of 2×1 pixels.
func photos(t *testing.T, code byte) map[string]string {
	main, small, twin := flatGray(code, 2, 1), encodeJPEG(t, flatGray('x', 1, 1)), encodeJPEG(t, flatGray('x', 2, 1))
	exif := app(1, "Exif\x00\x00"+tiff(0x112, 3, 1, long(1<<16))+small)
	index := func(parts ...string) string {
		entries := strings.Repeat("\x00", 16)
		for _, part := range parts {
			entries += long(0) + long(len(part)) + long(0) + long(0)
		}
		return app(2, "MPF\x00"+tiff(0xb002, 7, len(entries), long(26))+entries)
	}
	xmp := func(text string) string { return app(1, "http://ns.adobe.com/xap/1.0/\x00"+text) }
	items := fmt.Sprintf(`<Container:Item Item:Mime="image/jpeg"/><Container:Item Item:Mime="image/jpeg" Item:Length="%d"/>`, len(twin))
	video := long(12) + "ftypisom" + long(8+len(twin)) + "mdat" + twin
	return map[string]string{
		"plain":        encodeJPEG(t, main),
		"PNG":          encodePNG(t, main),
		"padded":       encodeJPEG(t, main) + "\x00\x00\xff\xff\n",
		"multipart":    encodeJPEG(t, main) + "\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n",
		"thumbnail":    encodeJPEG(t, main, exif),
		"MPF":          encodeJPEG(t, main, exif, index(small)) + "\x00" + small,
		"MPF twin":     encodeJPEG(t, main, index(twin)) + twin,
		"MPF of three": encodeJPEG(t, main, index(twin, "")) + twin + encodeJPEG(t, flatGray('x', 2, 1), exif),
		"stale MPF":    encodeJPEG(t, main, index(strings.Repeat("x", 9000))),
		"XMP":          encodeJPEG(t, main, xmp(items)) + twin,
		"gain map":     encodeJPEG(t, main) + encodeJPEG(t, flatGray('x', 1, 1), xmp(`hdrgm:GainMapMax="2"`)),
		"video":        encodeJPEG(t, main, exif, index(small)) + small + video,
		"Samsung":      encodeJPEG(t, main, exif) + "\x00\x00\xb1\x0a\x0a\x00\x00\x00DualShot_1" + twin + "SEFH\x6b\x00\x00\x00SEFT",
		"in trailer":   encodeJPEG(t, main, exif) + "\x01\x02" + small + "\x81",
	}
}

func TestPixelsTakesAPhotoAsOneFrame(t *testing.T) {
	for kind, file := range photos(t, 'a') {
		assert.Equal(t, result{out: "aa"}, runPixels(t, file, "--to gray --size 2x1"), kind)
		assert.Equal(t, result{out: encodePNG(t, flatGray('a', 2, 1))}, runPixels(t, file, "--to png"), kind)
	}
}

func TestPixelsTakesEveryPictureOfAStream(t *testing.T) {
	a, b, c := photos(t, 'a'), photos(t, 'b'), photos(t, 'c')
	for kind := range a {
		stream := a[kind] + b[kind] + c["plain"]
		assert.Equal(t, result{out: "aabbcc", messages: "standard input: 3 frames of 2x1\n"}, runPixels(t, stream, "--to gray"), kind)
		r := runPixels(t, stream, "--to png")
		assert.Contains(t, r.messages, "more than one picture", kind)
		assert.Empty(t, r.out, kind)
	}
	answersLive(t, "pixels --to gray", a["plain"], "aa", b["PNG"], "bb", c["MPF"], "cc")
}

func TestPixelsRefusesPicturesThatItWouldGetWrong(t *testing.T) {
	photo, picture := encodeJPEG(t, flatGray(1, 2, 1)), encodePNG(t, flatGray(1, 2, 1))
	beforeIEND := len(picture) - 12
	side := strings.Index(photo, "\xff\xc0") + 5
	const claim = 8000
	for want, file := range map[string]string{
		"picture 2: it is 1x1, but the first is 2x1": picture + encodePNG(t, flatGray(1, 1, 1)),
		"picture 2: cannot read the jpeg: .*trunc":   photo + photo[:100],
		"cannot read the jpeg: .*trunc":              photo[:len(photo)-2] + photo,
		"animated PNG: .*ffmpeg":                     picture[:beforeIEND] + chunk("fdAT", long(1)) + picture[beforeIEND:],
		"claims 8000x8000 pixels.*damaged":           picture[:8] + chunk("IHDR", long(claim)+long(claim)+"\x10\x06\x00\x00\x00") + picture[endOfIHDR:],
		"claims 8000x8000 pixels, which its":         photo[:side] + long(claim<<16|claim) + photo[side+4:],
		"CMYK with a colour profile":                 encodeJPEG(t, flatGray(1, 1, 1), app(2, "ICC_PROFILE\x00\x01\x01"+profile("CMYK", ""))),
		"a GIF file, not a PNG, JPEG or y4m":         "GIF89a\x01\x00\x01\x00",
	} {
		r := runPixels(t, file, "--to gray")
		assert.Equal(t, exitFailure, r.status, want)
		assert.Regexp(t, want, r.messages)
	}
}

// profile returns an ICC profile that has nothing but a curve for gray.
func profile(space, curve string) string {
	tags := long(1) + "kTRC" + long(144) + long(len(curve)) + curve
	return fmt.Sprintf("%s%16s%20s%88s%s", long(128+len(tags)), space, "acsp", "", tags)
}

func iCCP(t *testing.T, profile string) string {
	var packed strings.Builder
	w := zlib.NewWriter(&packed)
	_, err := w.Write([]byte(profile))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return chunk("iCCP", "ICC profile\x00\x00"+packed.String())
}

func TestAPNGKeepsThePicturesColourProfile(t *testing.T) {
	gray, icc := flatGray('a', 1, 1), profile("GRAY", "curv"+long(0)+long(0))
	plain := encodePNG(t, gray)
	for _, stated := range []string{iCCP(t, icc), chunk("gAMA", long(100000)), chunk("cICP", "\x09\x10\x00\x01")} {
		assert.Equal(t, result{out: withChunks(plain, stated)}, runPixels(t, withChunks(plain, stated), "--to png --flip"))
	}
	photo := encodeJPEG(t, gray, app(2, "ICC_PROFILE\x00\x02\x02"+icc[50:]), app(2, "ICC_PROFILE\x00\x01\x02"+icc[:50]))
	assert.Equal(t, result{out: withChunks(plain, iCCP(t, icc))}, runPixels(t, photo, "--to png"))
}

func TestOnlySRGBsCurveIsApplied(t *testing.T) {
	plain := encodePNG(t, flatGray(0xbc, 1, 1))
	withCurve := func(kind, numbers string) string { return iCCP(t, profile("GRAY", kind+long(0)+numbers)) }
	formula := long(3<<16) + long(157286) + long(62119) + long(3417) + long(5072) + long(2651)
	for _, stated := range []string{
		chunk("gAMA", long(45455)), chunk("sRGB", "\x00") + chunk("gAMA", long(100000)), chunk("cICP", "\x0c\x0d\x00\x01"),
		withCurve("para", formula), withCurve("curv", long(1)+"\x02\x33"), chunk("iCCP", "damaged"),
	} {
		assert.Equal(t, result{out: "\x80"}, runPixels(t, withChunks(plain, stated), "--to r_unorm8 --size 1x1 --srgb apply"))
	}
	for _, stated := range []string{
		chunk("gAMA", long(100000)), chunk("cICP", "\x09\x10\x00\x01"),
		withCurve("curv", long(1)+"\x01\xcd"), withCurve("curv", long(2)+"\x00\x00\xff\xff"), withCurve("mAB ", long(0)),
	} {
		file := withChunks(plain, stated)
		assert.Contains(t, runPixels(t, file, "--to r_unorm8 --srgb apply").messages, "does not give sRGB's curve")
		assert.Equal(t, "\xbc", runPixels(t, file, "--to r_unorm8").out)
	}
}

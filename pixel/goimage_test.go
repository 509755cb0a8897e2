package pixel_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

type subImager interface {
	draw.Image
	SubImage(image.Rectangle) image.Image
}

func TestViewSharesPixelsBothWays(t *testing.T) {
	r, part := image.Rect(-3, 5, 6, 11), image.Rect(-1, 7, 6, 11)
	for _, m := range []subImager{
		image.NewRGBA(r), image.NewNRGBA(r), image.NewRGBA64(r), image.NewNRGBA64(r),
		image.NewGray(r), image.NewGray16(r), image.NewAlpha(r), image.NewAlpha16(r),
	} {
		view, err := pixel.View(m.SubImage(part))
		require.NoError(t, err)
		assert.Equal(t, part.Size(), view.Bounds().Size())
		back, err := view.GoImage()
		require.NoError(t, err)
		assert.IsType(t, m, back)

		m.Set(0, 9, color.NRGBA64{0xf123, 0x8456, 0x2789, 0xcabc})
		assert.Equal(t, m.At(0, 9), back.At(1, 2))

		got := converted(t, pixel.RGBAUnorm16BE.Premultiplied(), view.Sub(image.Rect(1, 2, 2, 3)))
		red, _, blue, alpha := m.At(0, 9).RGBA()
		if view.Format.Channels()[0].Name == "A" {
			red, blue = 0, 0
		}
		for i, want := range map[int]uint32{0: red, 4: blue, 6: alpha} {
			assert.InDelta(t, want, int(got.Pix[i])<<8|int(got.Pix[i+1]), 1, "%T", m)
		}
		assert.Zero(t, testing.AllocsPerRun(1, func() { _, _ = pixel.View(m) }))
	}
}

func TestViewRefuses(t *testing.T) {
	r := image.Rect(0, 0, 2, 2)
	for _, m := range []image.Image{
		nil, (*image.RGBA)(nil), image.NewCMYK(r), image.NewYCbCr(r, image.YCbCrSubsampleRatio420),
		&image.Gray{Pix: make([]byte, 3), Stride: 2, Rect: r}, &image.Gray{Pix: make([]byte, 4), Rect: r},
	} {
		_, err := pixel.View(m)
		assert.Error(t, err, "%T", m)
	}
}

func TestFromGoImageCopiesOtherTypes(t *testing.T) {
	r := image.Rect(2, 3, 5, 5)
	ycbcr := image.NewNYCbCrA(r, image.YCbCrSubsampleRatio444)
	for _, plane := range [][]byte{ycbcr.Y, ycbcr.Cb, ycbcr.Cr, ycbcr.A} {
		copy(plane, "bufcast")
	}
	paletted := image.NewPaletted(r, color.Palette{color.Black, color.NRGBA{200, 100, 50, 3}})
	paletted.SetColorIndex(4, 4, 1)
	for _, m := range []image.Image{ycbcr, &ycbcr.YCbCr, paletted, &image.CMYK{Pix: counting(24), Stride: 12, Rect: r}} {
		copied, err := pixel.FromGoImage(m)
		require.NoError(t, err)
		want := color.NRGBAModel.Convert(m.At(4, 4)).(color.NRGBA)
		assert.InDeltaSlice(t, []byte{want.R, want.G, want.B, want.A}, converted(t, pixel.RGBAUnorm8, copied).Pix[20:], 1, "%T", m)
	}
	_, err := pixel.FromGoImage(image.NewUniform(color.Black))
	assert.Error(t, err)
}

func TestFromGoImageKeepsTheColourOfTransparentPixels(t *testing.T) {
	r := image.Rect(2, 3, 3, 4)
	webp, wrapped, deep := image.NewNYCbCrA(r, image.YCbCrSubsampleRatio420), image.NewNRGBA(r), image.NewNRGBA64(r)
	webp.Y[0], webp.Cb[0], webp.Cr[0] = color.RGBToYCbCr(200, 100, 50)
	wrapped.SetNRGBA(2, 3, color.NRGBA{R: 200, G: 100, B: 50})
	deep.SetNRGBA64(2, 3, color.NRGBA64{R: 200 * 257, G: 100 * 257, B: 50 * 257})
	for _, m := range []image.Image{webp, struct{ image.Image }{wrapped}, struct{ image.Image }{deep}} {
		copied, err := pixel.FromGoImage(m)
		require.NoError(t, err)
		assert.InDeltaSlice(t, []byte{200, 100, 50, 0}, converted(t, pixel.RGBAUnorm8, copied).Pix, 1, "%T", m)
	}
}

func TestFromGoImageOfIncompleteImages(t *testing.T) {
	r := image.Rect(0, 0, 3, 3)
	short := image.NewNYCbCrA(r, image.YCbCrSubsampleRatio420)
	short.Cr = short.Cr[:3]
	noAlpha := &image.NYCbCrA{YCbCr: *image.NewYCbCr(r, image.YCbCrSubsampleRatio420)}
	for _, m := range []image.Image{short, &short.YCbCr, noAlpha, &image.CMYK{Pix: counting(35), Stride: 12, Rect: r}} {
		_, err := pixel.FromGoImage(m)
		assert.ErrorContains(t, err, "too few bytes", "%T", m)
	}
	m, err := pixel.FromGoImage(image.NewPaletted(r, make(color.Palette, 2)))
	require.NoError(t, err)
	assert.Equal(t, make([]byte, 36), m.Pix)
}

func TestGoImageOfEveryFormat(t *testing.T) {
	white := pixel.Image{Pix: []byte{255, 255, 255, 255}, Format: pixel.RGBAUnorm8, Width: 1, Height: 1}
	for _, f := range formats {
		if reference(f).IsInteger() {
			_, err := pixel.Image{Format: f}.GoImage()
			assert.ErrorContains(t, err, "relabel")
			continue
		}
		m, err := converted(t, f, white, pixel.KeepEncoding).GoImage()
		require.NoError(t, err)
		red, _, _, alpha := m.At(0, 0).RGBA()
		assert.Equal(t, [2]uint32{0xffff, 0xffff}, [2]uint32{red, alpha}, f)
	}
	_, err := pixel.Image{Pix: make([]byte, 2), Format: pixel.RUnorm8, Width: 1, Height: 1, Depth: 2}.GoImage()
	assert.ErrorContains(t, err, "Slice")
}

func TestPhotosSurviveRoundTrips(t *testing.T) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if samples == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	paths, err := filepath.Glob(filepath.Join(samples, "images", "*.[pj][np]g"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		photo := decodePicture(t, file)
		for _, f := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBAFloat16, pixel.R10G10B10A2Unorm} {
			frame := pixel.Image{Format: f, Width: photo.Width, Height: photo.Height, RowPitch: photo.Width*f.Size() + 13}
			frame.Pix = make([]byte, frame.RowPitch*frame.Height)
			require.NoError(t, pixel.Convert(frame, photo))
			m, err := frame.GoImage()
			require.NoError(t, err)
			var saved bytes.Buffer
			require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&saved, m))
			back := converted(t, photo.Format, decodePicture(t, saved.Bytes()))
			assert.True(t, bytes.Equal(photo.Pix, back.Pix), "%s through %s", path, f)
		}
	}
}

func decodePicture(t *testing.T, file []byte) pixel.Image {
	picture, _, err := image.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	m, err := pixel.FromGoImage(picture)
	require.NoError(t, err)
	return m
}

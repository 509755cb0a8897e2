package picture_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/picture"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// BenchmarkJPEG times the ways from a 1080p JPEG to pixels, beside Go's decoder, with which all start.
func BenchmarkJPEG(b *testing.B) {
	stored := image.NewRGBA(image.Rect(0, 0, 1920, 1080))
	for i := range stored.Pix {
		stored.Pix[i] = byte(i%7680/40 + i/7680/20 + i*i%13)
	}
	level, onItsSide := encodeJPEG(b, stored, 1), encodeJPEG(b, stored, 6)
	decoded, err := jpeg.Decode(bytes.NewReader(level))
	require.NoError(b, err)
	frame, err := yuv.View(decoded.(*image.YCbCr))
	require.NoError(b, err)

	for _, way := range []struct {
		name string
		run  func() error
	}{
		{"jpeg.Decode", func() error { _, err := jpeg.Decode(bytes.NewReader(level)); return err }},
		{"Decode", func() error { _, err := picture.Decode(bytes.NewReader(level)); return err }},
		{"Decode and turn", func() error { _, err := picture.Decode(bytes.NewReader(onItsSide)); return err }},
		{"only FromGoImage", func() error { _, err := pixel.FromGoImage(decoded); return err }},
		{"only New and yuv.Decode", func() error {
			dst, err := pixel.New(pixel.RGBAUnorm8, frame.Width, frame.Height)
			if err != nil {
				return err
			}
			return yuv.Decode(dst, frame)
		}},
	} {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, way.run())
			}
		})
	}
}

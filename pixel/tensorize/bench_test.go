package tensorize_test

import (
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Benchmark1080p times one frame into a normalized tensor of floats.
func Benchmark1080p(b *testing.B) {
	noise := make([]byte, 1920*1080*3)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	picture := pixel.Image{Pix: noise, Format: pixel.BGRUnorm8, Width: 1920, Height: 1080}
	frame, err := yuv.Wrap(yuv.NV12, 1920, 1080, noise)
	require.NoError(b, err)
	frame.Matrix, frame.Range = yuv.BT709, yuv.Limited
	for _, c := range []struct {
		name string
		spec tensorize.Spec
	}{
		{"whole", tensorize.Spec{Width: 1920, Height: 1080}},
		{"stretch640", tensorize.Spec{Width: 640, Height: 640, Fit: tensorize.Stretch}},
		{"letterbox640", tensorize.Spec{Width: 640, Height: 640, Fit: tensorize.Letterbox}},
		{"antialias640", tensorize.Spec{Width: 640, Height: 640, Fit: tensorize.Stretch, Antialias: true}},
		{"crop224", tensorize.Spec{Width: 224, Height: 224, Fit: tensorize.CenterCrop, Antialias: true}},
		{"clip224", tensorize.Spec{Width: 224, Height: 224, Fit: tensorize.CenterCrop, Filter: tensorize.Bicubic}},
		{"siglip384", tensorize.Spec{Width: 384, Height: 384, Fit: tensorize.Stretch, Filter: tensorize.Bicubic}},
	} {
		c.spec.Mean, c.spec.Std = imageNetMean, imageNetStd
		dst := tensorize.Wrap(make([]float32, 3*c.spec.Width*c.spec.Height), c.spec)
		b.Run("bgr/"+c.name, func(b *testing.B) {
			for b.Loop() {
				_, err = tensorize.FromImage(dst, 0, picture)
			}
			require.NoError(b, err)
		})
		b.Run("nv12/"+c.name, func(b *testing.B) {
			for b.Loop() {
				_, err = tensorize.FromFrame(dst, 0, frame)
			}
			require.NoError(b, err)
		})
	}
}

// BenchmarkOptions times what each option adds to one 1080p picture with alpha.
func BenchmarkOptions(b *testing.B) {
	picture := pixel.Image{Pix: make([]byte, 1920*1080*4), Format: pixel.RGBAUnorm8, Width: 1920, Height: 1080}
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	clip := tensorize.Spec{Width: 224, Height: 224, Fit: tensorize.CenterCrop, Filter: tensorize.Bicubic}
	onWhite := clip
	onWhite.Background = color.RGBA{255, 255, 255, 255}
	for _, c := range []struct {
		name    string
		element codec.Format
		spec    tensorize.Spec
		turn    pixel.Option
	}{
		{"clip", codec.F32, clip, 0},
		{"clip/background", codec.F32, onWhite, 0},
		{"clip/turned", codec.F32, clip, pixel.Rotate90},
		{"whole", codec.F32, tensorize.Spec{Width: 1920, Height: 1080}, 0},
		{"whole/turned", codec.F32, tensorize.Spec{Width: 1080, Height: 1920}, pixel.Rotate90},
		{"whole/int8", codec.I8, tensorize.Spec{Width: 1920, Height: 1080, Layout: tensorize.NHWC, Scale: 0.004}, 0},
	} {
		dst := tensorize.Tensor{Data: make([]byte, c.element.BytesFor(3*c.spec.Width*c.spec.Height)), Type: c.element, Spec: c.spec}
		b.Run(c.name, func(b *testing.B) {
			var err error
			for b.Loop() {
				_, err = tensorize.FromImage(dst, 0, picture, c.turn)
			}
			require.NoError(b, err)
		})
	}
}

var imageNetMean, imageNetStd = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

package tensorize_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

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

var imageNetMean, imageNetStd = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

package fuzz_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

// FuzzPreprocessorConfigs requires that a config is refused, or gives a Spec that works.
func FuzzPreprocessorConfigs(f *testing.F) {
	f.Add([]byte(`{"feature_extractor_type": "CLIPFeatureExtractor", "size": 9, "crop_size": [8, 7], "resample": 1, "image_std": [1, 2, 3]}`))
	f.Add([]byte(`{"image_processor": {"image_processor_type": "ConvNextImageProcessorFast", "size": {"shortest_edge": 8}, "crop_pct": 0.7}}`))
	f.Add([]byte("\ufeff" + `{"image_processor_type": "ViTImageProcessor", "size": {"height": 3, "width": 5}, "do_resize": false, "rescale_factor": 2}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		spec, err := tensorize.ParsePreprocessorConfig(text)
		if err != nil {
			require.NotRegexp(t, `\p{Cc}`, err.Error())
			return
		}
		if max(spec.Width, spec.Height) <= 400 {
			data := make([]float32, 3*spec.Width*spec.Height)
			picture := image.NewGray(image.Rect(0, 0, 5, 5))
			if spec.Fit == tensorize.Exact {
				picture = image.NewGray(image.Rect(0, 0, spec.Width, spec.Height))
			}
			_, err = tensorize.FromGoImage(tensorize.Wrap(data, spec), 0, picture)
			require.NoError(t, err)
		}
	})
}

// FuzzTensorSpecs gives specs that mostly make no sense. No call leaves its tensor, one
// that is refused writes nothing, and what can be written can be read.
func FuzzTensorSpecs(f *testing.F) {
	f.Add(uint8(0), uint8(2), uint8(2), uint8(1), uint8(pixel.Rotate90), uint8(255), 9, 1<<20, 0, float32(0))
	f.Add(uint8(1), uint8(3), uint8(5), uint8(2), uint8(pixel.FlipX), uint8(0), 0, 0, -128, float32(1e-40))
	f.Add(uint8(2), uint8(1), uint8(4), uint8(0), uint8(0), uint8(0), 1<<30, 1<<30, 255, float32(0.1))
	memory := guard.New(f, 3*5*4*4)
	picture := samplePicture()
	f.Fuzz(func(t *testing.T, element, fit, filter, anchor, option, alpha uint8, resizeWidth, resizeHeight, zero int, scale float32) {
		dst := tensorize.Tensor{Type: oneOf([]codec.Format{codec.F32, codec.I8, codec.U8}, element), Spec: tensorize.Spec{
			Width: 5, Height: 4, Fit: tensorize.Fit(fit % 5), Filter: tensorize.Filter(filter % 7), Anchor: tensorize.Anchor(anchor % 4),
			ResizeWidth: resizeWidth, ResizeHeight: resizeHeight, Background: color.RGBA{G: alpha, A: alpha}, Scale: scale, ZeroPoint: zero,
		}}
		dst.Data = memory.Tail(3 * 5 * 4 * dst.Type.Size())
		clear(dst.Data)
		if _, err := tensorize.FromImage(dst, 0, picture, pixel.Option(option)); err != nil {
			require.Equal(t, make([]byte, len(dst.Data)), dst.Data)
			return
		}
		require.NoError(t, tensorize.ToImage(samplePicture(), dst, 0))
	})
}

func samplePicture() pixel.Image {
	m := pixel.Image{Pix: make([]byte, 4*5*4), Format: pixel.RGBAUnorm8, Width: 5, Height: 4}
	for i := range m.Pix {
		m.Pix[i] = byte(37 * i)
	}
	return m
}

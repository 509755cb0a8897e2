package pixel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

var formats = slices.Collect(pixel.Formats())

func TestEveryRowMatchesItsName(t *testing.T) {
	require.Len(t, formats, 122)
	for _, f := range formats {
		want := pixelref.Parse(f.String())
		var channels []pixelref.Field
		for _, c := range f.Channels() {
			channels = append(channels, pixelref.Field{Letter: strings.ToLower(c.Name)[0], Kind: c.Kind.String(), Offset: c.Offset, Bits: c.Bits})
		}
		assert.Equal(t, want.Fields, channels, f)
		assert.Equal(t, want.Size, f.Size(), f)
		assert.Equal(t, want.SRGB, f.IsSRGB(), f)

		parsed, err := pixel.ParseFormat(strings.ToUpper(f.String()))
		assert.NoError(t, err)
		assert.Equal(t, f, parsed)
	}
}

func TestFormatSwizzle(t *testing.T) {
	for f, want := range map[pixel.Format]string{
		pixel.RUnorm8: "X001", pixel.AFloat16: "000X", pixel.RASint8: "X00Y", pixel.ARGBUnorm8: "YZWX",
		pixel.XBGRUnorm8: "WZY1", pixel.B5G6R5Unorm: "ZYX1", pixel.LuminanceUnorm8: "XXX1",
		pixel.IntensityFloat32: "XXXX", pixel.S8D24Unorm: "YYYY",
	} {
		assert.Equal(t, want, f.Swizzle().String(), f)
	}
}

func TestParseFormat(t *testing.T) {
	for name, want := range map[string]pixel.Format{
		"Gray": pixel.LuminanceUnorm8, "argb": pixel.ARGBUnorm8, "bgra_premultiplied": pixel.BGRAUnorm8.Premultiplied(),
		"rgb_premultiplied": pixel.RGBUnorm8, "libyuv:ARGB": pixel.BGRAUnorm8, "libyuv:raw": pixel.RGBUnorm8,
		"drm:ARGB8888": pixel.BGRAUnorm8, "DRM:ar24": pixel.BGRAUnorm8, "drm:DRM_FORMAT_R16": pixel.RUnorm16,
		"vk:R8G8B8A8_SRGB": pixel.SRGBAUnorm8, "vk:VK_FORMAT_A2B10G10R10_UNORM_PACK32": pixel.R10G10B10A2Unorm,
		"dxgi:R16_FLOAT": pixel.RFloat16, "dxgi:DXGI_FORMAT_B5G6R5_UNORM": pixel.B5G6R5Unorm, "ffmpeg:0rgb": pixel.XRGBUnorm8,
	} {
		got, err := pixel.ParseFormat(name)
		assert.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	for name, want := range map[string]string{
		"": "bufcast formats", "drm:": "unknown", "ffmpeg:": "unknown", "vk:bgra": "unknown", "drm:é": "unknown",
		"rgb24":                    "ffmpeg:rgb24 (rgb_unorm8) or libyuv:rgb24 (bgr_unorm8)",
		"rgba_uint8_premultiplied": "cannot be premultiplied",
	} {
		_, err := pixel.ParseFormat(name)
		assert.ErrorContains(t, err, want, name)
	}
}

func TestPremultiplied(t *testing.T) {
	f := pixel.BGRAUnorm8.Premultiplied()
	assert.True(t, f.IsPremultiplied())
	assert.Equal(t, f, f.Premultiplied())
	assert.Equal(t, pixel.BGRAUnorm8, f.Straight())
	assert.Equal(t, "bgra_unorm8_premultiplied", f.String())
	assert.Equal(t, pixel.BGRXUnorm8, pixel.BGRXUnorm8.Premultiplied())
}

func TestNonFormatsAreHarmless(t *testing.T) {
	for _, f := range []pixel.Format{0, 500, 0xffff} {
		assert.Zero(t, f.Size())
		assert.Empty(t, f.Channels())
		assert.Contains(t, f.String(), "Format(")
		_, hasCL := f.OpenCL()
		_, hasCUDA := f.CUDA()
		assert.False(t, hasCL || hasCUDA)
		assert.Error(t, pixel.Image{Format: f}.Validate())
	}
}

func TestParseSwizzle(t *testing.T) {
	s, err := pixel.ParseSwizzle("zy01")
	require.NoError(t, err)
	assert.Equal(t, pixel.Swizzle{pixel.Z, pixel.Y, pixel.Zero, pixel.One}, s)
	s, err = pixel.ParseSwizzle("W")
	require.NoError(t, err)
	assert.Equal(t, "W", s.String())
	for _, text := range []string{"", "XYZWX", "rgba", "X Y", "Xé"} {
		_, err := pixel.ParseSwizzle(text)
		assert.Error(t, err, text)
	}
}

func TestOptionsPrintTheirNames(t *testing.T) {
	for name, o := range map[string]pixel.Option{
		"default": 0, "ApplyCurve": pixel.ApplyCurve, "KeepEncoding|FlipY": pixel.KeepEncoding | pixel.FlipY, "Option(32)": 32,
		"ApplyCurve|Rotate90": pixel.ApplyCurve | pixel.Rotate90, "Transpose|FlipX|FlipY": pixel.Upright(7), "FlipX": pixel.FlipX,
	} {
		assert.Equal(t, name, o.String())
	}
}

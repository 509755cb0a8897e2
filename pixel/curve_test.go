package pixel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

// Half of white's light is 0.735 in sRGB: code 188 of 255, and 48192 of 65535.
const halfLight = "0038 0038 0038 0038" // rgba_float16

func TestApplyCurveTakesTheNormalizedSideForSRGB(t *testing.T) {
	light := row(pixel.RGBAFloat16, unhex(t, halfLight))
	for f, want := range map[pixel.Format]string{
		pixel.BGRAUnorm8: "bcbcbc80", pixel.LuminanceUnorm8: "bc", pixel.RGBAUnorm16BE: "bc40 bc40 bc40 8000", pixel.RSnorm8: "5d",
	} {
		codes := converted(t, f, light, pixel.ApplyCurve)
		assert.Equal(t, unhex(t, want), codes.Pix, f)
		back := converted(t, pixel.RFloat32, codes, pixel.ApplyCurve)
		assert.InDelta(t, 0.5, reference(back.Format).Value(back.Pix, 0, false), 0.006, f)
	}
}

func TestApplyCurveOnChannelsLeavesAlphaLinear(t *testing.T) {
	light, codes := row(pixel.RGBAFloat16, unhex(t, halfLight)), unhex(t, "bcbcbc80")
	planesOf := func(f pixel.Format, pix []byte) (planes []pixel.Image) {
		for i := range 4 {
			planes = append(planes, row(f, pix[i*f.Size():][:f.Size()]))
		}
		return planes
	}
	for name, write := range map[string]func(dst []byte) error{
		"Rearrange": func(dst []byte) error {
			return pixel.Rearrange(row(pixel.RGBAUnorm8, dst), light, pixel.Swizzle{pixel.Z, pixel.Y, pixel.X, pixel.W}, pixel.ApplyCurve)
		},
		"Split": func(dst []byte) error { return pixel.Split(planesOf(pixel.RUnorm8, dst), light, pixel.ApplyCurve) },
		"Merge": func(dst []byte) error {
			return pixel.Merge(row(pixel.RGBAUnorm8, dst), planesOf(pixel.RFloat16, light.Pix), pixel.ApplyCurve)
		},
	} {
		got := make([]byte, 4)
		require.NoError(t, write(got), name)
		assert.Equal(t, codes, got, name)
	}

	want := converted(t, pixel.RGBAFloat16, row(pixel.SRGBAUnorm8, codes)).Pix
	split, merged := make([]byte, 8), make([]byte, 8)
	require.NoError(t, pixel.Split(planesOf(pixel.RFloat16, split), row(pixel.RGBAUnorm8, codes), pixel.ApplyCurve))
	require.NoError(t, pixel.Merge(row(pixel.RGBAFloat16, merged), planesOf(pixel.RUnorm8, codes), pixel.ApplyCurve))
	assert.Equal(t, want, split)
	assert.Equal(t, want, merged)
}

func TestApplyCurveThatWouldDoNothingIsAnError(t *testing.T) {
	const want = "ApplyCurve cannot tell"
	of := func(f pixel.Format) pixel.Image { return row(f, make([]byte, f.Size())) }
	for _, pair := range [][2]pixel.Format{
		{pixel.RUnorm8, pixel.RUnorm16}, {pixel.RUnorm8, pixel.RUnorm8}, {pixel.RFloat16, pixel.RFloat32}, {pixel.RUint8, pixel.RFloat32},
		{pixel.AUnorm8, pixel.RFloat32}, {pixel.DepthUnorm16, pixel.DepthFloat32},
	} {
		for _, images := range [][2]pixel.Image{{of(pair[0]), of(pair[1])}, {of(pair[1]), of(pair[0])}} {
			dst, src := images[0], images[1]
			assert.ErrorContains(t, pixel.Convert(dst, src, pixel.ApplyCurve), want)
			assert.ErrorContains(t, pixel.Rearrange(dst, src, pixel.Swizzle{pixel.X}, pixel.ApplyCurve), want)
			assert.ErrorContains(t, pixel.Split([]pixel.Image{dst}, src, pixel.ApplyCurve), want)
			assert.ErrorContains(t, pixel.Merge(dst, []pixel.Image{src}, pixel.ApplyCurve), want)
		}
	}
	assert.ErrorContains(t, pixel.ReadStencil(of(pixel.RFloat32), of(pixel.D24S8Unorm), pixel.ApplyCurve), want)
	assert.ErrorContains(t, pixel.WriteStencil(of(pixel.D24S8Unorm), of(pixel.RUint8), pixel.ApplyCurve), want)
}

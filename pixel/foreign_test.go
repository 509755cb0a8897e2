package pixel_test

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

// roundTrip checks both directions and returns the descriptions.
func roundTrip[T comparable](t *testing.T, to func(pixel.Format) (T, bool), from func(T) (pixel.Format, error)) (all []T) {
	t.Helper()
	for _, f := range formats {
		description, ok := to(f)
		if !ok {
			continue
		}
		back, err := from(description)
		assert.NoError(t, err)
		assert.Equal(t, f, back)
		premultiplied, _ := to(f.Premultiplied())
		assert.Equal(t, description, premultiplied)
		all = append(all, description)
	}
	return all
}

func parseAfter(prefix string) func(string) (pixel.Format, error) {
	return func(name string) (pixel.Format, error) { return pixel.ParseFormat(prefix + name) }
}

func TestForeignDescriptionsGoBothWays(t *testing.T) {
	assert.Len(t, roundTrip(t, pixel.Format.OpenCL, pixel.FromOpenCL), 97)
	assert.Len(t, roundTrip(t, pixel.Format.CUDA, pixel.FromCUDA), 37)
	assert.Len(t, roundTrip(t, pixel.Format.Vulkan, pixel.FromVulkan), 62)
	assert.Len(t, roundTrip(t, pixel.Format.DXGI, pixel.FromDXGI), 52)
	assert.Len(t, roundTrip(t, pixel.Format.DRM, pixel.FromDRM), 30)
	assert.Len(t, roundTrip(t, pixel.Format.DRMName, parseAfter("drm:")), 30)
	assert.Len(t, roundTrip(t, pixel.Format.FFmpeg, parseAfter("ffmpeg:")), 30)
	assert.Len(t, roundTrip(t, pixel.Format.Libyuv, parseAfter("libyuv:")), 14)
}

// header returns the names and values that pattern finds in an installed file.
func header(t *testing.T, path, pattern string) map[string]string {
	t.Helper()
	text, err := os.ReadFile("/usr/include/" + path)
	if err != nil {
		t.Skipf("%s is not installed", path)
	}
	values := map[string]string{}
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		values[m[1]] = m[2]
	}
	return values
}

// newerThanHeaders holds values that Debian 12's headers do not have yet.
var newerThanHeaders = map[string]string{"VK_FORMAT_A8_UNORM": "1000470001", "CL_UNORM_INT_2_101010_EXT": "0x10E5"}

func assertDefined(t *testing.T, values map[string]string, name string, number uint32) {
	t.Helper()
	text, ok := values[name]
	if !ok {
		text = newerThanHeaders[name]
	}
	want, err := strconv.ParseUint(text, 0, 32)
	require.NoError(t, err, name)
	assert.Equal(t, uint32(want), number, name)
}

func TestNumbersMatchTheHeaders(t *testing.T) {
	t.Run("Vulkan", func(t *testing.T) {
		values := header(t, "vulkan/vulkan_core.h", `(VK_FORMAT_\w+) = (\d+)`)
		for _, v := range roundTrip(t, pixel.Format.Vulkan, pixel.FromVulkan) {
			assertDefined(t, values, v.String(), uint32(v))
		}
	})
	t.Run("DXGI", func(t *testing.T) {
		values := header(t, "directx/dxgiformat.h", `(DXGI_FORMAT_\w+)\s*= (\d+)`)
		for _, d := range roundTrip(t, pixel.Format.DXGI, pixel.FromDXGI) {
			assertDefined(t, values, d.String(), uint32(d))
		}
	})
	t.Run("OpenCL", func(t *testing.T) {
		values := header(t, "CL/cl.h", `#define (CL_\w+)\s+(0x\w+)`)
		for order := pixel.CLOrder(0x10b0); order <= 0x10c3; order++ {
			if order != 0x10be { // newer headers have CL_DEPTH_STENCIL in cl_gl.h
				assertDefined(t, values, order.String(), uint32(order))
			}
		}
		values["CL_UNORM_INT24"] = "0x10DF" // likewise
		for _, c := range roundTrip(t, pixel.Format.OpenCL, pixel.FromOpenCL) {
			assertDefined(t, values, c.Type.String(), uint32(c.Type))
		}
	})
	t.Run("DRM", func(t *testing.T) {
		values := header(t, "libdrm/drm_fourcc.h", `#define (DRM_FORMAT_\w+)\s+fourcc_code\((.*?)\)`)
		for _, f := range formats {
			if c, ok := f.DRM(); ok {
				name, _ := f.DRMName()
				v := values[name] // 'A', 'R', '2', '4'
				require.Len(t, v, 18, name)
				assert.Equal(t, uint32(v[1])|uint32(v[6])<<8|uint32(v[11])<<16|uint32(v[16])<<24, uint32(c), name)
			}
		}
	})
}

func TestOpenCL(t *testing.T) {
	for c, want := range map[pixel.CLFormat]pixel.Format{
		{0x10b6, 0x10d2}: pixel.BGRAUnorm8, {0x10b3, 0x10dd}: pixel.RAFloat16, {0x10be, 0x10df}: pixel.D24S8Unorm,
		{0x10bf, 0x10d2}: pixel.SRGBXUnorm8, {0x10bc, 0x10d4}: pixel.B5G6R5Unorm, {0x10b5, 0x10e0}: pixel.A2B10G10R10Unorm,
	} {
		got, err := pixel.FromOpenCL(c)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, c := range []pixel.CLFormat{{}, {0x10b4, 0x10d2}, {0x10b6, 0x10d3}, {0x10b9, 0x10da}} {
		_, err := pixel.FromOpenCL(c)
		assert.ErrorContains(t, err, c.String())
	}
}

func TestCUDA(t *testing.T) {
	for f, want := range map[pixel.Format]struct {
		kind int32
		text string
	}{
		pixel.RSint8:           {0, "Signed 8/0/0/0"},
		pixel.RGBAUint32:       {1, "Unsigned 32/32/32/32"},
		pixel.RGFloat16:        {2, "Float 16/16/0/0"},
		pixel.RGBAUnorm8:       {7, "UnsignedNormalized8X4 8/8/8/8"},
		pixel.RUnorm16:         {8, "UnsignedNormalized16X1 16/0/0/0"},
		pixel.RGSnorm16:        {15, "SignedNormalized16X2 16/16/0/0"},
		pixel.R10G10B10A2Unorm: {31, "UnsignedNormalized1010102 10/10/10/2"},
	} {
		d, _ := f.CUDA()
		assert.Equal(t, want.kind, int32(d.Kind))
		assert.Equal(t, "cudaChannelFormatKind"+want.text, d.String())
	}
	for d, want := range map[pixel.CUDADesc]string{
		{8, 8, 8, 8, 17}:                 "cudaChannelFormatKindUnsignedBlockCompressed1 is block-compressed",
		{8, 8, 8, 8, 30}:                 "cudaChannelFormatKindUnsignedBlockCompressed7SRGB is block-compressed",
		{8, 8, 8, 0, pixel.CUDANV12}:     "pixel/yuv",
		{8, 8, 8, 0, pixel.CUDAUnsigned}: "1, 2 or 4",
		{0, 0, 0, 0, pixel.CUDANone}:     "cudaChannelFormatKindNone",
		{8, 0, 0, 0, -1}:                 "cudaChannelFormatKind(-1)",
	} {
		_, err := pixel.FromCUDA(d)
		assert.ErrorContains(t, err, want)
	}
}

func TestUnknownNumbersAreNamed(t *testing.T) {
	_, err := pixel.FromVulkan(131)
	assert.ErrorContains(t, err, "VkFormat(131)")
	_, err = pixel.FromDXGI(0)
	assert.ErrorContains(t, err, "DXGI_FORMAT(0)")
	_, err = pixel.FromDRM(0x3231564e)
	assert.ErrorContains(t, err, "NV12")
	_, err = pixel.FromDRM(0x1b)
	assert.ErrorContains(t, err, "FourCC(0x")
}

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var writeFormatsPage = flag.Bool("write-pixel-formats", false, "write docs/pixel-formats.md")

func TestFormatsListsForeignNames(t *testing.T) {
	r := bufcast(t, "", "formats")
	assert.Zero(t, r.status)
	assert.Regexp(t, `\ne4m3fn +8\n`, r.out)
	assert.Regexp(t, `\nbgra_unorm8 +4 +B8 G8 R8 A8 +ZYXW +vk:B8G8R8A8_UNORM, dxgi:B8G8R8A8_UNORM, `+
		`drm:ARGB8888, drm:AR24, ffmpeg:bgra, libyuv:ARGB, CL_BGRA/CL_UNORM_INT8\n`, r.out)
	assert.Regexp(t, `\ni420 +8 +4:2:0 +drm:YU12, .*; in full range, ffmpeg:yuvj420p`, r.out)
	assert.Regexp(t, `\ny210 +10 +4:2:2 `, r.out)

	var report formatsReport
	require.NoError(t, json.Unmarshal([]byte(bufcast(t, "", "formats", "--json").out), &report))
	assert.Len(t, report.Pixels, 122)
	assert.Equal(t, "cudaChannelFormatKindUnsignedNormalized8X1 8/0/0/0", report.Pixels[0].CUDA)
}

const formatsPageHead = `# Pixel formats

<!-- Written by "make pixel-formats". Edit the code, not this page. -->

A name lists the channels in memory order, and the fields of a packed word from the lowest bit up. Words are
little-endian unless the name ends in ` + "`be`" + `. L is luminance, I intensity, D depth, S stencil, E a shared exponent and X
padding. The swizzle says which stored channel (X, Y, Z, W) or constant each of R, G, B and A reads.
[pixels.md](pixels.md) has the rules of conversion.

Vulkan's, DXGI's, DRM's and CUDA's names are shown without their common prefixes.

| name | bytes | channels | swizzle | OpenCL | CUDA | Vulkan | DXGI | DRM | fourcc | ffmpeg | libyuv |
|---|---|---|---|---|---|---|---|---|---|---|---|
`

func TestFormatsPageIsCurrent(t *testing.T) {
	const path = "../../docs/pixel-formats.md"
	short := strings.NewReplacer("cudaChannelFormatKind", "", "VK_FORMAT_", "", "DXGI_FORMAT_", "", "DRM_FORMAT_", "", "/CL_", ", CL_")
	page := []byte(formatsPageHead)
	for _, r := range listFormats().Pixels {
		others := strings.Join([]string{r.OpenCL, r.CUDA, r.Vulkan, r.DXGI, r.DRM, r.FourCC, r.FFmpeg, r.Libyuv}, " | ")
		page = fmt.Appendf(page, "| `%s` | %d | %s | %s | %s |\n", r.Name, r.Bytes, r.layout(), r.Swizzle, short.Replace(others))
	}
	if *writeFormatsPage {
		require.NoError(t, os.WriteFile(path, page, 0o666))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(page), string(got), "run make pixel-formats")
}

package yuv_test

import (
	"encoding/binary"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func found(t *testing.T) func(yuv.Layout, error) yuv.Layout {
	return func(l yuv.Layout, err error) yuv.Layout {
		t.Helper()
		require.NoError(t, err)
		return l
	}
}

func TestNamesRoundTrip(t *testing.T) {
	must := found(t)
	for l := range yuv.Layouts() {
		for _, name := range append(l.OtherNames(), strings.ToUpper(l.String())) {
			assert.Equal(t, l, must(yuv.ParseLayout(name)), name)
		}
		if drm, ok := l.DRM(); ok {
			assert.Equal(t, l, must(yuv.FromDRM(drm)))
		}
		if v4l2, ok := l.V4L2(); ok {
			assert.Equal(t, l, must(yuv.FromV4L2(v4l2)))
		}
		if dxgi, ok := l.DXGI(); ok {
			assert.Equal(t, l, must(yuv.FromDXGI(dxgi)))
		}
		cuda, ok := l.CUDA()
		if assert.Equal(t, l == yuv.NV12, ok); ok {
			assert.Equal(t, l, must(yuv.FromCUDA(cuda)))
		}
	}
}

// Names that are newer than a header are not found in it, so a few may be missing.
func TestNumbersAreThoseOfTheHeaders(t *testing.T) {
	const fourCC = `\s+\w*fourcc\w*\('(.)', '(.)', '(.)', '(.)'\)`
	for system, h := range map[string]struct {
		path, pattern string
		least         int
		lookUp        func(uint32) (yuv.Layout, error)
	}{
		"drm":  {"libdrm/drm_fourcc.h", `define (DRM_FORMAT_\w+)` + fourCC, 14, func(n uint32) (yuv.Layout, error) { return yuv.FromDRM(pixel.FourCC(n)) }},
		"v4l2": {"linux/videodev2.h", `define (V4L2_PIX_FMT_\w+)` + fourCC, 20, func(n uint32) (yuv.Layout, error) { return yuv.FromV4L2(pixel.FourCC(n)) }},
		"dxgi": {"directx/dxgiformat.h", `(DXGI_FORMAT_\w+)\s*= (\d+)`, 6, func(n uint32) (yuv.Layout, error) { return yuv.FromDXGI(pixel.DXGIFormat(n)) }},
	} {
		t.Run(system, func(t *testing.T) {
			text, err := os.ReadFile("/usr/include/" + h.path)
			if err != nil {
				t.Skip(err)
			}
			known := 0
			for _, match := range regexp.MustCompile(h.pattern).FindAllStringSubmatch(string(text), -1) {
				number, _ := strconv.ParseUint(match[2], 10, 32)
				if code := strings.Join(match[2:], ""); len(match) > 3 {
					number = uint64(binary.LittleEndian.Uint32([]byte(code)))
				}
				if byName, err := yuv.ParseLayout(system + ":" + match[1]); err == nil {
					known++
					assert.Equal(t, byName, found(t)(h.lookUp(uint32(number))), match[1])
				}
			}
			assert.GreaterOrEqual(t, known, h.least)
		})
	}
}

func TestNamesThatStateARange(t *testing.T) {
	for name, want := range map[string]yuv.Range{"ffmpeg:yuvj422p": yuv.Full, "libyuv:J422": yuv.Full, "ffmpeg:yuv422p": 0} {
		l, r, err := yuv.ParseLayoutAndRange(name)
		assert.Equal(t, yuv.I422, found(t)(l, err))
		assert.Equal(t, want, r, name)
	}
}

func TestUnknownNamesListTheNearOnes(t *testing.T) {
	for name, want := range map[string]string{
		"yuv420p":            "are ffmpeg:yuv420p",
		"ffmpeg:yuv420p10":   "ffmpeg:yuv420p10le",
		"ffmpeg:yuv420p10be": "are ffmpeg:yuv420p10le",
		"i420p14":            "are i420p10, i420p12, i420p16",
		"mjpeg":              "names look like",
	} {
		_, err := yuv.ParseLayout(name)
		assert.ErrorContains(t, err, want)
	}
}

func TestForeignValues(t *testing.T) {
	must := found(t)
	assert.Equal(t, yuv.I420, must(yuv.FromDRM(0x32315559)))
	assert.Equal(t, yuv.I422, must(yuv.FromV4L2(0x50323234)))
	assert.Equal(t, yuv.NV12, must(yuv.FromV4L2(0x32314d4e)))
	assert.Equal(t, yuv.YV12, must(yuv.ParseLayout("drm:DRM_FORMAT_YVU420")))
	assert.Equal(t, yuv.I444, must(yuv.ParseLayout("v4l2:V4L2_PIX_FMT_YUV444M")))
	assert.Equal(t, yuv.NV12, must(yuv.FromCUDA(pixel.CUDADesc{X: 8, Y: 8, Z: 8, Kind: 4})))

	// V4L2's YUV444 is a packed format of 16 bits, unlike DRM's.
	for _, name := range []string{"", "yuv420p", "v4l2:YUV444", "drm:", "ycbcr411"} {
		_, err := yuv.ParseLayout(name)
		assert.ErrorContains(t, err, "unknown YUV layout", name)
	}
	_, err := yuv.FromV4L2(0x47504a4d)
	assert.ErrorContains(t, err, "MJPG")
	_, err = yuv.FromCUDA(pixel.CUDADesc{X: 8, Kind: pixel.CUDAUnsigned})
	assert.ErrorContains(t, err, "pixel.FromCUDA")
	_, ok := yuv.Layout(200).DRM()
	assert.False(t, ok)
}

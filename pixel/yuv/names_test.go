package yuv_test

import (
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
		drm, _ := l.DRM()
		v4l2, _ := l.V4L2()
		assert.Equal(t, l, must(yuv.FromDRM(drm)))
		assert.Equal(t, l, must(yuv.FromV4L2(v4l2)))
		cuda, ok := l.CUDA()
		if assert.Equal(t, l == yuv.NV12, ok); ok {
			assert.Equal(t, l, must(yuv.FromCUDA(cuda)))
		}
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

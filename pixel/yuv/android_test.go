package yuv_test

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestAndroidViewsOfOnePlaneAreJoined(t *testing.T) {
	const width, height, pitch = 6, 4, 8
	y, chroma := yuv.Plane{Pix: noise(width * height)}, noise(pitch+width)
	first, second := yuv.Plane{Pix: slices.Clip(chroma[:len(chroma)-1]), Pitch: pitch}, yuv.Plane{Pix: chroma[1:], Pitch: pitch}
	for l, planes := range map[yuv.Layout][2]yuv.Plane{yuv.NV12: {first, second}, yuv.NV21: {second, first}} {
		f, err := yuv.FromAndroid(width, height, y, planes[0], planes[1], 2)
		require.NoError(t, err)
		assert.Equal(t, yuv.Frame{Layout: l, Width: width, Height: height, Planes: [3]yuv.Plane{y, {Pix: chroma, Pitch: pitch}}}, f)
	}
	f, err := yuv.FromAndroid(width, height, y, first, second, 1)
	require.NoError(t, err)
	assert.Equal(t, yuv.I420, f.Layout)

	_, err = yuv.FromAndroid(width, height, y, first, second, 3)
	assert.ErrorContains(t, err, "pixel stride of 3")
	second.Pix = second.Pix[:len(second.Pix)-1]
	_, err = yuv.FromAndroid(width, height, y, first, second, 2)
	assert.ErrorIs(t, err, io.ErrShortBuffer)
}

func TestAndroidCopiesAreReadToTheirLastByte(t *testing.T) {
	c := newChecker(t)
	for l := range yuv.Layouts() {
		for range 8 / frametest.Thin(8) {
			size := randomSize(c)
			dst, src := c.RandomCrop(l, size), c.RandomCrop(frametest.Android, size)
			c.OnEveryTier(t, yuv.Tier, func() []byte { return c.Convert(t, dst, src) })
			c.Decode(t, [...]pixel.Format{pixel.BGRAUnorm8, pixel.R10G10B10A2Unorm, pixel.RGBFloat32}[l%3], src)
		}
	}
	f, err := yuv.FromAndroid(4, 2, yuv.Plane{Pix: noise(8)}, yuv.Plane{Pix: noise(3)}, yuv.Plane{Pix: noise(3)}, 2)
	require.NoError(t, err)
	assert.ErrorContains(t, yuv.Convert(f, stated(t, yuv.I420, 4, 2, 0, 0)), "read but not written")
}

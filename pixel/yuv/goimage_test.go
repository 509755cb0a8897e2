package yuv_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestViewsAgreeWithPackageImage(t *testing.T) {
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		for _, origin := range []image.Point{{0, 0}, {5, 3}, {-89, -6}, {-102, -9}} {
			whole := image.NewYCbCr(image.Rect(0, 0, 90, 7).Add(origin), ratio)
			data := noise(3 * len(whole.Y))
			copy(whole.Cr, data[copy(whole.Cb, data[copy(whole.Y, data):]):])
			for inset := range 4 {
				m, _ := whole.SubImage(whole.Rect.Inset(inset)).(*image.YCbCr)
				checkView(t, m)
			}
		}
	}
}

func checkView(t *testing.T, m *image.YCbCr) {
	f, err := yuv.View(m)
	require.NoError(t, err)
	back, err := f.YCbCr()
	require.NoError(t, err)
	assert.Same(t, &m.Cr[0], &back.Cr[0])
	full := stated(t, yuv.I444, f.Width, f.Height, 0, 0)
	require.NoError(t, yuv.Convert(full, f))
	bytes, words := newImage(t, pixel.RGBUnorm8, f.Width, f.Height), newImage(t, pixel.RUnorm16, f.Width, f.Height)
	require.NoError(t, yuv.Decode(bytes, f))
	require.NoError(t, yuv.Decode(words, f))
	for i := range f.Width * f.Height {
		x, y := i%f.Width, i/f.Width
		want := m.YCbCrAt(m.Rect.Min.X+x, m.Rect.Min.Y+y)
		r, g, b, _ := want.RGBA()
		near := func(got byte, want uint32) bool { return max(257*int(got)-int(want), int(want)-257*int(got)) < 2*257 }
		if want != back.YCbCrAt(back.Rect.Min.X+x, back.Rect.Min.Y+y) ||
			[3]byte{full.Planes[0].Pix[i], full.Planes[1].Pix[i], full.Planes[2].Pix[i]} != [3]byte{want.Y, want.Cb, want.Cr} ||
			!near(bytes.Pix[3*i], r) || !near(bytes.Pix[3*i+1], g) || !near(bytes.Pix[3*i+2], b) || !near(words.Pix[2*i+1], r) {
			t.Fatalf("%v %v: pixel (%d, %d) is not %v", m.SubsampleRatio, m.Rect, x, y, want)
		}
	}
}

func TestGoImagesThatCannotBeShared(t *testing.T) {
	r := image.Rect(0, 0, 4, 4)
	for want, m := range map[string]*image.YCbCr{
		"nil": nil, "subsample ratio": {SubsampleRatio: 9}, "stride of 0": {Rect: r}, "the buffer has": {Rect: r, YStride: 4, CStride: 4},
		"both sides of zero": image.NewYCbCr(r.Sub(image.Pt(2, 2)), image.YCbCrSubsampleRatio420),
	} {
		_, err := yuv.View(m)
		assert.ErrorContains(t, err, want)
	}
	rare, err := yuv.View(image.NewYCbCr(r, image.YCbCrSubsampleRatio411))
	require.NoError(t, err)
	assert.ErrorContains(t, yuv.Encode(rare, newImage(t, pixel.RGBUnorm8, 4, 4)), "read but not written")

	uneven := stated(t, yuv.I420, 4, 2, yuv.BT601, yuv.Full)
	uneven.Planes[2].Pitch = 9
	for want, f := range map[string]yuv.Frame{
		"three planes": stated(t, yuv.NV12, 4, 4, yuv.BT601, yuv.Full), "is bt709": stated(t, yuv.I420, 4, 4, yuv.BT709, yuv.Full),
		"range is not stated": stated(t, yuv.I420, 4, 4, yuv.BT601, 0), "one chroma stride": uneven,
	} {
		_, err := f.YCbCr()
		assert.ErrorContains(t, err, want)
	}
}

func TestYV12SwapsItsPlanesForGo(t *testing.T) {
	f := wrap(t, yuv.YV12, 1, 1, []byte("yvu"))
	f.Range = yuv.Full
	m, err := f.YCbCr()
	require.NoError(t, err)
	assert.Equal(t, "yuv", string(m.Y)+string(m.Cb)+string(m.Cr))
}

package yuv_test

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func wrap(t *testing.T, l yuv.Layout, width, height int, packed []byte) yuv.Frame {
	t.Helper()
	f, err := yuv.Wrap(l, width, height, packed)
	require.NoError(t, err)
	f.Matrix, f.Range = yuv.BT601, yuv.Limited
	return f
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestKnownColours(t *testing.T) {
	m := newImage(t, pixel.RGBUnorm8, 1, 1)
	for l, want := range map[yuv.Layout][]byte{yuv.NV12: {254, 0, 0}, yuv.NV21: {15, 63, 255}, yuv.I420: {254, 0, 0}, yuv.YV12: {15, 63, 255}} {
		require.NoError(t, yuv.Decode(m, wrap(t, l, 1, 1, []byte{81, 90, 240})))
		assert.Equal(t, want, m.Pix, l)
	}
	packed := make([]byte, 17)
	red := pixel.Image{Pix: bytes.Repeat([]byte{255, 0, 0}, 9), Format: pixel.RGBUnorm8, Width: 3, Height: 3}
	require.NoError(t, yuv.Encode(wrap(t, yuv.I420, 3, 3, packed), red))
	assert.Equal(t, []byte{81, 81, 81, 81, 81, 81, 81, 81, 81, 90, 90, 90, 90, 240, 240, 240, 240}, packed)
}

func TestFullRangeKeepsEveryGray(t *testing.T) {
	grays, back := newImage(t, pixel.RGBUnorm8, 256, 1), newImage(t, pixel.RGBUnorm8, 256, 1)
	for i := range grays.Pix {
		grays.Pix[i] = byte(i / 3)
	}
	for m := yuv.BT601; m <= yuv.BT2020; m++ {
		for l := range yuv.Layouts() {
			f := stated(t, l, 256, 1, m, yuv.Full)
			require.NoError(t, yuv.Encode(f, grays))
			require.NoError(t, yuv.Decode(back, f))
			assert.Equal(t, grays.Pix, back.Pix, l)
		}
	}
}

// Parts go through the code for edges, which must agree with that for the middle.
func TestPartsGiveTheBitsOfTheWhole(t *testing.T) {
	const width, height = 70, 6
	for l := range yuv.Layouts() {
		src := wrap(t, l, width, height, noise(6*width*height))
		for _, f := range []pixel.Format{pixel.BGRAUnorm8, pixel.R10G10B10A2Unorm, pixel.RGBAFloat32} {
			whole, parts := newImage(t, f, width, height), newImage(t, f, width, height)
			require.NoError(t, yuv.Decode(whole, src))
			for n := range 6 * 2 {
				r := image.Rect(0, 0, 13, 3).Add(image.Pt(n/2*13, n%2*3))
				require.NoError(t, yuv.Decode(parts.Sub(r), src.Sub(image.Rect(r.Min.X, 0, width, height)).Sub(r.Sub(image.Pt(r.Min.X, 0)))))
			}
			assert.Equal(t, whole.Pix, parts.Pix, l)
		}
		for _, to := range []yuv.Layout{yuv.I444, yuv.P410, yuv.I444P16} {
			whole, parts := stated(t, to, width, height, 0, 0), stated(t, to, width, height, 0, 0)
			require.NoError(t, yuv.Convert(whole, src))
			for x := range width {
				r := image.Rect(x, 0, x+1, height)
				require.NoError(t, yuv.Convert(parts.Sub(r), src.Sub(r)))
			}
			assert.Equal(t, whole, parts, "%v to %v", l, to)
		}
	}
}

func TestTenBitPixelsAreFloatsRounded(t *testing.T) {
	const width, height = 256, 8
	for l := range yuv.Layouts() {
		src, floats := wrap(t, l, width, height, noise(6*width*height)), newImage(t, pixel.RGBFloat32, width, height)
		require.NoError(t, yuv.Decode(floats, src))
		for _, f := range []pixel.Format{pixel.R10G10B10A2Unorm, pixel.B10G10R10X2Unorm} {
			want, got := newImage(t, f, width, height), newImage(t, f, width, height)
			require.NoError(t, pixel.Convert(want, floats))
			require.NoError(t, yuv.Decode(got, src))
			assert.True(t, bytes.Equal(want.Pix, got.Pix), "%v to %v", l, f)
		}
	}
}

func TestKnownDepths(t *testing.T) {
	for _, c := range []struct {
		to, from  yuv.Layout
		r         yuv.Range
		want, src []byte
	}{
		{yuv.I444P10, yuv.I444, yuv.Limited, []byte{0xac, 3, 0, 2, 0xfc, 3}, []byte{235, 128, 255}},
		{yuv.I444P16, yuv.I444, yuv.Full, []byte{0xff, 0xff, 0, 0x80, 0x7f, 0xff}, []byte{255, 128, 255}},
		{yuv.I444, yuv.I444P10, yuv.Limited, []byte{255, 2, 1}, []byte{0xff, 3, 6, 0, 5, 0xfc}}, // saturates, rounds up, ignores bits
		{yuv.P012, yuv.Gray8, yuv.Limited, []byte{0, 16, 0, 0x80, 0, 0x80}, []byte{16}},
	} {
		got := make([]byte, len(c.want))
		dst, src := wrap(t, c.to, 1, 1, got), wrap(t, c.from, 1, 1, c.src)
		dst.Range, src.Range = c.r, c.r
		require.NoError(t, yuv.Convert(dst, src))
		assert.Equal(t, c.want, got, c)
	}
}

func TestGrayNeedsAMatrixOnlyToBeWritten(t *testing.T) {
	frame, m := wrap(t, yuv.Gray8, 2, 1, []byte{16, 235}), newImage(t, pixel.LuminanceUnorm8, 2, 1)
	frame.Matrix = 0
	require.NoError(t, yuv.Decode(m, frame))
	assert.Equal(t, []byte{0, 255}, m.Pix)
	assert.ErrorContains(t, yuv.Encode(frame, m), "Matrix is not stated")
}

func TestStreamedOutputsEqualCachedOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("the frames are large")
	}
	const width, height = 4096, 2100
	m := pixel.Image{Pix: noise(4*width*height + 1)[1:], Format: pixel.BGRAUnorm8, Width: width, Height: height}
	whole, parts := stated(t, yuv.I420, width, height, yuv.BT709, yuv.Full), stated(t, yuv.I420, width, height, yuv.BT709, yuv.Full)
	decoded := newImage(t, m.Format, width, height)
	require.NoError(t, yuv.Encode(whole, m))
	for y := 0; y < height; y += 100 {
		r := image.Rect(0, y, width, y+100)
		require.NoError(t, yuv.Encode(parts.Sub(r), m.Sub(r)))
		require.NoError(t, yuv.Decode(decoded.Sub(r), whole.Sub(r)))
	}
	require.NoError(t, yuv.Decode(m, parts))
	assert.True(t, bytes.Equal(decoded.Pix, m.Pix))

	deep := wrap(t, yuv.P016, width, height, m.Pix[:3*width*height]) // off its cache lines, on pages that exist
	deep.Matrix, deep.Range = whole.Matrix, whole.Range
	clear(parts.Planes[0].Pix)
	clear(parts.Planes[2].Pix)
	require.NoError(t, yuv.Convert(deep, whole))
	require.NoError(t, yuv.Convert(parts, deep))
	assert.True(t, reflect.DeepEqual(whole, parts))
}

// A whole frame of this size runs with large tiles and long copies, and its parts do not.
func TestWarmFramesEqualTheirParts(t *testing.T) {
	const width, height, rows = 1024, 640, 8
	data := noise(4 * width * height)
	for _, pair := range [][2]yuv.Layout{{yuv.I420, yuv.NV12}, {yuv.NV21, yuv.Gray8}, {yuv.I420P10, yuv.Y210}, {yuv.YUYV, yuv.I420}, {yuv.NV12, yuv.I444}} {
		src, whole, parts := wrap(t, pair[1], width, height, data), stated(t, pair[0], width, height, 0, 0), stated(t, pair[0], width, height, 0, 0)
		require.NoError(t, yuv.Convert(whole, src))
		for y := 0; y < height; y += rows {
			r := image.Rect(0, y, width, y+rows)
			require.NoError(t, yuv.Convert(parts.Sub(r), src.Sub(r)))
		}
		assert.True(t, reflect.DeepEqual(whole, parts), pair)
	}
}

func TestConvertInPlace(t *testing.T) {
	for _, pair := range [][2]yuv.Layout{{yuv.NV21, yuv.NV12}, {yuv.UYVY, yuv.YUYV}, {yuv.P010, yuv.P010}} {
		const width, height = 1001, 3
		data, want := noise(4*width*height), noise(4*width*height)
		require.NoError(t, yuv.Convert(wrap(t, pair[0], width, height, want), wrap(t, pair[1], width, height, data)))
		require.NoError(t, yuv.Convert(wrap(t, pair[0], width, height, data), wrap(t, pair[1], width, height, data)))
		assert.Equal(t, want, data, pair)
	}
}

func TestFrameSize(t *testing.T) {
	for _, c := range []struct {
		l                         yuv.Layout
		width, pitch, size, least int
	}{
		{yuv.I420, 3, 0, 17, 17}, {yuv.NV12, 3, 0, 17, 17}, {yuv.NV12, 3, 3, 17, 17}, {yuv.NV12, 3, 8, 40, 36}, {yuv.YV12, 3, 7, 37, 35},
		{yuv.I422, 4, 8, 48, 46}, {yuv.I444, 3, 5, 45, 43}, {yuv.YUYV, 3, 0, 24, 24}, {yuv.P010, 3, 0, 34, 34}, {yuv.P010, 0, 0, 0, 0},
		{yuv.I420P10, 3, 6, 34, 34}, {yuv.NV24, 3, 4, 36, 34}, {yuv.Y210, 3, 0, 48, 48}, {yuv.Gray12, 3, 8, 24, 22},
	} {
		size, least, err := c.l.FrameSize(c.width, 3, c.pitch)
		require.NoError(t, err)
		assert.Equal(t, [2]int{c.size, c.least}, [2]int{size, least}, c)
		f, err := yuv.WrapPitched(c.l, c.width, 3, c.pitch, make([]byte, least))
		require.NoError(t, err)
		require.NoError(t, f.Validate())
	}
	_, err := yuv.Wrap(yuv.I420, 3, 3, make([]byte, 16))
	assert.ErrorContains(t, err, "need 17 bytes")
	_, err = yuv.New(yuv.I444, math.MaxInt/2, 1)
	assert.ErrorContains(t, err, "too large")
	_, err = yuv.New(yuv.I444, 1<<20, 1<<20)
	assert.Error(t, err)
}

func TestRefusalsWriteNothing(t *testing.T) {
	for want, spoil := range map[string]func(*yuv.Frame, *pixel.Image){
		"Matrix is not stated": func(f *yuv.Frame, _ *pixel.Image) { f.Matrix = 0 },
		"Range is not stated":  func(f *yuv.Frame, _ *pixel.Image) { f.Range = 0 },
		"not a matrix":         func(f *yuv.Frame, _ *pixel.Image) { f.Matrix = 4 },
		"not a range":          func(f *yuv.Frame, _ *pixel.Image) { f.Range = 3 },
		"no YUV layout":        func(f *yuv.Frame, _ *pixel.Image) { f.Layout = 0 },
		"not a YUV layout":     func(f *yuv.Frame, _ *pixel.Image) { f.Layout = 99 },
		"negative":             func(f *yuv.Frame, _ *pixel.Image) { f.Height = -2 },
		"plane 2 of i420":      func(f *yuv.Frame, _ *pixel.Image) { f.Layout = yuv.I420 },
		"row pitch 1":          func(f *yuv.Frame, _ *pixel.Image) { f.Planes[1].Pitch = 1 },
		"layout of a crop":     func(f *yuv.Frame, _ *pixel.Image) { *f = f.Sub(image.Rect(1, 1, 2, 2)); f.Layout = yuv.I444 },
		"use Sub":              func(_ *yuv.Frame, m *pixel.Image) { m.Width = 1 },
		"relabel":              func(_ *yuv.Frame, m *pixel.Image) { m.Format = pixel.RUint8 },
		"no pixel format":      func(_ *yuv.Frame, m *pixel.Image) { m.Format = 0 },
		"one slice":            func(_ *yuv.Frame, m *pixel.Image) { m.Depth = 2 },
		"overlaps":             func(f *yuv.Frame, m *pixel.Image) { m.Pix = f.Planes[0].Pix },
	} {
		data := noise(14)
		f, m := wrap(t, yuv.NV12, 2, 2, data), pixel.Image{Pix: data[6:], Format: pixel.RUnorm8, Width: 2, Height: 2}
		spoil(&f, &m)
		assert.ErrorContains(t, yuv.Decode(m, f), want)
		assert.ErrorContains(t, yuv.Encode(f, m), want)
		assert.Equal(t, noise(14), data)
	}
	assert.ErrorContains(t, yuv.Decode(pixel.Image{}, yuv.Frame{}, pixel.ApplyCurve, pixel.KeepEncoding), "contradict")
}

func TestConvertRefusals(t *testing.T) {
	for want, spoil := range map[string]func(dst, src *yuv.Frame){
		"matrix is bt601":        func(dst, _ *yuv.Frame) { dst.Matrix = yuv.BT709 },
		"range is limited":       func(dst, _ *yuv.Frame) { dst.Range = yuv.Full },
		"use Sub":                func(dst, _ *yuv.Frame) { dst.Width = 1 },
		"planes 1 and 2 overlap": func(dst, _ *yuv.Frame) { dst.Planes[2] = dst.Planes[1] },
		"overlaps the source":    func(dst, src *yuv.Frame) { dst.Planes = src.Planes },
		"source: plane 0":        func(_, src *yuv.Frame) { src.Planes[0].Pix = nil },
	} {
		data := noise(12)
		dst, src := wrap(t, yuv.YV12, 2, 2, data), wrap(t, yuv.I420, 2, 2, data[6:])
		spoil(&dst, &src)
		assert.ErrorContains(t, yuv.Convert(dst, src), want)
		assert.Equal(t, noise(12), data)
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	for _, format := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBAFloat16} {
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			var a, b, pix [8 * 5 * 5]byte
			src, errSrc := yuv.Wrap(yuv.NV12, 5, 5, a[:])
			dst, errDst := yuv.Wrap(yuv.YUYV, 5, 5, b[:])
			src.Matrix, src.Range = yuv.BT709, yuv.Full
			m, r := pixel.Image{Pix: pix[:], Format: format, Width: 5, Height: 5}, image.Rect(1, 1, 4, 4)
			if errSrc != nil || errDst != nil || yuv.Decode(m, src, pixel.FlipY) != nil || yuv.Encode(src, m) != nil || yuv.Convert(dst.Sub(r), src.Sub(r)) != nil {
				t.Fail()
			}
		}))
	}
}

package yuv_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestTurnedCropsMatchTheFormulas(t *testing.T) {
	c, layouts := frametest.NewChecker(t, 1<<18), slices.Collect(yuv.Layouts())
	sources := append(slices.Clone(layouts), frametest.Android)
	c.Seed(19)
	for i := range 128 / frametest.Thin(8) {
		c.Turn = pixelref.Turns()[c.Random.IntN(8)]
		// The long sides take several tiles.
		size := image.Pt(1+c.Random.IntN(24), 1+c.Random.IntN(24))
		switch i % 32 {
		case 0, 10, 20:
			size = image.Pt(1+c.Random.IntN(3), 300+c.Random.IntN(200))
		case 7:
			size = image.Pt(4200+c.Random.IntN(2000), 1+c.Random.IntN(2))
		}
		from, to := sources[c.Random.IntN(len(sources))], layouts[c.Random.IntN(len(layouts))]
		c.Decode(t, pixel.BGRAUnorm8, c.RandomCrop(from, size))
		c.Encode(t, c.RandomCrop(to, size), pixel.RGBUnorm8)
		c.Convert(t, c.RandomCrop(to, size), c.RandomCrop(from, size))
		c.Convert(t, c.RandomCrop(to, size), c.RandomCrop(to, size))
	}
}

// noisyFrame also returns all the frame's bytes.
func noisyFrame(t *testing.T, l yuv.Layout, width, height int) (yuv.Frame, []byte) {
	size, _, err := l.FrameSize(width, height, 0)
	require.NoError(t, err)
	packed := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(packed)
	f, err := yuv.Wrap(l, width, height, packed)
	require.NoError(t, err)
	f.Matrix, f.Range = yuv.BT709, yuv.Limited
	return f, packed
}

func TestDecodingTurnedGivesTheTurnedPixels(t *testing.T) {
	var frames []yuv.Frame
	for l := range yuv.Layouts() {
		f, _ := noisyFrame(t, l, 141, 70)
		frames = append(frames, f)
	}
	for _, ratio := range []image.YCbCrSubsampleRatio{image.YCbCrSubsampleRatio440, image.YCbCrSubsampleRatio411, image.YCbCrSubsampleRatio410} {
		jpeg := image.NewYCbCr(image.Rect(0, 0, 141, 70), ratio)
		for i, plane := range [][]byte{jpeg.Y, jpeg.Cb, jpeg.Cr} {
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(plane)
		}
		f, err := yuv.View(jpeg)
		require.NoError(t, err)
		frames = append(frames, f)
	}
	formats := []pixel.Format{pixel.RGBAUnorm8, pixel.RGBUnorm8, pixel.B10G10R10A2Unorm, pixel.RGBAUnorm16, pixel.RGBFloat32}
	for i := 0; i < 7*len(frames); i += frametest.Thin(9) {
		src, turn, format := frames[i/7].Sub(image.Rect(i%4, i%3, 141, 70)), pixel.Upright(2+i%7), formats[i%len(formats)]
		plain, err := pixel.New(format, src.Width, src.Height)
		require.NoError(t, err)
		require.NoError(t, yuv.Decode(plain, src))
		width, height := turn.Size(src.Width, src.Height)
		want := pixel.Image{Pix: make([]byte, len(plain.Pix)), Format: format, Width: width, Height: height}
		got := want
		got.Pix = bytes.Clone(want.Pix)
		require.NoError(t, pixel.Convert(want, plain, turn))
		require.NoError(t, yuv.Decode(got, src, turn))
		assert.True(t, bytes.Equal(want.Pix, got.Pix), "%v to %v, %v", src.Layout, format, turn)
	}
}

func TestFourQuarterTurnsLoseNothing(t *testing.T) {
	for _, l := range []yuv.Layout{yuv.I420, yuv.NV12, yuv.P010, yuv.I444P12, yuv.P416, yuv.Gray8} {
		wide, packed := noisyFrame(t, l, 300, 134)
		tall, _ := noisyFrame(t, l, 134, 300)
		want := bytes.Clone(packed)
		for i := range 2 {
			require.NoError(t, yuv.Convert(tall, wide, pixel.Rotate90))
			require.NoError(t, yuv.Convert(wide, tall, pixel.Rotate90))
			assert.Equal(t, i == 1, bytes.Equal(want, packed), l)
		}
	}
}

func TestTurnsOfFramesThatCannotBeDoneAreRefused(t *testing.T) {
	f, packed := noisyFrame(t, yuv.NV12, 4, 2)
	other, otherPacked := noisyFrame(t, yuv.NV12, 4, 2)
	m := pixel.Image{Pix: make([]byte, 8), Format: pixel.RUnorm8, Width: 4, Height: 2}
	const exchanged = "with Rotate90, the width of each must be the height of the other"
	assert.ErrorContains(t, yuv.Convert(f, other, pixel.Rotate90), exchanged)
	assert.ErrorContains(t, yuv.Decode(m, f, pixel.Rotate90), exchanged)
	assert.ErrorContains(t, yuv.Encode(f, m, pixel.Rotate90), exchanged)
	assert.ErrorIs(t, yuv.Convert(f, f, pixel.FlipY), codec.ErrOverlap)
	assert.ErrorContains(t, yuv.Convert(f, other, pixel.ApplyCurve), "ApplyCurve does nothing")
	assert.Error(t, yuv.Convert(f, other, pixel.Option(64)))
	assert.Equal(t, otherPacked, packed)
	assert.NoError(t, yuv.Convert(yuv.Frame{Layout: yuv.YUYV, Width: 3}, yuv.Frame{Layout: yuv.YUYV, Height: 3}, pixel.Rotate90))
}

func TestTurningFramesAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		var a, b [4 * 18 * 18]byte
		for _, l := range [...]yuv.Layout{yuv.NV12, yuv.YUYV} {
			frame := func(pix []byte) yuv.Frame {
				return yuv.Frame{Layout: l, Width: 18, Height: 18, Planes: [3]yuv.Plane{{Pix: pix}, {Pix: pix[18*18:]}}, Matrix: yuv.BT601, Range: yuv.Full}
			}
			m := pixel.Image{Pix: a[:], Format: pixel.RGBAUnorm8, Width: 18, Height: 18}
			require.NoError(t, yuv.Convert(frame(a[:]), frame(b[:]), pixel.Rotate90))
			require.NoError(t, yuv.Decode(m, frame(b[:]), pixel.Rotate270))
			require.NoError(t, yuv.Encode(frame(b[:]), m, pixel.FlipX))
		}
	}))
}

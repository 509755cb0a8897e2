package device_test

import (
	"context"
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var frameShape = devicetest.Shape{Width: 1025, Height: 1371, Depth: 1, RowPadding: 3}

// newFrame returns a frame that is cropped at an offset, and all of its memory.
func newFrame(tb testing.TB, l yuv.Layout, s devicetest.Shape, offset int, fill func(int) []byte) (yuv.Frame, []byte) {
	size, _, err := l.FrameSize(s.Width+offset, s.Height+offset, 0)
	require.NoError(tb, err)
	memory := fill(size)
	f, err := yuv.Wrap(l, s.Width+offset, s.Height+offset, memory)
	require.NoError(tb, err)
	f.Matrix, f.Range = yuv.BT709, yuv.Limited
	return f.Sub(image.Rect(offset, offset, f.Width, f.Height)), memory
}

func TestFramesGiveTheDirectCallsBits(t *testing.T) {
	layouts := []yuv.Layout{yuv.NV12, yuv.NV21, yuv.I420, yuv.I422, yuv.I444, yuv.YUYV, yuv.P010, yuv.I420P12, yuv.Y210}
	if testing.Short() {
		layouts = layouts[:2]
	}
	for i, l := range layouts {
		offset, flip := i%2, []pixel.Option{pixel.FlipY, pixel.FlipY, 0}[i%3]
		t.Run(fmt.Sprint(l), func(t *testing.T) {
			started := 0
			cpu := device.CPU{Limit: 2, Executor: func(work func()) { started++; go work() }}
			frame, _ := newFrame(t, l, frameShape, offset, devicetest.Bytes)
			wantImage, gotImage := frameShape.Image(pixel.BGRAUnorm8, devicetest.Blank), frameShape.Image(pixel.BGRAUnorm8, devicetest.Blank)
			require.NoError(t, yuv.Decode(wantImage, frame, flip))
			require.NoError(t, cpu.DecodeFrame(t.Context(), gotImage, frame, flip))
			devicetest.RequireSame(t, wantImage.Pix, gotImage.Pix)

			want, wantMemory := newFrame(t, l, frameShape, offset, devicetest.Blank)
			got, gotMemory := newFrame(t, l, frameShape, offset, devicetest.Blank)
			require.NoError(t, yuv.Encode(want, wantImage, flip))
			require.NoError(t, cpu.EncodeFrame(t.Context(), got, wantImage, flip))
			devicetest.RequireSame(t, wantMemory, gotMemory)

			other, _ := newFrame(t, []yuv.Layout{yuv.I420, yuv.I444, yuv.YUYV}[i%3], frameShape, i/2%2, devicetest.Bytes)
			require.NoError(t, yuv.Convert(want, other))
			require.NoError(t, cpu.ConvertFrame(t.Context(), got, other))
			devicetest.RequireSame(t, wantMemory, gotMemory)
			assert.Equal(t, 3, started, "a call was not split")
		})
	}
}

func TestTurnedFramesGiveTheDirectCallsBits(t *testing.T) {
	cpu, ctx := device.CPU{Limit: 2}, t.Context()
	for i, l := range []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV, yuv.P010}[:4/frametest.Thin(4)] {
		turn, offset, turned := []pixel.Option{pixel.Rotate90, pixel.Rotate270, pixel.Upright(7), pixel.Rotate180}[i], i%2, frameShape
		turned.Width, turned.Height = turn.Size(frameShape.Width, frameShape.Height)
		frame, _ := newFrame(t, l, turned, 1-offset, devicetest.Bytes)
		wantImage, gotImage := frameShape.Image(pixel.BGRAUnorm8, devicetest.Blank), frameShape.Image(pixel.BGRAUnorm8, devicetest.Blank)
		require.NoError(t, yuv.Decode(wantImage, frame, turn))
		require.NoError(t, cpu.DecodeFrame(ctx, gotImage, frame, turn))
		devicetest.RequireSame(t, wantImage.Pix, gotImage.Pix)

		want, wantMemory := newFrame(t, l, frameShape, offset, devicetest.Blank)
		got, gotMemory := newFrame(t, l, frameShape, offset, devicetest.Blank)
		require.NoError(t, yuv.Convert(want, frame, turn))
		require.NoError(t, cpu.ConvertFrame(ctx, got, frame, turn))
		devicetest.RequireSame(t, wantMemory, gotMemory)

		picture := turned.Image(pixel.RGBUnorm8, devicetest.Bytes)
		require.NoError(t, yuv.Encode(want, picture, turn))
		require.NoError(t, cpu.EncodeFrame(ctx, got, picture, turn))
		devicetest.RequireSame(t, wantMemory, gotMemory)
	}
}

func TestFramesConvertInPlace(t *testing.T) {
	want, wantMemory := newFrame(t, yuv.NV12, frameShape, 1, devicetest.Bytes)
	got, gotMemory := newFrame(t, yuv.NV12, frameShape, 1, devicetest.Bytes)
	swapped := func(f yuv.Frame) yuv.Frame {
		f.Layout = yuv.NV21
		return f
	}
	require.NoError(t, yuv.Convert(swapped(want), want))
	require.NoError(t, device.CPU{Limit: 3}.ConvertFrame(t.Context(), swapped(got), got))
	devicetest.RequireSame(t, wantMemory, gotMemory)
}

func TestBadFramesAreRefusedBeforeAnyWrite(t *testing.T) {
	cpu, ctx := device.CPU{Limit: 2}, t.Context()
	good := frameShape.Image(pixel.RGBAUnorm8, devicetest.Blank)
	frame, memory := newFrame(t, yuv.NV12, frameShape, 0, devicetest.Blank)
	unstated, short, inside, smaller := frame, frame, frame, frame
	unstated.Matrix = 0
	short.Planes[1].Pix = short.Planes[1].Pix[1:]
	inside.Planes[1].Pix = good.Pix[len(good.Pix)/2:]
	smaller.Height -= 2
	for _, bad := range []yuv.Frame{unstated, short, inside, smaller} {
		want := yuv.Decode(good, bad)
		require.Error(t, want)
		assert.Equal(t, want, cpu.DecodeFrame(ctx, good, bad))
		assert.Equal(t, yuv.Encode(bad, good), cpu.EncodeFrame(ctx, bad, good))
	}
	assert.Equal(t, yuv.Convert(frame, smaller), cpu.ConvertFrame(ctx, frame, smaller))

	ended, cancel := context.WithCancel(ctx)
	cancel()
	assert.ErrorIs(t, cpu.DecodeFrame(ended, good, frame), context.Canceled)
	assert.ErrorIs(t, cpu.EncodeFrame(ended, frame, good), context.Canceled)
	assert.ErrorIs(t, cpu.ConvertFrame(ended, frame, frame), context.Canceled)
	devicetest.RequireSame(t, devicetest.Blank(len(good.Pix)), good.Pix)
	devicetest.RequireSame(t, devicetest.Blank(len(memory)), memory)
}

func TestSmallFramesDoNotAllocate(t *testing.T) {
	zeros := func(size int) []byte { return make([]byte, size) }
	shape, cpu, ctx := devicetest.Shape{Width: 64, Height: 48}, device.CPU{}, t.Context()
	nv12, _ := newFrame(t, yuv.NV12, shape, 0, zeros)
	i420, _ := newFrame(t, yuv.I420, shape, 0, zeros)
	m, err := pixel.New(pixel.BGRAUnorm8, shape.Width, shape.Height)
	require.NoError(t, err)
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		require.NoError(t, cpu.DecodeFrame(ctx, m, nv12, pixel.FlipY))
		require.NoError(t, cpu.EncodeFrame(ctx, nv12, m))
		require.NoError(t, cpu.ConvertFrame(ctx, i420, nv12))
	}))
}

package device_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestResizingGivesTheDirectCallsBits(t *testing.T) {
	from := devicetest.Shape{Width: 1028, Height: 1372, Depth: 1, RowPadding: 3}
	cases := []struct {
		layout                yuv.Layout
		width, height, offset int
		resize.Options
	}{
		{yuv.NV12, 514, 686, 0, resize.Options{Filter: resize.Box}},
		{yuv.I420, 301, 203, 1, resize.Options{Filter: resize.Lanczos, Pixel: pixel.Rotate270}},
		{yuv.YUYV, 333, 1500, 0, resize.Options{Filter: resize.Nearest, Pixel: pixel.FlipY}},
		{yuv.P010, 200, 7, 1, resize.Options{}},
	}
	if testing.Short() {
		cases = cases[:1]
	}
	for _, c := range cases {
		t.Run(fmt.Sprint(c.layout), func(t *testing.T) {
			started, to := 0, devicetest.Shape{Width: c.width, Height: c.height, Depth: 1, RowPadding: 5}
			cpu := device.CPU{Limit: 3, Executor: func(work func()) { started++; go work() }}
			spread := func(err error) {
				require.NoError(t, err)
				assert.Positive(t, started)
				started = 0
			}
			frame, _ := newFrame(t, c.layout, from, c.offset, devicetest.Bytes)
			picture := from.Image(pixel.BGRXUnorm8, devicetest.Bytes)

			wantImage, gotImage := to.Image(pixel.RGBUnorm8, devicetest.Blank), to.Image(pixel.RGBUnorm8, devicetest.Blank)
			require.NoError(t, resize.Image(wantImage, picture, c.Options))
			spread(cpu.ResizeImage(t.Context(), gotImage, picture, c.Options))
			devicetest.RequireSame(t, wantImage.Pix, gotImage.Pix)
			require.NoError(t, resize.Decode(wantImage, frame, c.Options))
			spread(cpu.ResizeDecode(t.Context(), gotImage, frame, c.Options))
			devicetest.RequireSame(t, wantImage.Pix, gotImage.Pix)

			want, wantMemory := newFrame(t, c.layout, to, c.offset, devicetest.Blank)
			got, gotMemory := newFrame(t, c.layout, to, c.offset, devicetest.Blank)
			require.NoError(t, resize.Encode(want, picture, c.Options))
			spread(cpu.ResizeEncode(t.Context(), got, picture, c.Options))
			devicetest.RequireSame(t, wantMemory, gotMemory)
			require.NoError(t, resize.Frame(want, frame, c.Options))
			spread(cpu.ResizeFrame(t.Context(), got, frame, c.Options))
			devicetest.RequireSame(t, wantMemory, gotMemory)
		})
	}
}

func TestResizingStopsForAnErrorOrTheContext(t *testing.T) {
	small := devicetest.Shape{Width: 3, Height: 2, Depth: 1}.Image(pixel.RGBUnorm8, devicetest.Blank)
	large := devicetest.Shape{Width: 9, Height: 9, Depth: 1}.Image(pixel.RGBUnorm8, devicetest.Bytes)
	assert.ErrorContains(t, device.CPU{}.ResizeImage(t.Context(), small, large, resize.Options{Filter: 9}), "not a filter")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, device.CPU{}.ResizeImage(ended, small, large, resize.Options{}), context.Canceled)
	devicetest.RequireSame(t, devicetest.Blank(len(small.Pix)), small.Pix)
}

package yuv_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Rates count the bytes read and written of a 1080p frame.

func frameBytes(f yuv.Frame) int {
	return len(f.Planes[0].Pix) + len(f.Planes[1].Pix) + len(f.Planes[2].Pix)
}

func timeCall(b *testing.B, name string, traffic int, call func() error) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(traffic))
		for b.Loop() {
			require.NoError(b, call())
		}
	})
}

func BenchmarkImages(b *testing.B) {
	for _, l := range []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV, yuv.I444, yuv.P010} {
		for _, format := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBUnorm8, pixel.RGBAFloat16} {
			f, m := stated(b, l, 1920, 1080, yuv.BT709, yuv.Limited), newImage(b, format, 1920, 1080)
			timeCall(b, fmt.Sprint(format, "→", l), frameBytes(f)+len(m.Pix), func() error { return yuv.Encode(f, m) })
			timeCall(b, fmt.Sprint(l, "→", format), frameBytes(f)+len(m.Pix), func() error { return yuv.Decode(m, f) })
		}
	}
}

func BenchmarkLayouts(b *testing.B) {
	for _, pair := range [][2]yuv.Layout{{yuv.NV12, yuv.I420}, {yuv.I420, yuv.NV12}, {yuv.YUYV, yuv.NV12}, {yuv.P010, yuv.NV12}, {yuv.I444, yuv.I420}, {yuv.I444, yuv.NV12}} {
		src, dst := stated(b, pair[0], 1920, 1080, 0, 0), stated(b, pair[1], 1920, 1080, 0, 0)
		timeCall(b, fmt.Sprint(pair[0], "→", pair[1]), frameBytes(src)+frameBytes(dst), func() error { return yuv.Convert(dst, src) })
	}
}

package oracle

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// least runs the calls in turn, and returns the shortest time of each in seconds.
func least(b *testing.B, calls ...func() bool) []float64 {
	best := make([]float64, len(calls))
	for i := range best {
		best[i] = math.Inf(1)
	}
	for b.Loop() {
		for i, call := range calls {
			call()
			start := time.Now()
			ok := call()
			best[i] = min(best[i], time.Since(start).Seconds())
			require.True(b, ok)
		}
	}
	b.ReportMetric(0, "ns/op")
	return best
}

func BenchmarkLibyuv(b *testing.B) {
	for _, height := range []int{24, 1080} {
		for _, l := range []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV} {
			m := noise(b, pixel.BGRAUnorm8, 1920, height)
			frame, packed := encoded(b, l, yuv.BT601, yuv.Limited, m)
			traffic := len(packed) + len(m.Pix)
			spare := make([]byte, traffic/2)
			decode, encode := libyuv.Decode(m, frame), libyuv.Encode(frame, m)
			b.Run(fmt.Sprintf("%v/1920x%d", l, height), func(b *testing.B) {
				times := least(b,
					func() bool { return copy(spare, m.Pix) > 0 },
					func() bool { return yuv.Decode(m, frame) == nil }, func() bool { return decode() == nil },
					func() bool { return yuv.Encode(frame, m) == nil }, func() bool { return encode() == nil })
				for i, name := range []string{"copy", "decode", "decode-libyuv", "encode", "encode-libyuv"} {
					b.ReportMetric(float64(traffic)/times[i]/1e9, name+"-GB/s")
				}
			})
		}
	}
}

// BenchmarkBlobFromImage makes a normalized 640×640 tensor of a 1080p frame.
func BenchmarkBlobFromImage(b *testing.B) {
	m := noise(b, pixel.BGRUnorm8, 1920, 1080)
	frame, _ := encoded(b, yuv.NV12, yuv.BT709, yuv.Limited, m)
	stretch := tensorize.Wrap(make([]float32, 3*640*640), tensorize.Spec{
		Width: 640, Height: 640, Fit: tensorize.Stretch, Mean: [3]float32{0.485, 0.456, 0.406}, Std: [3]float32{0.229, 0.224, 0.225},
	})
	letterbox, antialias := stretch, stretch
	letterbox.Fit, antialias.Antialias = tensorize.Letterbox, true
	succeeded := func(_ tensorize.Placement, err error) bool { return err == nil }
	times := least(b,
		func() bool { return succeeded(tensorize.FromImage(stretch, 0, m)) },
		func() bool { return succeeded(tensorize.FromImage(letterbox, 0, m)) },
		func() bool { return succeeded(tensorize.FromImage(antialias, 0, m)) },
		func() bool { return succeeded(tensorize.FromFrame(stretch, 0, frame)) })
	times = append(times, float64(python(b, m.Pix, "time 1920 1080 640 640")[0]))
	for i, name := range []string{"stretch", "letterbox", "antialias", "from-nv12", "opencv"} {
		b.ReportMetric(1e3*times[i], name+"-ms")
	}
}

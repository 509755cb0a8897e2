package device_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// race times two calls in turn, and reports the best of each and their ratio.
func race(b *testing.B, repeats int, names [2]string, calls ...func() error) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, call := range calls {
			start := time.Now()
			for range repeats {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, name := range names {
		b.ReportMetric(float64(best[i])/float64(repeats), "ns-"+name)
	}
	b.ReportMetric(float64(best[0])/float64(best[1]), "speedup")
}

// BenchmarkAgainstDirect compares all the cores with the converter alone, on
// both sides of the size from which a buffer is split.
func BenchmarkAgainstDirect(b *testing.B) {
	c, ctx := devicetest.Converter(b, codec.F32, codec.F16), b.Context()
	for _, n := range []int{16, 768, 1 << 15, 1 << 19, 3 << 18, 1 << 21, 1 << 26} {
		b.Run(fmt.Sprint("elements=", n), func(b *testing.B) {
			dst, src := devicetest.Blank(4*n), devicetest.Bytes(2*n)
			race(b, max(1<<20/n, 1), [2]string{"direct", "device"},
				func() error { _, err := c.Convert(dst, src); return err },
				func() error { _, err := device.CPU{}.Convert(ctx, c, dst, src); return err })
		})
	}
}

// BenchmarkTwoCores compares two workers with one. The first two conversions are
// bound by arithmetic, and the last by memory. It needs two idle cores.
func BenchmarkTwoCores(b *testing.B) {
	ctx, shape := b.Context(), devicetest.Shape{Width: 3840, Height: 2160, Depth: 1}
	run := func(name string, convert func(device.CPU) error) {
		b.Run(name, func(b *testing.B) {
			race(b, 1, [2]string{"one", "two"}, func() error { return convert(device.CPU{Limit: 1}) }, func() error { return convert(device.CPU{Limit: 2}) })
		})
	}
	for _, pair := range [][2]pixel.Format{{pixel.SRGBAUnorm8, pixel.R11G11B10Ufloat}, {pixel.R9G9B9E5Ufloat, pixel.R11G11B10Ufloat}} {
		c, dst, src := devicetest.PixelConverter(b, pair[0], pair[1]), shape.Image(pair[0], devicetest.Blank), shape.Image(pair[1], devicetest.Bytes)
		run(fmt.Sprint(pair[1], " to ", pair[0]), func(cpu device.CPU) error { return cpu.ConvertImage(ctx, c, dst, src) })
	}
	frame, _ := newFrame(b, yuv.NV12, shape, 0, devicetest.Bytes)
	picture := shape.Image(pixel.RGBAUnorm8, devicetest.Blank)
	require.NoError(b, yuv.Decode(picture, frame))
	run("nv12 to rgba", func(cpu device.CPU) error { return cpu.DecodeFrame(ctx, picture, frame) })
}

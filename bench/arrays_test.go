package bench_test

import (
	"fmt"
	"testing"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// BenchmarkArrays times the neighbours of the rows that have targets: odd sizes,
// unaligned buffers, small arrays and short axes. It reports the ratio to copy.
func BenchmarkArrays(b *testing.B) {
	var arena bench.Arena
	for _, c := range []struct {
		shape    tensor.Shape
		axes     []int
		misalign int
	}{
		{tensor.Shape{8192, 8192}, []int{1, 0}, 0},
		{tensor.Shape{8192, 8192}, []int{1, 0}, 20},
		{tensor.Shape{8191, 8193}, []int{1, 0}, 0},
		{tensor.Shape{50257, 768}, []int{1, 0}, 0},
		{tensor.Shape{1080, 1920}, []int{1, 0}, 0},
		{tensor.Shape{1024, 1024}, []int{1, 0}, 0},
		{tensor.Shape{200, 200}, []int{1, 0}, 0},
		{tensor.Shape{8, 8}, []int{1, 0}, 0},
		{tensor.Shape{16, 1081, 1279, 3}, []int{0, 3, 1, 2}, 0},
		{tensor.Shape{224, 224, 3}, []int{2, 0, 1}, 0},
		{tensor.Shape{4000, 4000, 3}, []int{1, 0, 2}, 0},
		{tensor.Shape{8 << 20, 6}, []int{1, 0}, 0},
		{tensor.Shape{6, 8 << 20}, []int{1, 0}, 0},
		{tensor.Shape{256, 56, 56, 64}, []int{0, 3, 1, 2}, 0},
		{tensor.Shape{256, 64, 56, 56}, []int{0, 2, 3, 1}, 0},
		{tensor.Shape{8, 2048, 32, 128}, []int{0, 2, 1, 3}, 0},
		{tensor.Shape{2048, 2048, 3, 3}, []int{0, 2, 3, 1}, 0},
		{tensor.Shape{400, 400, 400}, []int{2, 1, 0}, 0},
		{tensor.Shape{4 << 20, 3, 3}, []int{0, 2, 1}, 0},
	} {
		for _, pair := range [][2]codec.Format{{codec.U8, codec.U8}, {codec.F16, codec.F16}, {codec.F32, codec.F32}, {codec.F32, codec.F16}} {
			b.Run(fmt.Sprintf("%v/%v+%d/%v>%v", c.shape, c.axes, c.misalign, pair[1], pair[0]), func(b *testing.B) {
				arena.Misalign = c.misalign
				work := bench.Permuted(&arena, pair[0], pair[1], c.shape, c.axes...)
				times, err := bench.Race(b.N+2, work, arena.Copy(work.Traffic()))
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(times[0]*1e9, "ns/op")
				b.ReportMetric(times[1]/times[0], "of-copy")
			})
		}
	}
}

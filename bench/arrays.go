package bench

import (
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// Permuted returns the work of copying an array of the given shape, permuted, to
// one in C order.
func Permuted(a *Arena, to, from codec.Format, shape tensor.Shape, axes ...int) Work {
	n := int(shape.Elements())
	dstBytes, srcBytes := a.Buffers(n*to.Size(), n*from.Size())
	Weights(srcBytes, from)
	src := tensor.Array{Data: srcBytes, Format: from, Shape: shape}.Permute(axes...)
	dst := tensor.Array{Data: dstBytes, Format: to, Shape: src.Shape}
	return Work{dstBytes, srcBytes, func() error { return tensor.Copy(dst, src) }}
}

// permuted returns a row that permutes as many whole arrays of a shape as come
// nearest to the traffic. In cache, the shape's two long sides shrink to fit.
func permuted(name string, to, from codec.Format, shape tensor.Shape, axes ...int) Row {
	return Row{Name: fmt.Sprintf("%v>%v,%s", from, to, name), Memory: 0.5, Prepare: func(a *Arena, traffic int) Work {
		elements, shape := int64(traffic/(to.Size()+from.Size())), slices.Clone(shape)
		if traffic <= CacheTraffic {
			long := slices.IndexFunc(shape, func(extent int64) bool { return extent > 4 })
			shape[long], shape[long+1] = 1, 256
			shape[long] = elements / shape.Elements()
		}
		batch, batchAxes := max((elements+shape.Elements()/2)/shape.Elements(), 1), []int{0}
		for _, axis := range axes {
			batchAxes = append(batchAxes, axis+1)
		}
		return Permuted(a, to, from, slices.Insert(shape, 0, batch), batchAxes...)
	}}
}

func arrayRows() (rows []Row) {
	for _, shape := range []tensor.Shape{{8192, 8192}, {4096, 14336}} {
		for _, pair := range [][2]codec.Format{
			{codec.U8, codec.U8}, {codec.BF16, codec.BF16}, {codec.F32, codec.F32},
			{codec.BF16, codec.E4M3FN}, {codec.F32, codec.BF16}, {codec.BF16, codec.F32},
		} {
			rows = append(rows, permuted(fmt.Sprintf("transpose,%dx%d", shape[0], shape[1]), pair[0], pair[1], shape, 1, 0))
		}
	}
	for _, pair := range [][2]codec.Format{{codec.U8, codec.U8}, {codec.F16, codec.F16}, {codec.F32, codec.F32}, {codec.F32, codec.U8}} {
		rows = append(rows,
			permuted("hwc>chw", pair[0], pair[1], tensor.Shape{1080, 1920, 3}, 2, 0, 1),
			permuted("chw>hwc", pair[1], pair[0], tensor.Shape{3, 1080, 1920}, 1, 2, 0))
	}
	return rows
}

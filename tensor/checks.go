package tensor

import (
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

type checks struct{}

// Copy returns the work of [Copy] as if both arrays were contiguous. If they are
// not, it also returns their axes, for [strided.New].
func (checks) Copy(dst, src Array, opts []codec.Option) (flat engine.Work, axes []strided.Axis, err error) {
	if err := dst.Validate(); err != nil {
		return flat, nil, fmt.Errorf("the destination: %w", err)
	}
	if err := src.Validate(); err != nil {
		return flat, nil, fmt.Errorf("the source: %w", err)
	}
	if !dst.Shape.Equal(src.Shape) {
		return flat, nil, fmt.Errorf("the destination has the shape %v, but the source has %v", dst.Shape, src.Shape)
	}
	converter, err := codec.NewConverter(dst.Format, src.Format, opts...)
	if err != nil {
		return flat, nil, err
	}
	// The work of converting nothing has the plan.
	flat, err = codec.Checks(engine.Internal{}).Convert(converter, engine.Memory{}, engine.Memory{})
	if err != nil || src.Shape.Elements() == 0 {
		return flat, nil, err
	}
	dst.Data, src.Data = dst.Data[:dst.span()], src.Data[:src.span()]
	if !dst.inCOrder() || !src.inCOrder() {
		if axes, err = axesOf(&dst, &src); err != nil {
			return flat, nil, err
		}
	}
	if flat.InPlace, err = checkOverlap(&dst, &src, axes); err != nil {
		return flat, nil, err
	}
	elements := src.Shape.Elements()
	flat.Width = int(elements)
	if int64(flat.Width) != elements {
		return flat, nil, fmt.Errorf("the shape %v has more elements than an int can count", src.Shape)
	}
	flat.Dst[0].Bytes, flat.Src[0].Bytes = dst.Data, src.Data
	if flat.Explainer != nil {
		flat.Explainer = indexExplainer{flat.Explainer, src.Shape}
	}
	if axes != nil {
		flat.Prepare()
	}
	return flat, axes, nil
}

// axesOf pairs the strides of two valid arrays of one shape, which is not empty.
func axesOf(dst, src *Array) ([]strided.Axis, error) {
	if dst.isPacked() || src.isPacked() {
		return nil, fmt.Errorf("cannot copy %v to %v with strides: elements of less than a byte need both arrays contiguous", src.Format, dst.Format)
	}
	overlap := strided.Overlapping
	axes := make([]strided.Axis, 0, len(dst.Shape))
	// Past this test, every extent and every stride that counts fits an int.
	if dst.Shape.Elements() <= int64(len(dst.Data)/dst.Format.Size()) {
		var dstRoom, srcRoom [8]int64
		dstStrides, srcStrides := dst.strides(dstRoom[:0]), src.strides(srcRoom[:0])
		for i, extent := range dst.Shape {
			if extent > 1 {
				axes = append(axes, strided.Axis{Extent: int(extent), DstStride: int(dstStrides[i]), SrcStride: int(srcStrides[i])})
			}
		}
		overlap = strided.DstOverlapsItself(axes, dst.Format.Size())
	}
	if overlap != strided.Apart {
		return nil, engine.OverlapError(fmt.Sprintf("the destination %s itself: it has %v elements in the shape %v, with the strides %v in bytes",
			verbFor(overlap), dst.Format, dst.Shape, Shape(dst.Strides)))
	}
	return axes, nil
}

// checkOverlap returns an error unless the arrays share no byte, or each element
// converts in place.
func checkOverlap(dst, src *Array, axes []strided.Axis) (inPlace bool, err error) {
	if !engine.Overlap(dst.Data, src.Data) {
		return false, nil
	}
	distance := engine.Distance(dst.Data, src.Data)
	sameStrides := !slices.ContainsFunc(axes, func(a strided.Axis) bool { return a.DstStride != a.SrcStride })
	if distance == 0 && sameStrides && dst.Format.Bits() == src.Format.Bits() {
		return true, nil
	}
	overlap := strided.Overlapping
	if axes != nil {
		overlap = strided.DstOverlapsSrc(axes, dst.Format.Size(), src.Format.Size(), distance)
	}
	if overlap != strided.Apart {
		return false, engine.OverlapError(fmt.Sprintf("the destination %s the source: they must share no byte, or be the same elements in formats of one size", verbFor(overlap)))
	}
	return false, nil
}

func verbFor(overlap strided.Overlap) string {
	if overlap == strided.Undecided {
		return "has strides too tangled to tell whether it overlaps"
	}
	return "overlaps"
}

// indexExplainer adds the index on each axis to the error for a rejected element.
type indexExplainer struct {
	engine.Explainer
	shape Shape
}

func (e indexExplainer) Explain(w *engine.Work, index int, source []byte) error {
	err := e.Explainer.Explain(w, index, source)
	if len(e.shape) < 2 {
		return err
	}
	indexes, rest := make(Shape, len(e.shape)), int64(index)
	for axis, extent := range slices.Backward(e.shape) {
		indexes[axis], rest = rest%extent, rest/extent
	}
	return fmt.Errorf("at %v: %w", indexes, err)
}

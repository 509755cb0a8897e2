package tensor

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
)

// Copy converts each element of src to dst's format, and stores it at the same
// index of dst, in one pass. The shapes must be equal. Bytes between the elements
// of dst are left alone.
//
// Everything is checked before anything is written. The arrays may interleave,
// but if they share a byte the error wraps [codec.ErrOverlap], unless each
// element converts exactly in place. So it does if two elements of dst share one.
// If a format has less than a byte, both arrays must be contiguous.
//
// Under [codec.Strict], the error wraps a [*codec.RangeError] for the first
// element that does not fit, counted in C order. Those before it are written,
// and later ones may be.
func Copy(dst, src Array, opts ...codec.Option) error {
	if err := dst.Validate(); err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	if err := src.Validate(); err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	if !dst.Shape.Equal(src.Shape) {
		return fmt.Errorf("the destination has the shape %v, but the source has %v", dst.Shape, src.Shape)
	}
	c, err := codec.NewConverter(dst.Format, src.Format, opts...)
	if err != nil || src.Shape.Elements() == 0 {
		return err
	}
	dst.Data, src.Data = dst.Data[:dst.span()], src.Data[:src.span()]
	if dst.Contiguous() && src.Contiguous() {
		_, err := c.Convert(dst.Data, src.Data)
		return err
	}
	if dst.isPacked() || src.isPacked() {
		return errors.New("elements of less than a byte need contiguous arrays")
	}
	dstStrides, srcStrides := dst.strides(nil), src.strides(nil)
	axes := make([]strided.Axis, len(src.Shape))
	to, from := 0, 0
	for i, extent := range src.Shape {
		axes[i] = strided.Axis{Extent: int(extent), DstStride: int(dstStrides[i]), SrcStride: int(srcStrides[i])}
		to, from = to-min(axes[i].DstStride, 0)*int(extent-1), from-min(axes[i].SrcStride, 0)*int(extent-1)
	}
	if strided.DstOverlapsItself(axes, dst.Format.Size()) != strided.Apart || engine.Overlap(dst.Data, src.Data) &&
		strided.DstOverlapsSrc(axes, dst.Format.Size(), src.Format.Size(), int64(reflect.ValueOf(src.Data).Pointer()-reflect.ValueOf(dst.Data).Pointer())) != strided.Apart {
		return codec.ErrOverlap
	}
	at := make([]int, len(axes))
	for index := range int(src.Shape.Elements()) {
		if _, err := c.Convert(dst.Data[to:][:dst.Format.Size()], src.Data[from:][:src.Format.Size()]); err != nil {
			if rejected, ok := errors.AsType[*codec.RangeError](err); ok {
				rejected.Index = index
			}
			return err
		}
		for i := len(axes) - 1; i >= 0; i-- {
			at[i], to, from = at[i]+1, to+axes[i].DstStride, from+axes[i].SrcStride
			if at[i] < axes[i].Extent {
				break
			}
			at[i], to, from = 0, to-axes[i].Extent*axes[i].DstStride, from-axes[i].Extent*axes[i].SrcStride
		}
	}
	return nil
}

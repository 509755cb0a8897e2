package yuv

import (
	"cmp"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
)

// FromAndroid describes the three planes of Android's YUV_420_888, without copying
// them. A plane's Pitch is its row stride, and pixelStride is that of U and V.
// Matrix and Range are not stated: a camera's are mostly BT601 and Full.
//
// A pixel stride of 1 gives I420. With a stride of 2, each buffer ends at its last
// sample, a byte short of a whole pair. If they are views of one interleaved plane,
// as cameras give them, the frame is NV12 or NV21. If they are copies, it has a layout
// of its own, which can be read but not written.
func FromAndroid(width, height int, y, u, v Plane, pixelStride int) (Frame, error) {
	f := Frame{Layout: I420, Width: width, Height: height, Planes: [3]Plane{y, u, v}}
	switch pixelStride {
	case 1:
	case 2:
		f.Layout = android420
		for i := 1; i < len(f.Planes); i++ {
			f.Planes[i].Pitch = cmp.Or(f.Planes[i].Pitch, 2*chromaCount(width, 0, 1))
		}
	default:
		return Frame{}, fmt.Errorf("a pixel stride of %d is not supported: it must be 1 or 2", pixelStride)
	}
	if err := f.Validate(); err != nil {
		return Frame{}, err
	}
	if joined, ok := f.joinChroma(); ok {
		return joined, nil
	}
	return f, nil
}

// joinChroma returns f with one plane of chroma, if each of its two fills the other's gaps.
func (f Frame) joinChroma() (joined Frame, ok bool) {
	first, second, layout := f.Planes[1], f.Planes[2], NV12
	if engine.Distance(first.Pix, second.Pix) < 0 {
		first, second, layout = second, first, NV21
	}
	// Slices that only touch may be of two allocations, which no slice may span.
	if f.Layout != android420 || first.Pitch != second.Pitch || engine.Distance(first.Pix, second.Pix) != 1 || !engine.Overlap(first.Pix, second.Pix) {
		return f, false
	}
	f.Layout, f.Planes[1].Pix, f.Planes[2] = layout, engine.Union(first.Pix, second.Pix), Plane{}
	return f, f.Validate() == nil
}

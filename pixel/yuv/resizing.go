package yuv

import (
	"cmp"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/pixel"
)

// The checks here are for package resize, whose two sides have different sizes.

// Planes checks a frame that is to be read or written, and returns the shape of each plane.
func (checks) Planes(f *Frame, written bool) (planes [3]grid.Grid, err error) {
	var s surface
	if err = s.resolve(f); err == nil && written {
		err = s.checkWritable(f)
	}
	return s.plane, err
}

// Coder returns the routine between a frame and an image of its size, in a normalized
// or float format. With curve, it is that of ApplyCurve.
func (checks) Coder(f *Frame, format pixelfmt.Format, curve, encodes bool) (engine.Routine, error) {
	var s surface
	if err := cmp.Or(s.resolve(f), f.checkStated()); err != nil {
		return nil, err
	}
	if encodes && f.Matrix == 0 {
		return nil, errNoMatrix
	}
	return engine.Cached(coding{s.siting, f.request(format, curve), encodes}, newCoder), nil
}

// Pair returns what Convert says of the layouts, matrices and ranges of two frames, and
// else the size of a pixel in each.
func (c checks) Pair(dst, src *Frame, curve pixel.Option) (dstBits, srcBits int, err error) {
	empty := func(f *Frame) *Frame { return &Frame{Layout: f.Layout, Matrix: f.Matrix, Range: f.Range} }
	w, err := c.Convert(empty(dst), empty(src), curve)
	if err == nil {
		dstBits, srcBits = w.Bits()
	}
	return dstBits, srcBits, err
}

// Rescale returns the line that takes a component's codes to another depth.
func (checks) Rescale(r Range, component, toBits, fromBits int) (slope, offset float64) {
	to, from := r.levels(toBits), r.levels(fromBits)
	slope = to.span[component] / from.span[component]
	return slope, to.zero[component] - float64(slope*from.zero[component])
}

// HasSpareLuma reports whether the rows of f end with a sample of luma that is no
// pixel's, and repeats the last.
func (checks) HasSpareLuma(f *Frame) bool {
	return f.Layout.row().IsPacked() && !f.cut && (f.Width+f.phase.X)%2 != 0
}

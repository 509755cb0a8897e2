package opencl

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/turn"
)

// orientationOf returns how w turns its source, beyond what the pitch says.
func orientationOf(w *engine.Work) orient.Orientation {
	if routine, ok := w.Routine.(*turn.Routine); ok {
		return routine.Orientation
	}
	return 0
}

// walk returns the source of w in the destination's order, and the bytes from one
// pixel of a row to the next. Those are 0 if the pixels simply follow each other.
func walk(w *engine.Work, pixelSize int) (src engine.Plane, step int) {
	o, src := orientationOf(w), w.Src[0]
	if o == 0 {
		return src, 0
	}
	offset := func(x, y int) int {
		at := o.Source(image.Rect(x, y, x+1, y+1), w.Width, w.Height).Min
		return w.Src[0].Start + at.Y*w.Src[0].Pitch + at.X*pixelSize
	}
	src.Start = offset(0, 0)
	src.Pitch = offset(0, 1) - src.Start
	return src, offset(1, 0) - src.Start
}

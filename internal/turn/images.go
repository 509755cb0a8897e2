package turn

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/strided"
)

// Images describes the sources of a work, which are images, and how to turn them.
type Images struct {
	Orientation orient.Orientation
	// PixelSizes has the bytes of a pixel in each source, or 0 to leave that one as it is.
	PixelSizes [engine.MaxPlanes]int
	// Phase is as in [Tiling].
	Phase image.Point
}

// Apply makes a finished work turn its sources before it converts them. The work has
// the destination's size. If it is in place, it must not transpose.
func (m Images) Apply(w *engine.Work) {
	if o := m.Orientation; o.FlipsY() && !o.Transposes() {
		m.Orientation &^= orient.FlipY
		for i, size := range m.PixelSizes {
			if src := &w.Src[i]; size > 0 {
				src.Start, src.Pitch = src.Start+(w.Height-1)*src.Pitch, -src.Pitch
			}
		}
	}
	if m.Orientation == 0 {
		return
	}
	r := Routine{Images: m, inner: w.Routine, inPlace: w.InPlace && m.PixelSizes[0] > 0}
	if w.Routine == nil {
		r.inner = w.Plan
	}
	// The request holds only routines of w, but escape analysis would see its planes too.
	routine := engine.Cached(*kernel.Hide(&r), newRoutine)
	switch {
	case m.Orientation.Transposes():
		w.Unit.Rows = routine.tiling.BandRows()
	case r.inPlace:
		w.Unit.Rows = 1
	}
	w.Scattered, w.Routine = true, routine
}

// Routine is the [engine.Routine] of a work that [Images.Apply] has changed. The work's
// plan, if it has one, still converts a pixel.
type Routine struct {
	Images
	inner           engine.Routine
	inPlace, copies bool
	tiling          Tiling
}

func newRoutine(r Routine) *Routine {
	plan, isPlan := r.inner.(*engine.Plan)
	r.copies = isPlan && plan.OnlyCopies()
	r.tiling = Tiling{Orientation: r.Orientation, PixelSize: max(r.PixelSizes[0], r.PixelSizes[1]), Phase: r.Phase}
	return &r
}

// Bits implements [engine.Routine].
func (r *Routine) Bits() (dst, src int) { return r.inner.Bits() }

// Run implements [engine.Routine].
func (r *Routine) Run(w *engine.Work, piece engine.Piece) int {
	switch {
	case r.inPlace:
		r.runInPlace(w, piece)
	case r.copies:
		r.plane(w, 0).Write(slice(w.Dst[0], piece.Z), slice(w.Src[0], piece.Z), Bounds(piece), w.Stream)
	default:
		r.runTiles(w, piece)
	}
	return piece.Width
}

func (r *Routine) plane(w *engine.Work, source int) Plane {
	return Plane{r.Orientation, r.PixelSizes[source], w.Width, w.Height}
}

func (r *Routine) runTiles(w *engine.Work, piece engine.Piece) {
	r.tiling.Run(r.inner, w, piece, func(turned *engine.Work, s *Scratch, tile image.Rectangle) {
		for i, size := range r.PixelSizes {
			if size > 0 {
				turned.Src[i] = s.Plane(size, tile)
				r.plane(w, i).Fill(turned.Src[i], slice(w.Src[i], piece.Z), tile)
			}
		}
	})
}

// runInPlace mirrors whole rows from both ends toward the middle. It reads a run at
// each end before it writes either. The last two runs may overlap.
func (r *Routine) runInPlace(w *engine.Work, piece engine.Piece) {
	const longestRun = 1024 // pixels
	scratch, state := borrow(), *w
	defer scratch.giveBack()
	turned, plane := kernel.Hide(&state), r.plane(w, 0)
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		for x, count := 0, 0; 2*x < w.Width; x += count {
			count = strided.RunLength((w.Width+1)/2-x, longestRun)
			left := image.Rect(x, y, x+count, y+1)
			ends := [...]image.Rectangle{left, r.Orientation.Source(left, w.Width, w.Height)}
			scratch.reset()
			var mirrored [len(ends)]engine.Plane
			for i, end := range ends {
				mirrored[i] = scratch.Plane(plane.PixelSize, end)
				plane.Fill(mirrored[i], slice(w.Src[0], piece.Z), end)
			}
			for i, end := range ends {
				turned.Src[0] = mirrored[i]
				r.inner.Run(turned, Piece(end, piece.Z))
			}
		}
	}
}

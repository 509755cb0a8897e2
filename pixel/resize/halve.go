package resize

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/resample"
)

// Box to exactly half the size is the mean of four pixels, which one kernel makes of
// bytes as fast as memory gives them. It rounds once, where two passes round twice.

// halves reports whether w is that case.
func halves(w *engine.Work, s *resample.Scaling) bool {
	return s.Filter == resample.Box && s.Turn == 0 && w.SourceWidth-w.Width == w.Width && w.SourceHeight-w.Height == w.Height
}

// halved adds the sources for two rows of pixels of 1, 2 or 4 bytes, and returns their means.
func halved(p *engine.Plan, pixelSize int) engine.Buffer {
	return p.Apply(kernel.Halve(pixelSize), sources(p, 2, 2*8*pixelSize)...)
}

func (s *stream) runHalving(w *engine.Work, window image.Rectangle) {
	if s.encoder == nil {
		s.halvePart(w, window)
		return
	}
	// Two rows at a time stay in the first-level cache on their way to the encoder.
	const columns, rows = 2048, 2
	phase := s.scaling.CutPhase
	for y := window.Min.Y - (window.Min.Y+phase.Y)&1; y < window.Max.Y; y += rows {
		for x := window.Min.X - (window.Min.X+phase.X)&1; x < window.Max.X; x += columns {
			s.halvePart(w, image.Rect(x, y, x+columns, y+rows).Intersect(window))
		}
	}
}

func (s *stream) halvePart(w *engine.Work, part image.Rectangle) {
	var step engine.Work
	for row := range 2 {
		step.Src[row] = s.from[0].at(&w.Src, part.Min.Mul(2).Add(image.Pt(0, row)))
		step.Src[row].Pitch *= 2
	}
	s.write(w, s.halve, &step, part)
}

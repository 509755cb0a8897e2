package resample

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/turn"
)

// acrossFirstIsWasteful reports whether the picture between the passes would be far larger
// than both the source and the result, as when a tall strip becomes a wide one.
func (r *resampler) acrossFirstIsWasteful() bool {
	const far = 16
	return r.across.results/far > r.across.sources && r.down.sources/far > r.down.results
}

// runDownFirst scales the transposed picture, and transposes each part back.
func (r *resampler) runDownFirst(s Scaling, window image.Rectangle, sink Sink) {
	s.Turn, s.Size = s.Turn.Then(orient.Transpose), swapped(s.Size)
	s.Siting = Siting{s.Siting.ShiftY, s.Siting.ShiftX, swapped(s.Siting.Phase)}
	r.setUp(&s)
	lane := 4
	if r.rounded {
		lane = 1
	}
	r.run(transposed(window), swapped(s.CutPhase), func(part image.Rectangle, planes [engine.MaxPlanes]engine.Plane) {
		part = transposed(part)
		for channel := range r.src.Channels {
			// The buffer of scaled columns is free between two parts.
			rows := engine.Plane{Bytes: r.scaled[:], Start: channel * part.Dx() * part.Dy() * lane, Pitch: part.Dx() * lane}
			turn.Pixels(orient.Transpose, lane, rows, planes[channel], part.Dx(), part.Dy())
			planes[channel] = rows
		}
		sink(part, planes)
	})
}

func swapped(p image.Point) image.Point { return image.Pt(p.Y, p.X) }

func transposed(r image.Rectangle) image.Rectangle {
	return image.Rectangle{swapped(r.Min), swapped(r.Max)}
}

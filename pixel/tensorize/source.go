package tensorize

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// source is an image or a frame that has been checked.
type source struct {
	// Work has no destination. For an image it has no plan either, unless its
	// pixels must be converted before they are resampled.
	engine.Work
	format pixelfmt.Format // of an image, or that a frame is decoded to
}

func (s *source) size() image.Point { return image.Pt(s.Width, s.Height) }

// isDirect reports whether read gives the source's own pixels.
func (s *source) isDirect() bool { return s.Plan == nil && s.Routine == nil }

// read returns the pixels inside r, in scratch unless the source is direct.
func (s *source) read(scratch []byte, r image.Rectangle) engine.Plane {
	if s.isDirect() {
		rows := &s.Src[0]
		return engine.Plane{Bytes: rows.Bytes[rows.Offset(r.Min.X, r.Min.Y, 0, 8*s.format.Layout().Size):], Pitch: rows.Pitch}
	}
	return s.Read(scratch, engine.Piece{X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy()})
}

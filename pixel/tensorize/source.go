package tensorize

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// source is an image or a frame that has been checked.
type source struct {
	size   image.Point
	format pixelfmt.Format // of the pixels that read gives
	image  pixel.Image
	frame  yuv.Frame
}

func (s *source) isFrame() bool { return s.frame.Layout != 0 }

func (s *source) overlaps(b []byte) bool {
	planes := &s.frame.Planes
	return engine.Overlap(b, s.image.Pix) || engine.Overlap(b, planes[0].Pix) || engine.Overlap(b, planes[1].Pix) || engine.Overlap(b, planes[2].Pix)
}

// read returns the pixels inside r: an image's own, or a frame's in scratch.
func (s *source) read(scratch []byte, r image.Rectangle) engine.Plane {
	size := s.format.Layout().Size
	if !s.isFrame() {
		return engine.Plane{Bytes: s.image.Pix[r.Min.Y*s.image.RowPitch+r.Min.X*size:], Pitch: s.image.RowPitch}
	}
	// FromFrame has ruled out every error.
	_ = yuv.Decode(pixel.Image{Pix: scratch, Format: pixel.Format(s.format), Width: r.Dx(), Height: r.Dy()}, s.frame.Sub(r))
	return engine.Plane{Bytes: scratch, Pitch: r.Dx() * size}
}

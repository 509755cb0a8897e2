package resize

import (
	"errors"
	"fmt"
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/yuvfmt"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// surface is an image or a frame, as its own checks found it.
type surface struct {
	size  image.Point
	bytes [3][]byte
	grids [3]grid.Grid // empty for a plane that is not there
	unit  engine.Unit
	err   error
}

func imageSurface(m *pixel.Image) (s surface) {
	s = surface{size: image.Pt(m.Width, m.Height), bytes: [3][]byte{m.Pix}, unit: engine.Unit{Rows: 1}, err: m.Validate()}
	switch {
	case s.err != nil:
	case m.Depth > 1:
		s.err = fmt.Errorf("a picture has one slice, and the image has %d: choose one with Slice", m.Depth)
	default:
		s.err = s.grids[0].Resolve(grid.Shape{PixelSize: m.Format.Size(), Width: m.Width, Height: m.Height, RowPitch: m.RowPitch})
	}
	return s
}

func frameSurface(f *yuv.Frame, written bool) (s surface) {
	s = surface{size: image.Pt(f.Width, f.Height), bytes: [3][]byte{f.Planes[0].Pix, f.Planes[1].Pix, f.Planes[2].Pix}}
	if s.grids, s.err = yuvChecks.Planes(f, written); s.err == nil {
		s.unit = engine.Unit{Rows: 1 << yuvfmt.Of(f.Layout).ShiftY, Phase: f.Phase().Y}
	}
	return s
}

func (s *surface) check(role string) error {
	switch {
	case s.err != nil:
		return fmt.Errorf("%s: %w", role, s.err)
	case max(s.size.X, s.size.Y) > resample.MaxSide:
		return fmt.Errorf("the %s is %d×%d, and a side may have at most %d pixels", role, s.size.X, s.size.Y, resample.MaxSide)
	}
	return nil
}

func (s *surface) isEmpty() bool { return s.size.X == 0 || s.size.Y == 0 }

func (s *surface) overlaps(other *surface) bool {
	for i := range s.grids {
		for j := range other.grids {
			a, b := &s.grids[i], &other.grids[j]
			if a.Span > 0 && b.Span > 0 && grid.Relate(a, b, engine.Distance(s.bytes[i], other.bytes[j])) != grid.Apart {
				return true
			}
		}
	}
	return false
}

// between checks two surfaces, and returns their work without its routine.
func between(dst, src surface) (w engine.Work, err error) {
	if err := dst.check("destination"); err != nil {
		return w, err
	}
	if err := src.check("source"); err != nil {
		return w, err
	}
	switch {
	case src.isEmpty() && !dst.isEmpty():
		return w, errors.New("the source has no pixels to fill the destination with")
	case dst.overlaps(&src):
		return w, engine.OverlapError("the destination overlaps the source: to be resized, they must be apart")
	}
	for i := range dst.grids {
		w.Dst[i] = engine.Plane{Bytes: dst.bytes[i], Pitch: dst.grids[i].RowPitch}
		w.Src[i] = engine.Plane{Bytes: src.bytes[i], Pitch: src.grids[i].RowPitch}
	}
	w.Width, w.Height, w.SourceWidth, w.SourceHeight, w.Unit = dst.size.X, dst.size.Y, src.size.X, src.size.Y, dst.unit
	return w, nil
}

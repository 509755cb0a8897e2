package resize

import (
	"cmp"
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

// surface is an image or a frame, as its own checks found it. It does not hold the
// bytes, which would follow its error to the heap.
type surface struct {
	size  image.Point
	grids [3]grid.Grid // empty for a plane that is not there
	unit  engine.Unit
	err   error
}

func imageSurface(m *pixel.Image) (s surface) {
	s = surface{size: image.Pt(m.Width, m.Height), unit: engine.Unit{Rows: 1}, err: m.Validate()}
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
	s.size = image.Pt(f.Width, f.Height)
	s.grids, s.err = yuvChecks.Planes(f, written)
	if s.err == nil {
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

func imageMemory(m *pixel.Image) [engine.MaxPlanes]engine.Plane {
	return [engine.MaxPlanes]engine.Plane{{Bytes: m.Pix}}
}

func frameMemory(f *yuv.Frame) [engine.MaxPlanes]engine.Plane {
	return [engine.MaxPlanes]engine.Plane{{Bytes: f.Planes[0].Pix}, {Bytes: f.Planes[1].Pix}, {Bytes: f.Planes[2].Pix}}
}

// describe checks two surfaces, whose memory w has, and sets the rest of w but its routine.
func describe(w *engine.Work, dst, src surface) error {
	if err := cmp.Or(dst.check("destination"), src.check("source")); err != nil {
		return err
	}
	if src.isEmpty() && !dst.isEmpty() {
		return errors.New("the source has no pixels to fill the destination with")
	}
	for i := range dst.grids {
		for j := range src.grids {
			to, from := &dst.grids[i], &src.grids[j]
			if to.Span > 0 && from.Span > 0 && grid.Relate(to, from, engine.Distance(w.Dst[i].Bytes, w.Src[j].Bytes)) != grid.Apart {
				return engine.OverlapError("the destination overlaps the source: to be resized, they must be apart")
			}
		}
		w.Dst[i].Pitch, w.Src[i].Pitch = dst.grids[i].RowPitch, src.grids[i].RowPitch
	}
	w.Width, w.Height, w.SourceWidth, w.SourceHeight, w.Unit = dst.size.X, dst.size.Y, src.size.X, src.size.Y, dst.unit
	return nil
}

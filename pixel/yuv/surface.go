package yuv

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
)

// surface is what checking a frame finds.
type surface struct {
	siting
	plane [3]grid.Grid
}

// chromaCount returns how many samples cover n pixels.
func chromaCount(n, phase int, shift uint8) int {
	if n <= 0 {
		return n
	}
	return int((uint(n-1)+uint(phase))>>shift) + 1
}

// planeShape counts a plane that holds chroma in samples of U.
func planeShape(d *description, plane int, f *Frame) grid.Shape {
	s := grid.Shape{PixelSize: d.Components[luma].Step, Width: f.Width, Height: f.Height, RowPitch: f.Planes[plane].Pitch}
	if d.HoldsChroma(plane) {
		s.PixelSize = d.Components[chromaU].Step
		s.Width, s.Height = chromaCount(f.Width, f.phase.X, d.ShiftX), chromaCount(f.Height, f.phase.Y, d.ShiftY)
		if d.HasGaps() && s.Width > 0 {
			s.PixelSize, s.Width = 1, 2*s.Width-1
		}
	}
	return s
}

// measure checks everything about f but the lengths of its planes.
func (s *surface) measure(f *Frame) (err error) {
	s.description, err = f.Layout.describe()
	switch {
	case err != nil:
		return err
	case f.Matrix > BT2020:
		return fmt.Errorf("%s is not a matrix: set BT601, BT709 or BT2020", f.Matrix)
	case f.Range > Full:
		return fmt.Errorf("%s is not a range: set Limited or Full", f.Range)
	case f.Width < 0 || f.Height < 0:
		return fmt.Errorf("size %d×%d is negative", f.Width, f.Height)
	case f.phase.X>>s.ShiftX != 0 || f.phase.Y>>s.ShiftY != 0:
		return errors.New("the layout of a crop was changed: crop a frame that has the layout")
	}
	s.phase, s.cut = f.phase, f.cut
	for i := range s.Planes {
		if err := s.plane[i].Resolve(planeShape(s.description, i, f)); err != nil {
			return fmt.Errorf("plane %d of %s: %w", i, f.Layout, err)
		}
	}
	return nil
}

func (s *surface) resolve(f *Frame) error {
	if err := s.measure(f); err != nil {
		return err
	}
	for i := range s.Planes {
		if err := s.plane[i].Holds(len(f.Planes[i].Pix)); err != nil {
			return fmt.Errorf("plane %d of %s: %w", i, f.Layout, err)
		}
	}
	return nil
}

// checkWritable refuses a layout that is only read, and planes that overlap.
func (s *surface) checkWritable(f *Frame) error {
	if s.ReadOnly {
		return fmt.Errorf("%s is read but not written: use one of the layouts that Layouts yields", f.Layout)
	}
	for i := range s.Planes {
		for j := range i {
			if relate(&s.plane[i], f.Planes[i].Pix, &s.plane[j], f.Planes[j].Pix) != grid.Apart {
				return engine.OverlapError(fmt.Sprintf("planes %d and %d overlap", j, i))
			}
		}
	}
	return nil
}

// memory returns the planes of f for a work, with only their bytes set.
func (f *Frame) memory() [engine.MaxPlanes]engine.Plane {
	return [engine.MaxPlanes]engine.Plane{{Bytes: f.Planes[0].Pix}, {Bytes: f.Planes[1].Pix}, {Bytes: f.Planes[2].Pix}}
}

// place sets the rest of those planes, and gives w the frame's size. Rows that
// share chroma stay together.
func (s *surface) place(w *engine.Work, planes *[engine.MaxPlanes]engine.Plane, f *Frame) {
	for i := range s.Planes {
		s.plane[i].Describe(&planes[i], false)
	}
	w.Width, w.Height, w.Unit = f.Width, f.Height, engine.Unit{Rows: 1 << s.ShiftY, Phase: s.phase.Y}
}

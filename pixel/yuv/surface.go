package yuv

import (
	"errors"
	"fmt"
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
)

// region is pitched memory that has been checked.
type region struct {
	grid.Grid
	pix []byte
}

func (r *region) relation(other *region) grid.Relation {
	return grid.Relate(&r.Grid, &other.Grid, engine.Host(r.pix).Distance(engine.Host(other.pix)))
}

// surface is a frame that has been checked.
type surface struct {
	*description
	layout        Layout
	width, height int
	phase         image.Point
	cut           bool
	plane         [3]region
}

// memory starts a surface, which resolve finishes. Storing the planes through a
// pointer there would move the caller's buffers to the heap.
func (f *Frame) memory() surface {
	return surface{plane: [3]region{{pix: f.Planes[0].Pix}, {pix: f.Planes[1].Pix}, {pix: f.Planes[2].Pix}}}
}

func (s *surface) isEmpty() bool { return s.width == 0 || s.height == 0 }

func (d *description) holdsChroma(plane int) bool { return plane > 0 || d.isPacked() }

// chromaCount returns how many samples cover n pixels.
func chromaCount(n, phase int, shift uint8) int {
	if n <= 0 {
		return n
	}
	return int((uint(n-1)+uint(phase))>>shift) + 1
}

// planeShape counts a plane that holds chroma in samples of U.
func (d *description) planeShape(plane int, f *Frame) grid.Shape {
	s := grid.Shape{PixelSize: d.components[luma].step, Width: f.Width, Height: f.Height, RowPitch: f.Planes[plane].Pitch}
	if d.holdsChroma(plane) {
		s.PixelSize = d.components[chromaU].step
		s.Width, s.Height = chromaCount(f.Width, f.phase.X, d.shiftX), chromaCount(f.Height, f.phase.Y, d.shiftY)
	}
	return s
}

// measure checks everything about f but the lengths of its planes.
func (s *surface) measure(f *Frame) (err error) {
	if s.description, err = f.Layout.describe(); err != nil {
		return err
	}
	switch {
	case f.Matrix > BT2020:
		return fmt.Errorf("%s is not a matrix: set BT601, BT709 or BT2020", f.Matrix)
	case f.Range > Full:
		return fmt.Errorf("%s is not a range: set Limited or Full", f.Range)
	case f.Width < 0 || f.Height < 0:
		return fmt.Errorf("size %d×%d is negative", f.Width, f.Height)
	case f.phase.X>>s.shiftX != 0 || f.phase.Y>>s.shiftY != 0:
		return errors.New("the layout of a crop was changed: crop a frame that has the layout")
	}
	s.layout, s.width, s.height, s.phase, s.cut = f.Layout, f.Width, f.Height, f.phase, f.cut
	for i := range s.planes {
		if err := s.plane[i].Resolve(s.planeShape(i, f)); err != nil {
			return fmt.Errorf("plane %d of %s: %w", i, f.Layout, err)
		}
	}
	return nil
}

func (s *surface) resolve(f *Frame) error {
	if err := s.measure(f); err != nil {
		return err
	}
	for i := range s.planes {
		if err := s.plane[i].Holds(len(f.Planes[i].Pix)); err != nil {
			return fmt.Errorf("plane %d of %s: %w", i, f.Layout, err)
		}
	}
	return nil
}

// checkWritable is for a destination.
func (s *surface) checkWritable() error {
	if s.layout.named() == 0 {
		return fmt.Errorf("%s is read but not written: use a 4:2:0, 4:2:2 or 4:4:4 frame", s.layout)
	}
	for i := range s.planes {
		for j := range i {
			if s.plane[i].relation(&s.plane[j]) != grid.Apart {
				return fmt.Errorf("planes %d and %d overlap", j, i)
			}
		}
	}
	return nil
}

// offset returns where in its plane pixel (x, y) has a component.
func (s *surface) offset(component, x, y int) int {
	c := &s.components[component]
	switch {
	case component != luma:
		x, y = (x+s.phase.X)>>s.shiftX, (y+s.phase.Y)>>s.shiftY
	case s.isPacked():
		x += s.phase.X
	}
	return y*s.plane[c.plane].RowPitch + x*c.step + c.offset
}

// operand returns the rows of a component from pixel (x, y) on, for a job each
// of whose rows moves down by the given rows of pixels, 1 or 2. They start at the
// sample itself if single, and else at the first byte of those it is packed with.
func (s *surface) operand(component, x, y, stride int, single bool) engine.Plane {
	p := &s.plane[s.components[component].plane]
	rows := engine.Plane{Bytes: p.pix, Start: s.offset(component, x, y), Pitch: stride * p.RowPitch}
	if !single {
		rows.Start -= s.components[component].offset
	}
	if component != luma {
		rows.Shift = s.shiftY
	}
	if rows.Shift > 0 && stride == 2 {
		rows.Pitch, rows.Shift = p.RowPitch, 0
	}
	return rows
}

// repeatLastLuma fills the spare sample that a packed row of odd width ends with.
func (s *surface) repeatLastLuma() {
	if !s.isPacked() || s.cut || (s.width+s.phase.X)%2 == 0 {
		return
	}
	for y := range s.height {
		last := s.plane[0].pix[s.offset(luma, s.width-1, y):]
		last[2] = last[0]
	}
}

// span is columns or rows.
type span struct{ start, count int }

func (s span) end() int { return s.start + s.count }

// divide cuts n pixels into those before the first whole group that shares
// chroma, a multiple of unit from there, and the rest.
func divide(n, phase int, shift uint8, unit int) (before, body, after span) {
	before.count = min(n, -phase&(1<<shift-1))
	body = span{before.count, (n - before.count) / unit * unit}
	return before, body, span{body.end(), n - body.end()}
}

// band is rows of a job: groups of rows of pixels that share written chroma.
type band struct {
	top, bottom int // rows of the first group, the same if it has only one
	groups      int
}

// bands cuts the rows of a destination so that all groups of a band are alike.
func (s *surface) bands() [3]band {
	before, body, after := divide(s.height, s.phase.Y, s.shiftY, 1<<s.shiftY)
	return [3]band{
		{0, 0, before.count}, {body.start, body.start + int(s.shiftY), body.count >> s.shiftY}, {after.start, after.start, after.count},
	}
}

// rowBands cuts the rows of a source so that each band starts a row of chroma,
// or has only one row.
func (s *surface) rowBands() [3]band {
	before, body, _ := divide(s.height, s.phase.Y, s.shiftY, 1)
	return [3]band{{0, 0, before.count}, {body.start, body.start, body.count}}
}

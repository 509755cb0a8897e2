package pixel

import (
	"image"

	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// Image describes pixels in memory: a buffer, a texture of one to three
// dimensions or an array of them. Pix needs no alignment, pitches may be odd,
// and the last row needs no padding. Padding is never read or written.
type Image struct {
	Pix                  []byte
	Format               Format
	Width, Height, Depth int // Depth counts slices or array layers; 0 means 1
	RowPitch, SlicePitch int // bytes; 0 means tightly packed
}

// New returns a tightly packed image of zero bytes. It refuses one of more than
// 64 GiB: for that, fill in an Image with memory of your own.
func New(f Format, width, height int) (Image, error) {
	m := Image{Format: f, Width: width, Height: height}
	var g grid.Grid
	if err := m.measure(&g); err != nil {
		return Image{}, err
	}
	pix, err := grid.Allocate(g.Span, width, height, f)
	if err != nil {
		return Image{}, err
	}
	m.Pix, m.RowPitch = pix, g.RowPitch
	return m, nil
}

// Validate returns the error that a conversion would give for m's format,
// sizes, pitches or length.
func (m Image) Validate() error {
	var g grid.Grid
	return m.resolve(&g)
}

// Bounds returns the rectangle of one slice, which starts at (0, 0).
func (m Image) Bounds() image.Rectangle {
	return image.Rectangle{Max: image.Point{X: m.Width, Y: m.Height}}
}

// Sub returns the part of every slice of m that lies inside r. It shares m's
// pixels, and its own coordinates start at (0, 0). As in package image, r is
// clipped, so the part may be empty. An invalid m is returned as it is, so that
// its use reports the fault.
func (m Image) Sub(r image.Rectangle) Image {
	var g grid.Grid
	if m.resolve(&g) != nil {
		return m
	}
	r = r.Intersect(m.Bounds())
	g.Width, g.Height = r.Dx(), r.Dy()
	return m.part(g.Shape, g.Offset(r.Min.Y, 0)+r.Min.X*g.PixelSize)
}

// Slice returns slice or array layer z of m, sharing its pixels. If m is invalid
// or has no such slice, the result is invalid, so that its use reports the fault.
func (m Image) Slice(z int) Image {
	var g grid.Grid
	if m.resolve(&g) != nil {
		return m
	}
	if z < 0 || z >= g.Depth {
		return Image{Format: m.Format, Width: m.Width, Height: m.Height, Depth: -1}
	}
	m.Depth, g.Depth = 0, 1
	return m.part(g.Shape, g.Offset(0, z))
}

// part returns the pixels of shape s at offset, which lie inside m.
func (m Image) part(s grid.Shape, offset int) Image {
	var g grid.Grid
	if g.Resolve(s) != nil || g.Span == 0 {
		return Image{Format: m.Format, Width: s.Width, Height: s.Height, Depth: m.Depth}
	}
	m.Pix, m.Width, m.Height, m.RowPitch, m.SlicePitch = m.Pix[offset:offset+g.Span], s.Width, s.Height, s.RowPitch, 0
	if s.Depth > 1 {
		m.SlicePitch = s.SlicePitch
	}
	return m
}

// measure checks everything about m but its length.
func (m *Image) measure(g *grid.Grid) error {
	if err := pixelfmt.Format(m.Format).Check(); err != nil {
		return err
	}
	return g.Resolve(grid.Shape{
		PixelSize: m.Format.Size(), Width: m.Width, Height: m.Height, Depth: m.Depth,
		RowPitch: m.RowPitch, SlicePitch: m.SlicePitch,
	})
}

func (m *Image) resolve(g *grid.Grid) error {
	if err := m.measure(g); err != nil {
		return err
	}
	return g.Holds(len(m.Pix))
}

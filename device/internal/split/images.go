package split

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// Images is a checked conversion of pixels, in any memory.
type Images struct {
	Plan     *engine.Plan
	Dst, Src grid.Grid
	Flip     bool
	InPlace  bool
}

// CheckImages checks everything but overlap. It takes the bytes on both sides
// from its arguments, and ignores Pix.
func CheckImages(c *pixel.Converter, dst, src pixel.Image, dstSize, srcSize int) (Images, error) {
	inner := (*pixelplan.Converter)(c)
	if err := inner.Check(pixelfmt.Format(dst.Format), pixelfmt.Format(src.Format)); err != nil {
		return Images{}, err
	}
	m := Images{Plan: inner.Plan(), Flip: inner.FlipY()}
	if err := resolve(&m.Dst, dst, dstSize); err != nil {
		return Images{}, fmt.Errorf("destination: %w", err)
	}
	if err := resolve(&m.Src, src, srcSize); err != nil {
		return Images{}, fmt.Errorf("source: %w", err)
	}
	if d, s := m.Dst, m.Src; d.Width != s.Width || d.Height != s.Height || d.Depth != s.Depth {
		return Images{}, fmt.Errorf("the source is %d×%d×%d and the destination is %d×%d×%d: use Sub to crop",
			s.Width, s.Height, s.Depth, d.Width, d.Height, d.Depth)
	}
	return m, nil
}

func resolve(g *grid.Grid, m pixel.Image, size int) error {
	err := g.Resolve(grid.Shape{
		PixelSize: m.Format.Size(), Width: m.Width, Height: m.Height, Depth: m.Depth, RowPitch: m.RowPitch, SlicePitch: m.SlicePitch,
	})
	if err != nil {
		return err
	}
	return g.Holds(size)
}

// CheckHostImages accepts what c.Convert accepts.
func CheckHostImages(c *pixel.Converter, dst, src pixel.Image) (Images, error) {
	m, err := CheckImages(c, dst, src, len(dst.Pix), len(src.Pix))
	if err == nil {
		err = m.Relate(grid.Relate(&m.Dst, dst.Pix, &m.Src, src.Pix))
	}
	return m, err
}

// Relate records how the two sides lie in memory, or refuses it.
func (m *Images) Relate(r grid.Relation) error {
	if m.InPlace = r == grid.Same; r == grid.Overlapping {
		return elementplan.ErrOverlap
	}
	return nil
}

// Box returns all the pixels, in rows that are as long as they can be.
func (m *Images) Box() Box { return m.box().merged() }

func (m *Images) box() Box {
	b := Box{Dst: rowsOf(&m.Dst), Src: rowsOf(&m.Src), Width: m.Dst.Width, Height: m.Dst.Height, Depth: m.Dst.Depth}
	if m.Flip {
		b.Src.Start, b.Src.RowPitch = b.Src.At(0, b.Height-1, 0), -b.Src.RowPitch
	}
	return b
}

func rowsOf(g *grid.Grid) Rows {
	return Rows{PixelSize: g.PixelSize, RowPitch: g.RowPitch, SlicePitch: g.SlicePitch}
}

// TakeSwaps returns the rows for [Swap] to exchange before a flip in place, in
// which one piece would overwrite another's source. What is left is no flip.
// For any other conversion the box is empty.
func (m *Images) TakeSwaps() Box {
	if !m.Flip || !m.InPlace {
		return Box{}
	}
	upperHalf := m.box()
	upperHalf.Height, m.Flip = upperHalf.Height/2, false
	return upperHalf
}

// Swap exchanges the two sides of a tile in pix.
func Swap(pix []byte, tile Box) {
	for y := range tile.Height {
		grid.SwapRows(pix[tile.Dst.At(0, y, 0):tile.Dst.At(tile.Width, y, 0)], pix[tile.Src.At(0, y, 0):])
	}
}

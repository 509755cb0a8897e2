// Package turn gives pictures any of the eight orientations, alone or in the same
// pass as a conversion.
//
// A negative pitch reverses the rows on either side for nothing, so two moves make
// all eight: a mirror and a transposition. To convert as well, a tile of each source
// is turned into scratch, and the conversion reads it from there while it is in cache.
package turn

import (
	"image"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/strided"
)

// Pixels turns src into dst, which is apart from it and has the given width and
// height. A pixel has 1, 2, 3, 4, 6, 8, 12 or 16 bytes.
func Pixels(o orient.Orientation, pixelSize int, dst, src engine.Plane, width, height int) {
	if width == 0 || height == 0 {
		return
	}
	whole := Plane{Orientation: o, PixelSize: pixelSize, Width: width, Height: height}
	whole.Write(dst, src, image.Rect(0, 0, width, height), false)
}

// Plane says how one plane is turned. Its size is the destination's.
type Plane struct {
	Orientation   orient.Orientation
	PixelSize     int
	Width, Height int
}

// Fill writes the rectangle r of a plane of a [Scratch] from its place in src.
func (p Plane) Fill(dst, src engine.Plane, r image.Rectangle) { p.move(asm.Best(), dst, src, r, false) }

// Write is Fill for any destination, and may store past the cache if stream is set.
// Rows that would evict each other, as those of a texture of 2048×2048 do, are
// transposed by way of a scratch.
func (p Plane) Write(dst, src engine.Plane, r image.Rectangle, stream bool) {
	if !p.Orientation.Transposes() {
		p.move(asm.Best(), dst, src, r, stream)
		return
	}
	_, blockRows := kernel.BlockSides(p.PixelSize)
	crowded := strided.Crowded(dst.Pitch, min(r.Dy(), leastBandRows)) || strided.Crowded(src.Pitch, min(r.Dx(), blockRows))
	if !crowded {
		tier := asm.Best()
		// These sizes wait for memory and not for their shuffles, so narrower vectors cost nothing.
		if dst.Pitch%engine.LineBytes != 0 && (p.PixelSize == 2 || p.PixelSize == 4) {
			tier = tier.WithinHalfLines()
		}
		p.move(tier, dst, src, r, false)
		return
	}
	w := &engine.Work{Dst: [engine.MaxPlanes]engine.Plane{dst}, Stream: stream}
	tiling := Tiling{Orientation: p.Orientation, PixelSize: p.PixelSize}
	tiling.Run(engine.Cached(copying{p.PixelSize}, copying.plan), w, Piece(r, 0), func(turned *engine.Work, s *Scratch, tile image.Rectangle) {
		turned.Src[0] = s.Plane(p.PixelSize, tile)
		p.Fill(turned.Src[0], src, tile)
	})
}

// copying asks for the plan that copies pixels.
type copying struct{ pixelSize int }

func (c copying) plan() *engine.Plan {
	p := &engine.Plan{Tier: asm.Best()}
	p.Finish(p.Source(8 * c.pixelSize))
	return p
}

func (p Plane) move(tier asm.Tier, dst, src engine.Plane, r image.Rectangle, stream bool) {
	o, from := p.Orientation, p.Orientation.Source(r, p.Width, p.Height)
	reversesSource, reversesDestination := o.FlipsY(), false
	if o.Transposes() {
		reversesSource, reversesDestination = o.FlipsX(), o.FlipsY()
	}
	picture := strided.Picture{
		Tier: tier, Dst: p.rows(dst, r, reversesDestination), Src: p.rows(src, from, reversesSource),
		PixelSize: p.PixelSize, Width: r.Dx(), Height: r.Dy(), Stream: stream,
	}
	switch {
	case o.Transposes():
		picture.Transpose()
	case o.FlipsX():
		picture.Mirror()
	default:
		picture.Copy()
	}
}

// rows returns the rectangle r of a plane, from its top or its bottom.
func (p Plane) rows(whole engine.Plane, r image.Rectangle, reversed bool) engine.Plane {
	y, pitch := r.Min.Y, whole.Pitch
	if reversed {
		y, pitch = r.Max.Y-1, -pitch
	}
	return engine.Plane{Bytes: whole.Bytes, Start: whole.Start + y*whole.Pitch + r.Min.X*p.PixelSize, Pitch: pitch}
}

package yuv

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/turn"
)

// turner is the [engine.Routine] that turns a frame for another routine to read.
type turner struct {
	turning
	engine.Routine
	dstPhase  image.Point
	onlyTurns bool // the turned planes are the destination's

	// The rest is set by build.
	turned             siting
	tiling             turn.Tiling
	unpacker, expander *converter // each is nil if it is not needed
}

func (t turner) build() *turner {
	plain := t.unpacked.row()
	t.turned = siting{description: plain, phase: t.phase}
	if t.orientation.Transposes() {
		transposed := *plain
		transposed.ShiftX, transposed.ShiftY = plain.ShiftY, plain.ShiftX
		t.turned.description = &transposed
	}
	if plain != t.src.description {
		t.unpacker = newConverter(conversion{siting{description: plain, phase: t.src.phase}, t.src, request{tier: t.tier}})
	}
	if t.fullChroma {
		_, result := t.result()
		t.expander = newConverter(conversion{result, t.turned, request{tier: t.tier}})
	}
	t.tiling = turn.Tiling{Orientation: t.orientation, PixelSize: (t.turned.pixelBits() + 7) / 8, Phase: t.dstPhase, Unpacks: t.unpacker != nil}
	return &t
}

func (t *turner) Run(w *engine.Work, piece engine.Piece) int {
	if t.onlyTurns {
		for i := range t.turned.Planes {
			t.plane(w, i).Write(w.Dst[i], w.Src[i], t.turned.cells(i, turn.Bounds(piece)), w.Stream)
		}
		return piece.Width
	}
	t.tiling.Run(t.Routine, w, piece, func(turned *engine.Work, s *turn.Scratch, tile image.Rectangle) {
		src := w.Src
		if t.unpacker != nil {
			src = t.unpacker.toScratch(s, &src, t.orientation.Source(tile, w.Width, w.Height))
		}
		for i := range t.turned.Planes {
			cells := t.turned.cells(i, tile)
			turned.Src[i] = s.Plane(t.turned.cellSize(i), cells)
			t.plane(w, i).Fill(turned.Src[i], src[i], cells)
		}
		if t.expander != nil {
			turned.Src = t.expander.toScratch(s, &turned.Src, tile)
		}
	})
	return piece.Width
}

// toScratch converts the pixels of r, and returns the planes that hold them.
func (c *converter) toScratch(s *turn.Scratch, src *[engine.MaxPlanes]engine.Plane, r image.Rectangle) [engine.MaxPlanes]engine.Plane {
	state := engine.Work{Routine: c, Src: *src, Width: r.Dx(), Height: r.Dy()}
	w := kernel.Hide(&state)
	for i := range c.dst.Planes {
		w.Dst[i] = s.Plane(c.dst.cellSize(i), c.dst.cells(i, r))
	}
	c.Run(w, turn.Piece(r, 0))
	return w.Dst
}

// plane describes plane i of the turned frame, which has the size of w.
func (t *turner) plane(w *engine.Work, i int) turn.Plane {
	size := t.turned.cells(i, image.Rect(0, 0, w.Width, w.Height)).Size()
	return turn.Plane{Orientation: t.orientation, PixelSize: t.turned.cellSize(i), Width: size.X, Height: size.Y}
}

// A cell is what a plane that is not packed has in place of a pixel: a sample, or a
// pair of U and V.

// cellSize returns the bytes of a plane's cells.
func (s *siting) cellSize(plane int) int { return s.Components[min(plane, chromaU)].Step }

// cells returns those of a plane that belong to the pixels of r.
func (s *siting) cells(plane int, r image.Rectangle) image.Rectangle {
	if plane == 0 {
		return r
	}
	first, last := r.Min.Add(s.phase), r.Max.Add(s.phase).Sub(image.Pt(1, 1))
	return image.Rect(first.X>>s.ShiftX, first.Y>>s.ShiftY, last.X>>s.ShiftX+1, last.Y>>s.ShiftY+1)
}

package turn

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/strided"
)

const leastBandRows = 64

// Tiling is how a conversion that turns its source is cut into tiles.
type Tiling struct {
	Orientation orient.Orientation
	// PixelSize is the bytes of a pixel in the source, rounded up.
	PixelSize int
	// Phase is the destination's, if it is a frame. No cut parts pixels that share chroma.
	Phase image.Point
	// Unpacks says that the source goes through a plan before it is turned.
	Unpacks bool
}

// Run has a routine convert a piece of w, a tile at a time. Before each, turn sets the
// sources of a copy of w to planes of a scratch, and fills the tile in them.
func (t Tiling) Run(routine engine.Routine, w *engine.Work, piece engine.Piece, turn func(turned *engine.Work, s *Scratch, tile image.Rectangle)) {
	scratch, state := borrow(), *w
	defer scratch.giveBack()
	turned, whole, size := kernel.Hide(&state), Bounds(piece), t.tileSize(piece.Width, w.Stream)
	plan, isPlan := routine.(*engine.Plan)
	for tile := whole; tile.Min.Y < whole.Max.Y; tile.Min.Y = tile.Max.Y {
		tile.Max.Y = tileEnd(tile.Min.Y, whole.Max.Y, size.Y, t.Phase.Y)
		for tile.Min.X = whole.Min.X; tile.Min.X < whole.Max.X; tile.Min.X = tile.Max.X {
			tile.Max.X = tileEnd(tile.Min.X, whole.Max.X, size.X, t.Phase.X)
			scratch.reset()
			turn(turned, scratch, tile)
			part := Piece(tile, piece.Z)
			if isPlan {
				part = plan.JoinRows(turned, part)
			}
			routine.Run(turned, part)
		}
	}
}

// BandRows returns the height of a transposed tile, which is its width in the source.
// That is a few cache lines, or a few blocks of a plan that unpacks them.
func (t Tiling) BandRows() int {
	switch {
	case t.Unpacks:
		return 4 * leastBandRows
	case t.PixelSize <= 2:
		return 2 * leastBandRows
	}
	return leastBandRows
}

// tileSize keeps rows whole if it can. They then follow each other on both sides, and a
// tile is one long run, which is what streaming needs. It stays in the second-level cache.
func (t Tiling) tileSize(pieceWidth int, stream bool) image.Point {
	const transposedBytes, streamedBytes, cachedBytes = 512 << 10, 256 << 10, 16 << 10
	bytes, height := cachedBytes, 2
	switch {
	case t.Orientation.Transposes() && t.Unpacks: // which holds each tile twice
		bytes, height = transposedBytes/2, t.BandRows()
	case t.Orientation.Transposes():
		bytes, height = transposedBytes, t.BandRows()
	case stream:
		bytes, height = streamedBytes, 8
	}
	pixels := bytes / t.PixelSize
	width := (pixels / height) &^ (kernel.BlockLanes - 1)
	if !t.Orientation.Transposes() { // short rows leave room for more
		height = (pixels / min(pieceWidth, width)) &^ 1
	}
	return image.Pt(width, height)
}

// tileEnd returns where a tile that starts at a row or column ends. Its usual length is
// even, and at the picture's edge it counts the pixels that the phase leaves out.
func tileEnd(start, end, usual, phase int) int {
	if start == 0 {
		start = -phase
	}
	return start + strided.RunLength(end-start, usual)
}

// Bounds returns the rectangle of a piece.
func Bounds(piece engine.Piece) image.Rectangle {
	return image.Rect(piece.X, piece.Y, piece.X+piece.Width, piece.Y+piece.Height)
}

// Piece is the inverse of [Bounds], in slice z.
func Piece(r image.Rectangle, z int) engine.Piece {
	return engine.Piece{X: r.Min.X, Y: r.Min.Y, Z: z, Width: r.Dx(), Height: r.Dy()}
}

// slice returns slice z of a plane.
func slice(p engine.Plane, z int) engine.Plane {
	p.Start += z * p.SlicePitch
	return p
}

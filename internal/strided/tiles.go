package strided

import (
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/race"
)

const (
	// A tile has about tileBytes of the source, in runs of at least runBytes on both
	// sides. Memory is slow to give or take single cache lines.
	tileBytes, runBytes = 16 << 10, 2 * engine.LineBytes
	// boxRows keeps the pages that a box writes to within the reach of the TLB. With
	// fewer, its runs in the source are too short for elements of one byte.
	boxRows = 512
	// nearPitch is the distance below which rows share lines, and the processor prefetches them itself.
	nearPitch = engine.LineBytes
)

// tiling is how boxes are cut into tiles, and what is done with each.
type tiling struct {
	width, height int // in cells
	// block is the short side of a transposing kernel's block in cells, or 0 if no
	// kernel fits, and longSide is the other.
	block, longSide int
	// What a tile does: it goes to the destination without a stop in the scratch; it
	// is stored while the next is gathered; it prefetches the next.
	direct, pipelined, prefetches bool
}

// useTiles chooses the general method. If the source's innermost axis is not the
// destination's, it becomes axis 1, so that a tile has runs on both sides.
func (w *Work) useTiles() {
	w.padTo(2)
	inner := w.srcInnermost()
	transposes := inner > 0 && w.axes[0].SrcStride != 0
	if transposes {
		if w.axes[inner].SrcStride < 0 {
			w.reverse(inner)
		}
		w.axes[1], w.axes[inner] = w.axes[inner], w.axes[1]
	}
	x, y, t := w.axes[0], w.axes[1], &w.tiling
	if transposes && y.SrcStride == w.srcCell {
		t.block, t.longSide = kernel.BlockSides(w.srcCell)
	}
	far := w.flat.Elements() > engine.FarBytes/(w.dstSize+w.srcSize)
	// A kernel returns to each line of its output four times. In the destination,
	// that is too late if the pitch makes the rows evict each other.
	t.direct = !w.converts && (t.block == 0 || x.DstStride == w.dstCell && y.Extent >= t.block && y.DstStride%512 != 0)
	// Only the tiers that stream can prefetch.
	if transposes && w.flat.Plan.Tier.Streams() {
		t.prefetches = far
		t.pipelined = x.DstStride == w.dstCell && x.Extent*w.dstCell >= 2*runBytes && (far || w.flat.Stream || !t.direct)
	}
	if t.pipelined {
		w.flat.PrepareScattered()
	}
	w.sizeTiles(transposes)

	cells := pieceBytes / (w.dstCell + w.srcCell)
	w.runBox, w.boxHeight = (*Work).runTiles, t.height
	if transposes {
		w.boxHeight = ceil.Multiple(boxRows, t.height)
	}
	w.boxWidth = ceil.Multiple(ceil.Div(cells, min(w.boxHeight, y.Extent)), t.width)
	w.boxHeight = max(w.boxHeight, ceil.Multiple(cells/8/x.Extent, t.height))
}

// sizeTiles starts from the least size, and doubles a side until a tile is full.
func (w *Work) sizeTiles(transposes bool) {
	width, height, columns, rows := 1, 1, w.axes[0].Extent, w.axes[1].Extent
	for transposes && (width*w.dstCell < runBytes || w.tiling.pipelined && width*w.dstCell%engine.LineBytes != 0) {
		width *= 2
	}
	for transposes && height*w.srcCell < runBytes {
		height *= 2
	}
	for (width < columns || height < rows) && min(width, columns)*min(height, rows)*max(w.srcCell, w.dstCell/2) < tileBytes {
		if width >= columns || transposes && height < rows && height*w.srcCell <= width*w.dstCell {
			height *= 2
		} else {
			width *= 2
		}
	}
	w.tiling.width, w.tiling.height = width, height
}

// tile is a part of a box. Past the end of the box, it is empty.
type tile struct {
	box
	x, y int  // in the box
	last bool // it reaches the box's right edge
}

// place makes t the tile at (x, y). It is wider by overlap, and takes in a rest that
// would be less than a block.
func (w *Work) place(t *tile, b box, x, y, overlap int) {
	t.box, t.x, t.y = box{b.along(w.axes[0], x).along(w.axes[1], y), b.width - x, b.height - y}, x, y
	t.last = t.width <= w.tiling.width+max(overlap, w.tiling.block)
	if !t.last {
		t.width = w.tiling.width + overlap
	}
	if t.height > w.tiling.height+w.tiling.block {
		t.height = w.tiling.height
	}
}

// placeAfter goes down a box first, which is along the rows of the source.
func (w *Work) placeAfter(next, t *tile, b box, overlap int) {
	switch {
	case t.width > 0 && t.y+t.height < b.height:
		w.place(next, b, t.x, t.y+t.height, overlap)
	case t.width > 0 && !t.last:
		w.place(next, b, t.x+w.tiling.width, 0, overlap)
	default:
		*next = tile{}
	}
}

func (w *Work) dstGrid(t *tile) grid { return grid{t.dst, w.axes[0].DstStride, w.axes[1].DstStride} }

func (w *Work) srcGrid(t *tile) grid { return grid{t.src, w.axes[0].SrcStride, w.axes[1].SrcStride} }

func (w *Work) runTiles(s *scratch, b box) bool {
	if w.tiling.pipelined {
		return w.runPipeline(s, b)
	}
	t, next := new(tile), new(tile)
	for w.place(t, b, 0, 0, 0); t.width > 0; t, next = next, t {
		w.placeAfter(next, t, b, 0)
		w.prefetch(s, w.src, w.srcGrid(next).transposed(), w.srcCell, next.height, next.width)
		if w.tiling.direct {
			w.prefetch(s, w.dst, w.dstGrid(next), w.dstCell, next.width, next.height)
			w.rearrange(s, w.dst, w.dstGrid(t), w.srcGrid(t), t.width, t.height)
			continue
		}
		gathered := w.roomFor(&s.gathered[0], t)
		w.gather(s, gathered, t, 0, t.width)
		w.prefetch(s, w.dst, w.dstGrid(next), w.dstCell, next.width, next.height)
		if !w.store(s, t, gathered) {
			return false
		}
	}
	return true
}

// worthPrefetching reports whether the rows of g are runs, and far apart.
func (g grid) worthPrefetching(cell int) bool {
	return g.across <= max(cell, engine.LineBytes) && abs(g.down) >= nearPitch
}

func (w *Work) prefetch(s *scratch, b []byte, g grid, cell, width, height int) {
	if w.tiling.prefetches && g.worthPrefetching(cell) {
		s.copier.Set(int(w.flat.Plan.Tier), nil, 0, b, g.down, false)
		s.copier.Ahead(g.start, width*g.across, height)
		s.copier.Prefetch()
	}
}

// roomFor returns room to gather a tile in, with a kernel's block of rows at least.
func (w *Work) roomFor(b *Buffer, t *tile) []byte {
	return b.Sized(t.width * max(t.height, w.tiling.block) * w.srcCell)
}

// gather copies some columns of a tile from the source.
func (w *Work) gather(s *scratch, gathered []byte, t *tile, x, width int) {
	from, height, block := w.srcGrid(t).from(x, 0), t.height, w.tiling.block
	// For a few rows of small cells, a kernel wins even though it moves a whole block
	// of rows. The race detector would take reading those for a race.
	if height < block && height > 4 && !race.Enabled && from.start+max((width-1)*from.across, 0)+block*w.srcCell <= len(w.src) {
		height = block
	}
	w.rearrange(s, gathered, packed(w.srcCell, t.width).from(x, 0), from, width, height)
}

// rearrange copies cells from the source, by a transposing kernel if one fits.
func (w *Work) rearrange(s *scratch, dst []byte, to, from grid, width, height int) {
	if w.tiling.block > 0 {
		s.transposer.Set(int(w.flat.Plan.Tier), w.srcCell, dst, to.down, w.src, from.across)
		if s.transposer.Run(to.start, from.start, width, height) {
			return
		}
	}
	move(dst, to, w.src, from, w.srcCell, width, height)
}

// store converts a gathered tile into the destination.
func (w *Work) store(s *scratch, t *tile, gathered []byte) bool {
	to := w.dstGrid(t)
	if to.across == w.dstCell && (t.height == 1 || to.down == t.width*w.dstCell) {
		return w.convert(w.dst[t.dst:], gathered, t.width*t.height)
	}
	converted, ok := w.convertAside(s, gathered, t.width*t.height)
	if ok {
		move(w.dst, to, converted, packed(w.dstCell, t.width), w.dstCell, t.width, t.height)
	}
	return ok
}

// convertAside returns gathered cells in the destination's format.
func (w *Work) convertAside(s *scratch, gathered []byte, cells int) (converted []byte, ok bool) {
	if !w.converts {
		return gathered, true
	}
	converted = s.converted.Sized(cells * w.dstCell)
	return converted, w.convert(converted, gathered, cells)
}

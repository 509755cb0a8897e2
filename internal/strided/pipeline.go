package strided

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
)

// turns is how often the pipeline goes from reading to writing within a tile.
const turns = 4

// runPipeline transposes a box with three tiles under way at once, in turns, so
// that memory is never idle: one is stored, the next is gathered, and the one after
// that is prefetched.
//
// Only whole cache lines can be streamed. If rows do not start on one, tiles
// overlap by a line, and each row takes the lines that lie within its part.
//
// Code in this loop copies no large struct. That would wait for every streaming
// store before it, and halve the speed.
func (w *Work) runPipeline(s *scratch, b box) bool {
	if w.flat.Stream {
		defer asm.Fence()
	}
	// The wide kernels prefetch every other row of the source. Where there is more to
	// store than to gather, the copier had better do it all.
	aheadStep := 1
	if w.tiling.block < w.tiling.longSide && b.height >= w.tiling.longSide && w.srcCell >= w.dstCell {
		aheadStep = 2
	}
	s.copier.Set(int(w.flat.Plan.Tier), w.dst, w.axes[1].DstStride, w.src, aheadStep*w.axes[0].SrcStride, w.flat.Stream)
	block := max(w.tiling.block, 1)
	overlap := ceil.Multiple(ceil.Div(s.copier.MostSkip(b.dst), w.dstCell), block)
	stored, gathered, ahead := new(tile), new(tile), new(tile)
	w.place(gathered, b, 0, 0, overlap)
	for i := 0; stored.width > 0 || gathered.width > 0; i++ {
		w.placeAfter(ahead, gathered, b, overlap)
		prefetches := w.tiling.prefetches && w.srcGrid(ahead).transposed().worthPrefetching(w.srcCell)
		if prefetches && aheadStep == 2 {
			s.transposer.Ahead(ahead.src - gathered.src)
		}
		s.copier.OutputAhead(gathered.dst - stored.dst)
		filling, full := w.roomFor(&s.gathered[i&1], gathered), s.gathered[1-i&1]
		// A turn gathers whole blocks, and those of a tall kernel have more columns.
		unit := block
		if gathered.height < w.tiling.longSide {
			unit = w.tiling.longSide
		}
		for turn := range turns {
			if x, width := share(gathered.width, unit, turn); width > 0 {
				w.gather(s, filling, gathered, x, width)
			}
			if prefetches {
				from := w.srcGrid(ahead)
				x, width := share(ahead.width, aheadStep, turn)
				s.copier.Ahead(from.from(x+aheadStep-1, 0).start, ahead.height*from.down, width/aheadStep)
			}
			if y, height := share(stored.height, 1, turn); height == 0 {
				s.copier.Prefetch()
			} else if !w.storeRows(s, stored, full, y, height) {
				return false
			}
		}
		stored, gathered, ahead = gathered, ahead, stored
	}
	return true
}

// share returns a turn's part of n, in multiples of unit, which is a power of two.
// The last turn takes the rest.
func share(n, unit, turn int) (first, count int) {
	first = (n * turn / turns) & -unit
	if turn == turns-1 {
		return first, n - first
	}
	return first, (n*(turn+1)/turns)&-unit - first
}

// storeRows converts and stores some rows of a gathered tile.
func (w *Work) storeRows(s *scratch, t *tile, gathered []byte, y, height int) bool {
	converted, ok := w.convertAside(s, gathered[y*t.width*w.srcCell:], t.width*height)
	if !ok {
		return false
	}
	to, size := w.dstGrid(t).from(0, y), t.width*w.dstCell
	mostSkip, copied := s.copier.MostSkip(to.start), w.tiling.width*w.dstCell
	if t.last {
		copied = max(size-mostSkip, 0) &^ (engine.LineBytes - 1)
	}
	if copied > 0 {
		s.copier.Run(to.start, converted, size, copied, height)
	}
	// Less than a line or two is left at each edge of the box.
	if t.x == 0 && mostSkip > 0 || t.last && copied < size {
		for row := range height {
			start := to.from(0, row).start
			dst, src, head := w.dst[start:start+size], converted[row*size:], min(s.copier.Skip(start), size)
			if t.x == 0 {
				copy(dst[:head], src)
			}
			if t.last {
				copy(dst[head+copied:], src[head+copied:])
			}
		}
	}
	return true
}

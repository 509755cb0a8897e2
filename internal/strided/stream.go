package strided

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// streamTiles transposes a box with stores that pass the cache by. Three tiles are
// under way at once, in turns, so that memory is never idle: one is stored, the
// next is gathered, and the one after that is prefetched.
//
// Only whole cache lines can be streamed. If rows do not start on one, tiles
// overlap by a line, and each row takes the lines that lie within its part.
func (w *Work) streamTiles(s *scratch, b box) bool {
	block, pitch := max(w.tiling.block, 1), w.axes[1].DstStride
	overlap := roundUp(ceilDiv(kernel.Slack(w.dst, b.dst, pitch), w.dstCell), block)
	s.streamer.Set(int(w.flat.Plan.Tier), w.dst, pitch, w.src, w.axes[0].SrcStride)
	stored, gathered, ahead := new(tile), new(tile), new(tile)
	w.place(gathered, b, 0, 0, overlap)
	for i := 0; stored.width > 0 || gathered.width > 0; i++ {
		w.placeAfter(ahead, gathered, b, overlap)
		filling, full := w.roomFor(&s.gathered[i&1], gathered), s.gathered[1-i&1]
		// A turn gathers whole blocks, and those of a tall kernel have more columns.
		unit := block
		if gathered.height*w.srcCell < kernel.LongSide {
			unit *= kernel.LongSide / kernel.ShortSide
		}
		for turn := range turns {
			if x, width := share(gathered.width, unit, turn); width > 0 {
				w.gather(s, filling, gathered, x, width)
			}
			if from := w.srcGrid(ahead); from.transposed().worthPrefetching() {
				x, width := share(ahead.width, 1, turn)
				s.streamer.Ahead(from.from(x, 0).start, ahead.height*from.down, width)
			}
			if y, height := share(stored.height, 1, turn); height == 0 {
				s.streamer.Prefetch()
			} else if !w.streamRows(s, stored, full, y, height) {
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

// streamRows converts and stores some rows of a gathered tile.
func (w *Work) streamRows(s *scratch, t *tile, gathered []byte, y, height int) bool {
	converted, ok := w.convertAside(s, gathered[y*t.width*w.srcCell:], t.width*height)
	if !ok {
		return false
	}
	to, size := w.dstGrid(t).from(0, y), t.width*w.dstCell
	slack, streamed := kernel.Slack(w.dst, to.start, to.down), w.tiling.width*w.dstCell
	if t.last {
		streamed = max(size-slack, 0) &^ (engine.LineBytes - 1)
	}
	if streamed > 0 {
		s.streamer.Run(to.start, converted, size, streamed, height)
	}
	// What is left at the edges of the box takes plain stores.
	if t.x == 0 && slack > 0 || t.last && streamed < size {
		for row := range height {
			start := to.from(0, row).start
			dst, src, head := w.dst[start:start+size], converted[row*size:], min(kernel.ToLine(w.dst, start), size)
			if t.x == 0 {
				copy(dst[:head], src)
			}
			if t.last {
				copy(dst[head+streamed:], src[head+streamed:])
			}
		}
	}
	return true
}

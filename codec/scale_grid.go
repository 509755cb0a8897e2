package codec

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Kernels read the terms of a stretch of elements from a buffer for each term. It
// has a cell for each group of elements, or for each element.
const (
	stretchBytes = 8 << 10
	// shortStretchBytes is for short pieces, which would spend their time on
	// clearing larger buffers.
	shortStretchBytes = 512
	periodElements    = 4096 // are worth a call of a kernel
	fillBytes         = 32   // are written at once, wanted or not, so a buffer has that many to spare
)

// stretch holds the terms of some elements.
type stretch struct {
	grid    *engine.Scales
	kind    kernel.Terms
	buffers [engine.Terms][]byte
	// constant counts the bytes of each buffer that hold its term's constant already.
	constant [engine.Terms]int
	ranges   [engine.Terms]termRange
	// mayBePlain says that there are no biases, and that the terms change only
	// between the kernels' blocks.
	mayBePlain bool
	// needsSmallest says that some plan takes no scale of zero, even if the terms are not plain.
	needsSmallest bool
	blocks        int // how many sets of terms it holds
	// covered and hinted count the elements that have their terms, and their hints.
	covered, hinted int
}

// capacity returns how many elements the buffers serve.
func (s *stretch) capacity() int { return 8 * (len(s.buffers[0]) - fillBytes) / s.kind.Bits() }

// sharesGroups reports whether runs of one scale are long or regular enough for a
// cell to serve a group, given how many elements make a byte.
func sharesGroups(g *engine.Scales, end int, perByte int64) bool {
	const long = 256 // makes up for a call of a kernel
	suits := func(run int64) bool { return run%kernel.GroupSize == 0 || run >= long && run%perByte == 0 }
	return (g.Across == 1 || suits(g.BlockColumns)) && (g.Columns >= g.Offset+int64(end) || suits(g.Columns))
}

// period returns a length after which the terms repeat, within the n elements
// from the given index on, and how many times that length fits.
func (s *stretch) period(index, n int) (length, times int) {
	g, shortest := s.grid, int64(min(periodElements, s.capacity()))
	if int64(n) < 2*shortest {
		return n, 1
	}
	row, column := g.Locate(index)
	if run := min(g.BlockColumns-column%g.BlockColumns, g.Columns-column, int64(n)); run >= 4*shortest {
		return int(shortest), int(run / shortest)
	}
	rows := max(shortest/g.Columns, 1) * g.Columns
	switch band := min((g.BlockRows-row%g.BlockRows)*g.Columns-column, int64(n)); {
	case band < 2*rows:
		return n, 1
	case column > 0:
		return int(g.Columns - column), 1
	default:
		return int(rows), int(band / rows)
	}
}

// spread fills the buffers of those of the first count terms that have a grid, for up
// to n elements from the given index on, and returns how many it covers. It stops after
// a run that ends inside a group.
func (s *stretch) spread(count, index, n int) (covered int) {
	g := s.grid
	if n <= s.covered && len(g.Grids[engine.Scale]) <= 1 {
		return n // there are no other terms
	}
	n, s.mayBePlain = min(n, s.capacity()), len(g.Grids[engine.Bias]) == 0 && g.Constants[engine.Bias] == 0
	for term := range s.ranges {
		s.ranges[term] = termRange{low: math.MaxInt32}
	}
	s.blocks, s.hinted = 0, 0
	row, column := g.Locate(index)
	for ragged := false; covered < n && !ragged; row, column = row+1, 0 {
		// Sizes are cut to n, so that they fit an int.
		r := runs{
			start: covered, end: covered + int(min(g.Columns-column, int64(n-covered))),
			first: int(min(g.BlockColumns-column%g.BlockColumns, int64(n))), later: int(min(g.BlockColumns, int64(n))),
		}
		if ragged = s.kind == kernel.FloatForGroup && r.cutRagged(); len(g.Grids[engine.Scale]) == 0 {
			covered = r.end
			continue
		}
		s.mayBePlain, s.blocks = s.mayBePlain && r.keepsBlocks(), s.blocks+r.count()
		block := row/g.BlockRows*g.Across + column/g.BlockColumns
		for term, grid := range g.Grids[:count] {
			if len(grid) == 0 {
				continue
			}
			values := grid[block:][:r.count()]
			s.fillRuns(term, values, r)
			s.include(term, values)
		}
		covered = r.end
	}
	for term, grid := range g.Grids[:count] {
		if len(grid) == 0 {
			s.include(term, []float32{float32(g.Constants[term])})
		}
	}
	s.covered = covered
	return covered
}

// include finds as much of the range of some terms as the choice of a plan needs.
func (s *stretch) include(term int, values []float32) {
	switch r := &s.ranges[term]; {
	case s.kind != kernel.FloatForGroup: // which has one plan
	case term == engine.Scale && (s.mayBePlain || s.needsSmallest):
		r.includeScales(values)
	case term == engine.Zero && s.mayBePlain:
		r.includeZeros(values)
	default:
		r.includeLargest(values)
	}
}

// runs divides the elements from start to end among blocks, of which the first has
// a length of its own.
type runs struct{ start, end, first, later int }

func (r *runs) count() int { return 1 + (max(r.end-r.start-r.first, 0)+r.later-1)/r.later }

// keepsBlocks reports whether every run starts on a block of the kernels.
func (r *runs) keepsBlocks() bool {
	starts := r.start
	if r.start+r.first < r.end {
		starts |= r.first
	}
	if r.start+r.first+r.later < r.end {
		starts |= r.later
	}
	return starts%kernel.BlockLanes == 0
}

// cutRagged ends r after the first run that ends inside a group, if any does.
func (r *runs) cutRagged() bool {
	switch {
	case r.first%kernel.GroupSize != 0:
		r.end = min(r.end, r.start+r.first)
	case r.later%kernel.GroupSize != 0:
		r.end = min(r.end, r.start+r.first+r.later)
	}
	return r.end%kernel.GroupSize != 0
}

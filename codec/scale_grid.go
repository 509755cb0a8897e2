package codec

import (
	"encoding/binary"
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
	fillBytes         = 32 // are written at once, wanted or not, so a buffer has that many to spare
)

// stretch holds the terms of some elements.
type stretch struct {
	grid    *engine.Scales
	kind    kernel.Terms
	buffers [engine.Terms][]byte
	// constant counts the bytes of each buffer that hold its term's constant already.
	constant [engine.Terms]int
	// largest is the bits of each term's largest magnitude, with NaN on top.
	// smallestScale is those of the smallest.
	largest       [engine.Terms]uint32
	smallestScale uint32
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
	g, shortest := s.grid, int64(min(4096, s.capacity())) // that is worth a call of a kernel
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

// spread fills the buffers of the first count terms for up to n elements from the
// given index on, and returns how many it covers. It stops after a run that ends
// inside a group.
func (s *stretch) spread(count, index, n int) (covered int) {
	g := s.grid
	n, s.largest, s.smallestScale = min(n, s.capacity()), [engine.Terms]uint32{}, math.MaxUint32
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
		block := row/g.BlockRows*g.Across + column/g.BlockColumns
		for term, grid := range g.Grids[:count] {
			if len(grid) > 0 {
				s.fillRuns(term, grid[block:], r)
			}
		}
		covered = r.end
	}
	for term, grid := range g.Grids[:count] {
		if len(grid) == 0 {
			s.fillConstant(term, covered)
		}
	}
	return covered
}

// runs divides the elements from start to end among blocks, of which the first has
// a length of its own.
type runs struct{ start, end, first, later int }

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

// size returns the bytes of the cells of n elements.
func (s *stretch) size(n int) int {
	return int((uint(n*s.kind.Bits())+31)/32) * 4
}

// cells returns eight bytes of cells that hold x.
func (s *stretch) cells(x float64) uint64 {
	if s.kind == kernel.DoubleForEach {
		return math.Float64bits(x)
	}
	return uint64(math.Float32bits(float32(x))) * (1<<32 + 1)
}

func (s *stretch) fillRuns(term int, values []float32, r runs) {
	at, end, later := s.size(r.start), s.size(r.end), s.size(r.later)
	b, next := s.buffers[term], at+s.size(r.first)
	largest, smallest := s.largest[term], uint32(math.MaxUint32)
	if r.later == 1 && s.kind != kernel.FloatForGroup {
		// A block for each column is a plain conversion. No plan for such cells needs the extremes.
		to := [...]Format{kernel.FloatForEach: F32, kernel.DoubleForEach: F64}[s.kind]
		_, _ = Encode(b[at:end], values[:r.end-r.start], to) // the sizes agree
		return
	}
	for i, doubles := 0, s.kind == kernel.DoubleForEach; at < end; i++ {
		bits := math.Float32bits(values[i])
		largest, smallest = max(largest, bits&math.MaxInt32), min(smallest, bits&math.MaxInt32)
		cells := uint64(bits) * (1<<32 + 1)
		if doubles {
			cells = math.Float64bits(float64(values[i]))
		}
		fill(b, at, min(next, end), cells)
		at, next = next, next+later
	}
	if s.largest[term] = largest; term == engine.Scale {
		s.smallestScale = min(s.smallestScale, smallest)
	}
}

func (s *stretch) fillConstant(term, n int) {
	x := s.grid.Constants[term]
	if end := s.size(n); end > s.constant[term] {
		fill(s.buffers[term], s.constant[term], end, s.cells(x))
		s.constant[term] = end
	}
	if s.largest[term] = math.Float32bits(float32(math.Abs(x))); term == engine.Scale {
		s.smallestScale = s.largest[term]
	}
}

// fill repeats cells from at to end, which is after it, and perhaps further.
func fill(b []byte, at, end int, cells uint64) {
	for ; at < end; at += fillBytes {
		to := (*[fillBytes]byte)(b[at : at+fillBytes])
		binary.LittleEndian.PutUint64(to[0:], cells)
		binary.LittleEndian.PutUint64(to[8:], cells)
		binary.LittleEndian.PutUint64(to[16:], cells)
		binary.LittleEndian.PutUint64(to[24:], cells)
	}
}

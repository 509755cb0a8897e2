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
	ranges   [engine.Terms]termRange
	// splitsBlocks says that the terms may change inside a block of the kernels.
	splitsBlocks bool
}

// termRange sums up the values of a term, so that a plan can be chosen for them.
type termRange struct {
	low, high uint32 // the bits of the smallest and the largest magnitude, with NaN on top
	signs     uint32 // has its top bit set if any value has
	fractions bool   // says whether any value has one, if the magnitudes suit allWhole
}

func (r *termRange) smallest() float64 { return float64(math.Float32frombits(r.low)) }

func (r *termRange) largest() float64 { return float64(math.Float32frombits(r.high)) }

func (r *termRange) hasSign() bool { return r.signs>>31 != 0 }

func (r *termRange) include(values []float32, findFractions bool) {
	low, high, signs := r.low, r.high, r.signs
	for _, x := range values {
		bits := math.Float32bits(x)
		low, high, signs = min(low, bits&math.MaxInt32), max(high, bits&math.MaxInt32), signs|bits
	}
	if r.low, r.high, r.signs = low, high, signs; findFractions && !allWhole(values) {
		r.fractions = true
	}
}

// allWhole is for magnitudes of up to 2^22, which a sum with 1.5·2^23 rounds to
// whole numbers.
func allWhole(values []float32) bool {
	for _, x := range values {
		if float32(x+0x3p22)-0x3p22 != x {
			return false
		}
	}
	return true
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
	n, s.splitsBlocks = min(n, s.capacity()), false
	for term := range s.ranges {
		s.ranges[term] = termRange{low: math.MaxInt32}
	}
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
		// A run that ends the stretch may end anywhere.
		s.splitsBlocks = s.splitsBlocks || r.start%kernel.BlockLanes != 0 ||
			r.first < r.end-r.start && r.first%kernel.BlockLanes != 0 || r.first+r.later < r.end-r.start && r.later%kernel.BlockLanes != 0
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
	b, at, end, later := s.buffers[term], s.size(r.start), s.size(r.end), s.size(r.later)
	values = values[:1+(max(r.end-r.start-r.first, 0)+r.later-1)/r.later]
	if s.kind == kernel.FloatForGroup {
		s.ranges[term].include(values, term == engine.Zero && !s.splitsBlocks)
	} else if r.later == 1 {
		// A block for each column is a plain conversion.
		_, _ = Encode(b[at:end], values, [...]Format{kernel.FloatForEach: F32, kernel.DoubleForEach: F64}[s.kind]) // the sizes agree
		return
	}
	next := at + s.size(r.first)
	if s.kind != kernel.DoubleForEach && later <= fillBytes && len(values) > 1 {
		fill(b, at, next, s.cells(float64(values[0])))
		fillShortRuns(b[next:], values[1:], later)
		return
	}
	for _, x := range values {
		fill(b, at, min(next, end), s.cells(float64(x)))
		at, next = next, next+later
	}
}

// fillShortRuns gives each value size bytes of float cells, at most fillBytes.
func fillShortRuns(b []byte, values []float32, size int) {
	for i, x := range values {
		cells, to := uint64(math.Float32bits(x))*(1<<32+1), (*[fillBytes]byte)(b[i*size:i*size+fillBytes])
		if binary.LittleEndian.PutUint64(to[0:], cells); size > 8 {
			binary.LittleEndian.PutUint64(to[8:], cells)
			binary.LittleEndian.PutUint64(to[16:], cells)
			binary.LittleEndian.PutUint64(to[24:], cells)
		}
	}
}

func (s *stretch) fillConstant(term, n int) {
	x := s.grid.Constants[term]
	if end := s.size(n); end > s.constant[term] {
		fill(s.buffers[term], s.constant[term], end, s.cells(x))
		s.constant[term] = end
	}
	s.ranges[term].include([]float32{float32(x)}, true)
}

// fill repeats cells from at to end, and perhaps further.
func fill(b []byte, at, end int, cells uint64) {
	const long = 8 * fillBytes // from which copying is quicker
	for first := at; at < end; at += fillBytes {
		if at == first+long {
			for at < end {
				at += copy(b[at:end], b[first:at])
			}
			return
		}
		to := (*[fillBytes]byte)(b[at : at+fillBytes])
		binary.LittleEndian.PutUint64(to[0:], cells)
		binary.LittleEndian.PutUint64(to[8:], cells)
		binary.LittleEndian.PutUint64(to[16:], cells)
		binary.LittleEndian.PutUint64(to[24:], cells)
	}
}

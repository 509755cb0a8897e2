package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/words"
)

// maxOffset leaves room in an int64 for the whole rows around a piece.
const maxOffset = 1 << 60

// mostBlocks returns how many scales a matrix of any length can use. More than
// that mean a forgotten size, which would give elements the wrong scales.
func (s *Scales) mostBlocks() int {
	switch {
	case s.BlockColumns == 0 && (s.Columns == 0 || s.BlockRows == 0):
		return 1
	case s.Columns > 0 && s.BlockRows == 0:
		return (s.Columns-1)/s.BlockColumns + 1
	}
	return math.MaxInt
}

// checkScales sets the sizes in g from s, for n elements.
func (c conversion) checkScales(g *engine.Scales, s *Scales, n int) error {
	switch {
	case c.from.Bits() > 32 || !c.to.IsFloat() || c.to == E8M0:
		return fmt.Errorf("cannot scale %v to %v: the source must have at most 32 bits, and the target be a float", c.from, c.to)
	case min(s.Columns, s.BlockRows, s.BlockColumns, s.Offset) < 0 || int64(s.Offset) > maxOffset:
		return errors.New("the sizes and the offset of the scales must not be negative, nor the offset above 2^60")
	case min(c.from.Bits(), c.to.Bits()) < 8 && (s.Columns|s.BlockColumns|s.Offset)&1 != 0:
		return errors.New("the columns and the offset of the scales must be even, since a byte holds two e2m1")
	case s.Columns == 0 && s.BlockRows > 1:
		return fmt.Errorf("the scales' blocks have %d rows, but a row has no length: set Columns", s.BlockRows)
	case len(s.Values) > s.mostBlocks():
		return fmt.Errorf("the grid has %d scales, but these blocks can use only %d: set Columns, and BlockRows or BlockColumns", len(s.Values), s.mostBlocks())
	case n == 0:
		return nil
	}
	end := int64(s.Offset) + int64(n)
	orAll := func(size int, all int64) int64 {
		if size == 0 {
			return all
		}
		return min(int64(size), all)
	}
	g.Columns, g.Offset = orAll(s.Columns, end), int64(s.Offset)
	rows := (end-1)/g.Columns + 1
	g.BlockRows, g.BlockColumns = orAll(s.BlockRows, rows), orAll(s.BlockColumns, g.Columns)
	g.Across = (g.Columns-1)/g.BlockColumns + 1
	if need := ((rows-1)/g.BlockRows + 1) * g.Across; need > int64(len(s.Values)) {
		return fmt.Errorf("the grid has %s, but needs %d for %s in these blocks", words.Count(len(s.Values), "scale"), need, words.Count(end, "element"))
	}
	if g.Across == 1 {
		// Rows that share their one scale are as good as one longer row.
		g.Columns, g.BlockColumns, g.BlockRows = g.Columns*g.BlockRows, g.Columns*g.BlockRows, 1
	}
	return nil
}

// groupBuffer holds a scale for each group of a stretch of elements.
type groupBuffer [4*stretchGroups + groupSlack]byte

const (
	stretchGroups = 2048
	groupSlack    = 32 // so that a scale can be written eight times, wanted or not
)

// period returns a length after which the scales repeat, within the n elements
// from the given index on, and how many times that length fits.
func period(g *engine.Scales, index, n int) (length, times int) {
	const shortest = 4096 // that is worth a call of a kernel
	row, column := g.Locate(index)
	if run := min(g.BlockColumns-column%g.BlockColumns, g.Columns-column, int64(n)); run >= 2*shortest {
		return shortest, int(run / shortest)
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

// spread fills b for up to n elements from the given index on, and returns how
// many it covers. It stops after a run that ends inside a group. It also returns
// the largest of the scales' magnitudes minus one, as bits, so that zero is on top.
func (b *groupBuffer) spread(g *engine.Scales, index, n int) (covered int, widest uint32) {
	n = min(n, stretchGroups*kernel.GroupSize)
	row, column := g.Locate(index)
	for ; ; row, column = row+1, 0 {
		first, past := column/g.BlockColumns, column%g.BlockColumns
		// Sizes are cut to n, so that they fit an int.
		left, block := int(min(g.Columns-column, int64(n-covered))), int(min(g.BlockColumns, int64(n)))
		skip := block - int(min(g.BlockColumns-past, int64(block)))
		for _, scale := range g.Values[row/g.BlockRows*g.Across:][first:g.Across] {
			run := min(left, block-skip)
			bits := math.Float32bits(scale)
			widest = max(widest, bits&math.MaxInt32-1)
			b.fill(covered, covered+run, bits)
			covered, left, skip = covered+run, left-run, 0
			if covered == n || run%kernel.GroupSize != 0 {
				return covered, widest
			}
		}
	}
}

// fill gives the elements from first to end a scale, and perhaps some after them.
func (b *groupBuffer) fill(first, end int, scale uint32) {
	twice := uint64(scale) * (1<<32 + 1)
	for at := uint(first) / 4; at < uint(end+3)/4; at += groupSlack {
		eight := (*[groupSlack]byte)(b[at : at+groupSlack])
		binary.LittleEndian.PutUint64(eight[0:], twice)
		binary.LittleEndian.PutUint64(eight[8:], twice)
		binary.LittleEndian.PutUint64(eight[16:], twice)
		binary.LittleEndian.PutUint64(eight[24:], twice)
	}
}

package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// maxOffset leaves room in an int64 for the whole rows around a piece.
const maxOffset = 1 << 60

// shifts reports whether s has zero points or biases.
func (s *Scales) shifts() bool {
	return len(s.Zeros) > 0 || len(s.Biases) > 0 || s.One.Zero != 0 || s.One.Bias != 0
}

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

// checkSizes refuses what is wrong for any number of elements.
func (c scaling) checkSizes(s *Scales) error {
	switch {
	case c.from.IsComplex() || c.to == E8M0:
		return fmt.Errorf("cannot scale %v to %v: the formats must be real, and the target not e8m0", c.from, c.to)
	case min(s.Columns, s.BlockRows, s.BlockColumns, s.Offset) < 0 || int64(s.Offset) > maxOffset:
		return errors.New("the sizes and the offset of the scales must not be negative, nor the offset above 2^60")
	case s.Offset&(c.perByte()-1) != 0:
		return errors.New("the offset of the scales must start a byte: it must be even for formats of 4 bits, and a multiple of 8 for bit")
	case s.Columns == 0 && s.BlockRows > 1:
		return fmt.Errorf("the scales' blocks have %d rows, but a row has no length: set Columns", s.BlockRows)
	case len(s.Values) > s.mostBlocks():
		return fmt.Errorf("the grid has %d scales, but these blocks can use only %d: set Columns, and BlockRows or BlockColumns", len(s.Values), s.mostBlocks())
	case len(s.Zeros) > 0 && len(s.Zeros) != len(s.Values), len(s.Biases) > 0 && len(s.Biases) != len(s.Values):
		return fmt.Errorf("the grids have %s, %s and %d biases: Zeros and Biases must be empty or as long as Values",
			words.Count(len(s.Values), "scale"), words.Count(len(s.Zeros), "zero point"), len(s.Biases))
	case s.One != Scale{} && (len(s.Values) > 0 || s.BlockRows > 0 || s.BlockColumns > 0):
		return errors.New("the scale One is for all elements: leave out Values and the blocks")
	}
	return nil
}

// checkScales fills in all of g but its grids from s, for n elements.
func (c scaling) checkScales(g *engine.Scales, s *Scales, n int) (err error) {
	if err := c.checkSizes(s); err != nil {
		return err
	}
	if g.Constants, err = c.constants(s.One); err != nil || n == 0 {
		return err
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
	if need := ((rows-1)/g.BlockRows + 1) * g.Across; need > int64(len(s.Values)) && s.One.Value == 0 {
		return fmt.Errorf("the grid has %s, but needs %d for %s in these blocks", words.Count(len(s.Values), "scale"), need, words.Count(end, "element"))
	}
	if g.Across == 1 || g.BlockRows == 1 && g.Columns%g.BlockColumns == 0 {
		// Blocks that are runs of one length are as good as one long row.
		g.Columns, g.BlockColumns, g.BlockRows = end, min(g.BlockColumns*g.BlockRows, end), 1
		g.Across = (end-1)/g.BlockColumns + 1
	}
	if c.roundsQuotient() && len(s.Values) > 0 {
		first, end := g.Blocks(0, n)
		return c.checkGrids(g, int(first), int(end))
	}
	return nil
}

// constants returns the terms that stand in for missing grids. To change no value,
// not even −0, the one that is subtracted is 0 and the one that is added is −0.
func (c scaling) constants(one Scale) (terms [engine.Terms]float64, err error) {
	terms = [...]float64{one.Value, one.Zero, one.Bias}
	for i := 0; i < len(terms) && one != (Scale{}); i++ {
		given := terms[i]
		if !c.inFloat64() {
			terms[i] = float64(float32(given))
		}
		if i == engine.Scale && given == 0 {
			return terms, errors.New("the scale One has a Value of 0, which would lose every value: set it to 1 to only shift")
		}
		if !isFinite(terms[i]) || i == engine.Scale && terms[i] == 0 {
			return terms, fmt.Errorf("cannot scale %v to %v with a %s of %v, which is %v in the steps", c.from, c.to, termNames[i], given, terms[i])
		}
	}
	if c.roundsQuotient() && terms[engine.Zero] != math.Trunc(terms[engine.Zero]) {
		return terms, c.errFraction(one.Zero)
	}
	subtracted, added := &terms[engine.Zero], &terms[engine.Bias]
	if c.variant == divide {
		subtracted, added = added, subtracted
	}
	if *subtracted == 0 {
		*subtracted = 0
	}
	if *added == 0 {
		*added = math.Copysign(0, -1)
	}
	return terms, nil
}

var termNames = [engine.Terms]string{"scale", "zero point", "bias"}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// checkGrids refuses terms that would give integers which look like any others,
// but mean nothing.
func (c scaling) checkGrids(g *engine.Scales, first, end int) error {
	for term, grid := range &g.Grids {
		if len(grid) == 0 || quicklyProper(grid[first:end], term == engine.Zero) {
			continue
		}
		for i, x := range grid[first:end] {
			if !isFinite(float64(x)) {
				return fmt.Errorf("cannot quantize to %v: %s %d is %v", c.to, termNames[term], first+i, x)
			}
			if term == engine.Zero && float64(x) != math.Trunc(float64(x)) {
				return c.errFraction(float64(x))
			}
		}
	}
	return nil
}

// quicklyProper vouches for a long grid, if it can.
func quicklyProper(grid []float32, whole bool) bool {
	if len(grid) < manyTerms {
		return false
	}
	largest, err := MaxAbs(bytesOf(grid), FormatOf[float32]())
	return err == nil && isFinite(float64(largest)) && (!whole || largest <= 1<<22 && !slices.ContainsFunc(grid, func(x float32) bool { return !isWhole(x) }))
}

func (c scaling) errFraction(zero float64) error {
	return fmt.Errorf("cannot quantize to %v with the zero point %v, which is not whole: give its fraction as a bias", c.to, zero)
}

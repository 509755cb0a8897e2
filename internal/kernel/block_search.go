package kernel

import (
	"fmt"
	"math"
)

// These kernels search for the line, value ≈ level·scale + bias, that best fits each group
// of 16 or 32 values. A group has a lane, so nothing is summed across lanes and every
// tier adds in the same order. No product is fused with a sum.
//
// They run alone, on exactly [BlockLanes] groups. An input is rows of that many floats:
// row i of the values holds value i of every group. An output is one row, and may be a
// row of an input.
//
// The error of a line is Σ weight·(value − nearest point)², where a value's weight is its
// magnitude plus its group's least weight.

// LaneRow is a float for each group.
type LaneRow = [4 * BlockLanes]byte

// The rows of a search's state. A line is the first two.
const (
	ScaleRow       = iota // of the best line so far
	BiasRow               // likewise
	ErrorRow              // likewise
	LeastWeightRow        // from [DescribeGroups]
	ScaleUnitRow          // for [TryMultiples]
	BiasUnitRow           // likewise
	StateRows
)

// Range is from Low to High, both included.
type Range struct{ Low, High float32 }

// Grid describes the lines that a format can store.
type Grid struct {
	Group  int // values that share a line
	Levels Range
	// Float4 says that the levels are those of e2m1, doubled, and not all integers.
	Float4 bool
	Biases Range
	// The multiples of their units that a scale and a bias may be.
	ScaleMultiples, BiasMultiples Range
	// LeastWeight is a multiple of the group's mean magnitude.
	LeastWeight float32
}

// RangeSplats is a [Range] in every lane.
type RangeSplats struct{ Low, High FloatSplat }

func (r Range) splats() RangeSplats { return RangeSplats{splatFloat(r.Low), splatFloat(r.High)} }

// clamp gives the low end for a NaN.
func (r *RangeSplats) clamp(x float32) float32 {
	return lesser(greater(x, r.Low.float()), r.High.float())
}

// lesser and greater treat NaN and −0 as the vector language does.
func lesser(x, bound float32) float32 {
	if x < bound {
		return x
	}
	return bound
}

func greater(x, bound float32) float32 {
	if x > bound {
		return x
	}
	return bound
}

// SearchParams are for the kernels that take a [Grid].
type SearchParams struct {
	Levels, Biases, ScaleMultiples, BiasMultiples RangeSplats
	Float4                                        uint64
	LeastWeightOfSum                              FloatSplat // of the magnitudes
	WeightsOfLeast                                FloatSplat // gives the sum of the weights
	MiddleLevel                                   FloatSplat
	ScaleMove, BiasMove                           FloatSplat
	Zero                                          Splat
}

func (g Grid) params(scaleMove, biasMove float32) SearchParams {
	return SearchParams{
		Levels: g.Levels.splats(), Biases: g.Biases.splats(), ScaleMultiples: g.ScaleMultiples.splats(), BiasMultiples: g.BiasMultiples.splats(),
		Float4: uint64(bit(g.Float4)), LeastWeightOfSum: splatFloat(g.LeastWeight / float32(g.Group)),
		WeightsOfLeast: splatFloat(float32(g.Group) * (1 + 1/g.LeastWeight)), MiddleLevel: splatFloat((g.Levels.Low + g.Levels.High) / 2),
		ScaleMove: splatFloat(scaleMove), BiasMove: splatFloat(biasMove),
	}
}

// DescribeGroups gives the least value, the greatest and the least weight of each group
// of its input. It returns the bits of the largest magnitude; if that is not finite,
// the outputs depend on the processor.
func DescribeGroups(g Grid) Op { return searches[g.Group].describe.with(g.params(0, 0)) }

// TryFit takes a line with its scale multiplied by stretch, and its bias moved by shift
// times that scale as it was. It finds the nearest levels, and fits a line to them by least
// squares. Its inputs are the values, the line and the state, and its outputs are the
// scale, bias and error of the new line or the state's, whichever is better. The levels
// must be integers.
func TryFit(g Grid, stretch, shift float32) Op {
	return searches[g.Group].fit.with(g.params(stretch, shift))
}

// TryMultiples is like [TryFit], but judges a line that the format can store. It moves
// the scale by so many of its units and rounds it to one, and then does so with the bias
// that keeps the middle of the line in place. Float4 needs groups of 32.
func TryMultiples(g Grid, scaleMove, biasMove float32) Op {
	return searches[g.Group].multiples.with(g.params(scaleMove, biasMove))
}

// NearestCodes gives the nearest level to each float, plus zero, as a byte. It runs in a
// plan, and its other inputs hold 1/scale and the bias for each [GroupSize] floats.
func NearestCodes(g Grid, zero int) Op {
	p := g.params(0, 0)
	p.Zero = splat(8, uint64(zero))
	return nearestCodes.with(p)
}

type searchKernels struct{ describe, fit, multiples declared[SearchParams] }

var searches = map[int]searchKernels{16: declareSearches(16), 32: declareSearches(32)}

func declareSearches(group int) searchKernels {
	outputs, inputs := []int{32, 32, 32}, []int{TableBits, TableBits, TableBits}
	try := func(name string, line func(values, from, state []byte, group int, p *SearchParams) (scale, bias, err float32)) declared[SearchParams] {
		return declare(fmt.Sprint(name, group), outputs, inputs, func(c *Call, p *SearchParams) {
			for lane := range BlockLanes {
				state := c.Operand[5][4*lane:]
				scale, bias, err := line(c.Operand[3][4*lane:], c.Operand[4][4*lane:], state, group, p)
				if isBetter := err < inRow(state, ErrorRow); !isBetter {
					scale, bias, err = inRow(state, ScaleRow), inRow(state, BiasRow), inRow(state, ErrorRow)
				}
				putFloat(c.Operand[0], lane, scale)
				putFloat(c.Operand[1], lane, bias)
				putFloat(c.Operand[2], lane, err)
			}
		})
	}
	describe := register[SearchParams](fmt.Sprint("describeGroups", group), outputs, inputs[:1], func(c *Call, p Params) uint32 {
		return describeGroups(c, group, (*SearchParams)(p))
	})
	return searchKernels{describe, try("tryFit", fitLine), try("tryMultiples", roundLine)}
}

// inRow reads a row of the lane at which rows starts.
func inRow(rows []byte, row int) float32 { return getFloat(rows, row*BlockLanes) }

func magnitudeOf(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ floatSign) }

func nearestInteger(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Float4Rounder times the power of two below a number is a float whose last bit is worth
// half of that power. Adding it leaves the number two significant bits.
const Float4Rounder = 0x1.8p22

func (p *SearchParams) nearestLevel(x float32) float32 {
	if x = p.Levels.clamp(x); p.Float4 == 0 {
		return nearestInteger(x)
	}
	rounder := float32(greater(math.Float32frombits(math.Float32bits(x)&floatInf), 2) * Float4Rounder)
	return float32(x+rounder) - rounder
}

func describeGroups(c *Call, group int, p *SearchParams) (largest uint32) {
	for lane := range BlockLanes {
		values := c.Operand[3][4*lane:]
		low, high, sum := inRow(values, 0), inRow(values, 0), float32(0)
		for i := range group {
			x := inRow(values, i)
			low, high, sum = lesser(x, low), greater(x, high), sum+magnitudeOf(x)
			largest = max(largest, math.Float32bits(x)&^floatSign)
		}
		putFloat(c.Operand[0], lane, low)
		putFloat(c.Operand[1], lane, high)
		putFloat(c.Operand[2], lane, sum*p.LeastWeightOfSum.float())
	}
	return largest
}

// FitDamping keeps a fit's determinant from zero where all values have one level.
const FitDamping = 1 + 0x1p-12

// fitLine fits a correction to the residues, which loses fewer bits than a fit to the values.
// In the names of the weighted sums, q is the level and r the residue.
func fitLine(values, from, state []byte, group int, p *SearchParams) (scale, bias, err float32) {
	scale = float32(inRow(from, ScaleRow) * p.ScaleMove.float())
	bias = p.Biases.clamp(inRow(from, BiasRow) + float32(inRow(from, ScaleRow)*p.BiasMove.float()))
	inverse, least := 1/scale, inRow(state, LeastWeightRow)
	var q, r, qq, qr, rr float32
	for i := range group {
		x := inRow(values, i)
		level := nearestInteger(p.Levels.clamp((x - bias) * inverse))
		residue, weight := x-bias-float32(level*scale), magnitudeOf(x)+least
		wq, wr := float32(weight*level), float32(weight*residue)
		if i == 0 {
			q, r, qq, qr, rr = wq, wr, float32(wq*level), float32(wr*level), float32(wr*residue)
			continue
		}
		q, r, qq, qr, rr = q+wq, r+wr, qq+float32(wq*level), qr+float32(wr*level), rr+float32(wr*residue)
	}
	weights := float32(least * p.WeightsOfLeast.float())
	determinant := float32(float32(weights*qq)*FitDamping) - float32(q*q)
	// The bias moves by a step at most, which also holds it where tiny sums underflow.
	lift := lesser(greater((float32(qq*r)-float32(q*qr))/determinant, -scale), scale)
	newBias := p.Biases.clamp(bias + lift)
	lift = newBias - bias
	left := qr - float32(lift*q)
	tilt := left / qq
	return scale + tilt, newBias, rr - float32(tilt*left) - float32(lift*(r+r-float32(lift*weights)))
}

func roundLine(values, from, state []byte, group int, p *SearchParams) (scale, bias, err float32) {
	multiple := func(x, unit float32, move FloatSplat, multiples *RangeSplats) float32 {
		return float32(nearestInteger(multiples.clamp(x/unit+move.float())) * unit)
	}
	scale = multiple(inRow(from, ScaleRow), inRow(state, ScaleUnitRow), p.ScaleMove, &p.ScaleMultiples)
	bias = inRow(from, BiasRow) + float32((inRow(from, ScaleRow)-scale)*p.MiddleLevel.float())
	bias = multiple(bias, inRow(state, BiasUnitRow), p.BiasMove, &p.BiasMultiples)
	inverse, least := 1/scale, inRow(state, LeastWeightRow)
	// The vector forms start the sum with its first term, and only −0 leaves every term as it is.
	err = math.Float32frombits(floatSign)
	for i := range group {
		x := inRow(values, i)
		residue := x - bias - float32(p.nearestLevel((x-bias)*inverse)*scale)
		err += float32(float32((magnitudeOf(x)+least)*residue) * residue)
	}
	return scale, bias, err
}

var nearestCodes = declare("nearestCodes", []int{8}, []int{32, GroupBits, GroupBits}, func(c *Call, p *SearchParams) {
	for i := range c.Operand[0] {
		inverse, bias := getFloat(c.Operand[2], i/GroupSize), getFloat(c.Operand[3], i/GroupSize)
		c.Operand[0][i] = byte(int32(p.nearestLevel((getFloat(c.Operand[1], i)-bias)*inverse))) + byte(p.Zero)
	}
})

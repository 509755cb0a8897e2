package block

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/bufcast/bufcast/internal/kernel"
)

// A batch is the groups that the kernels search at once, each in a lane. The arithmetic
// here adds nothing to a product, which some processors would fuse.
const (
	batchGroups  = kernel.BlockLanes
	mostInBatch  = 32 * batchGroups
	laneRowBytes = len(kernel.LaneRow{})
)

// batch holds what is known of its groups. Having no pointers, it starts on a cache line.
type batch struct {
	floats, columns  [4 * mostInBatch]byte // the values in order, and a row for each place in a group
	codes            [mostInBatch]byte
	packed           [2 * mostInBatch]byte
	state            [kernel.StateRows * laneRowBytes]byte
	line             [2 * laneRowBytes]byte
	low, high        lanes
	inverses, biases [4 * mostInBatch / kernel.GroupSize]byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// lanes is a little-endian float for each group.
type lanes kernel.LaneRow

func (l *lanes) at(group int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(l[4*group : 4*group+4]))
}

func (l *lanes) set(group int, x float32) {
	binary.LittleEndian.PutUint32(l[4*group:4*group+4], math.Float32bits(x))
}

func (b *batch) row(row int) *lanes { return (*lanes)(b.state[row*laneRowBytes:]) }

var infinities = func() (l lanes) {
	for group := range batchGroups {
		l.set(group, float32(math.Inf(1)))
	}
	return l
}()

// searcher is a search made ready for the kernels.
type searcher struct {
	search
	blockGroups              int
	describe, refit, nearest kernel.Op
	tryFits, tryMultiples    []kernel.Op
}

func newSearcher(s search, l *layout) searcher {
	ready := searcher{
		search: s, blockGroups: l.elements / s.grid.Group,
		describe: kernel.DescribeGroups(s.grid), refit: kernel.TryFit(s.grid, 1, 0), nearest: kernel.NearestCodes(s.grid, l.zero),
	}
	for _, m := range s.fits {
		ready.tryFits = append(ready.tryFits, kernel.TryFit(s.grid, m.scale, m.bias))
	}
	for _, m := range s.multiples {
		ready.tryMultiples = append(ready.tryMultiples, kernel.TryMultiples(s.grid, m.scale, m.bias))
	}
	return ready
}

// look gives each group of the floats a lane, and returns the bits of the largest magnitude.
func (s *searcher) look(tier int, b *batch) uint32 {
	transposer := kernel.Hide(new(kernel.Transposer))
	transposer.Set(tier, 4, b.columns[:], laneRowBytes, b.floats[:], 4*s.grid.Group)
	transposer.Run(0, 0, batchGroups, s.grid.Group)
	return s.describe.RunAlone(tier, &kernel.Call{Operand: operands{b.low[:], b.high[:], b.row(kernel.LeastWeightRow)[:], b.columns[:]}})
}

// firstUnreachable returns the index of the first value that no block can come near, or −1.
func (s *searcher) firstUnreachable(b *batch) int {
	g := &s.grid
	reach := maxHalf * max(-g.ScaleMultiples.Low, g.ScaleMultiples.High, 1) * max(-g.Levels.Low, g.Levels.High)
	if g.Float4 {
		reach = math.MaxFloat32
	}
	for group := range batchGroups {
		values := func(i int) float32 { return (*lanes)(b.columns[i*laneRowBytes:]).at(group) }
		bias := g.Biases.High
		for i := range g.Group {
			if x := values(i); g.Biases.Low <= x && x < bias {
				bias = x
			}
		}
		for i := range g.Group {
			x := values(i)
			if reached := magnitude(x-bias) <= reach && (x >= bias || !s.hasBias()); !reached {
				return group*g.Group + i
			}
		}
	}
	return -1
}

func (s *searcher) hasBias() bool { return s.grid.Biases != kernel.Range{} }

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// run leaves a line that the format can store in the state, and the nearest codes.
func (s *searcher) run(tier int, b *batch) {
	s.drawFirstLines(b)
	if len(s.tryFits) > 0 {
		b.try(tier, s.tryFits)
		for range s.refits {
			b.tryOne(tier, &s.refit, b.state[:])
		}
	}
	switch {
	case s.grid.Float4:
		*b.row(kernel.ScaleUnitRow), *b.row(kernel.BiasUnitRow) = *b.row(kernel.ScaleRow), lanes{}
		b.try(tier, s.tryMultiples)
	case len(s.tryMultiples) > 0:
		s.chooseUnits(b.row(kernel.ScaleUnitRow), b.row(kernel.ScaleRow), s.grid.ScaleMultiples)
		s.chooseUnits(b.row(kernel.BiasUnitRow), b.row(kernel.BiasRow), s.grid.BiasMultiples)
		b.try(tier, s.tryMultiples)
	default:
		s.roundToHalves(b)
	}
	s.findCodes(tier, b)
}

// try starts afresh from the lines in the state, and keeps the best that ops make of them.
func (b *batch) try(tier int, ops []kernel.Op) {
	copy(b.line[:], b.state[:])
	*b.row(kernel.ErrorRow) = infinities
	for i := range ops {
		b.tryOne(tier, &ops[i], b.line[:])
	}
}

func (b *batch) tryOne(tier int, op *kernel.Op, line []byte) {
	scales, biases, errors := b.row(kernel.ScaleRow), b.row(kernel.BiasRow), b.row(kernel.ErrorRow)
	op.RunAlone(tier, &kernel.Call{Operand: operands{scales[:], biases[:], errors[:], b.columns[:], line, b.state[:]}})
}

func (s *searcher) drawFirstLines(b *batch) {
	scales, biases, levels := b.row(kernel.ScaleRow), b.row(kernel.BiasRow), s.grid.Levels
	if s.hasBias() {
		for group := range batchGroups {
			bias := min(b.low.at(group), s.grid.Biases.High)
			scales.set(group, (b.high.at(group)-bias)/levels.High)
			biases.set(group, bias)
		}
		return
	}
	*biases = lanes{}
	for group := range batchGroups {
		extreme := largerOf(b.low.at(group), b.high.at(group))
		switch {
		case s.grid.Float4:
			// A power of two that puts the extreme between 8 and 16, and has an inverse.
			scales.set(group, max(math.Float32frombits(math.Float32bits(extreme)&0x7f800000)/8, 0x1p-127))
		case -levels.Low == levels.High:
			scales.set(group, magnitude(extreme)/levels.High)
		default:
			scales.set(group, extreme/levels.Low) // the side that has one level more
		}
	}
}

// largerOf returns the one with the larger magnitude. It compares bits, which needs no branch.
func largerOf(a, b float32) float32 {
	x, y := math.Float32bits(a), math.Float32bits(b)
	if y<<1 > x<<1 {
		x = y
	}
	return math.Float32frombits(x)
}

// chooseUnits gives the groups of each block a half, of which the largest of their
// factors is the last multiple.
func (s *searcher) chooseUnits(units, factors *lanes, multiples kernel.Range) {
	last := largerOf(multiples.High, multiples.Low)
	if last == 0 {
		*units = lanes{}
		return
	}
	for first := 0; first < batchGroups; first += s.blockGroups {
		var largest float32
		for group := first; group < first+s.blockGroups; group++ {
			largest = largerOf(largest, factors.at(group))
		}
		unit := stepAsHalf(largest/last, magnitude(last))
		for group := first; group < first+s.blockGroups; group++ {
			units.set(group, unit)
		}
	}
}

func (s *searcher) roundToHalves(b *batch) {
	scales, biases, steps := b.row(kernel.ScaleRow), b.row(kernel.BiasRow), s.grid.Levels.High
	for group := range batchGroups {
		if scale := scales.at(group); isNormalHalf(scale) { // nearly all are, and are spared a call
			scales.set(group, roundNormalHalf(scale))
		} else {
			scales.set(group, stepAsHalf(scale, steps))
		}
	}
	for group := 0; s.hasBias() && group < batchGroups; group++ {
		biases.set(group, nearestHalf(biases.at(group)))
	}
}

// nearestHalf never gives Inf or −0.
func nearestHalf(x float32) float32 {
	bits := math.Float32bits(x)
	switch m := magnitude(x); {
	case m >= maxHalf:
		return math.Float32frombits(bits&(1<<31) | math.Float32bits(maxHalf))
	case m < 0x1p-14:
		return (x + 0.75) - 0.75 // the last bit of the sum is worth that of a subnormal half
	}
	return roundNormalHalf(x)
}

func isNormalHalf(x float32) bool { return magnitude(x) >= 0x1p-14 && magnitude(x) < maxHalf }

func roundNormalHalf(x float32) float32 {
	bits := math.Float32bits(x)
	return math.Float32frombits((bits + 0xfff + bits>>13&1) &^ 0x1fff)
}

// stepAsHalf rounds a step that is taken so many times. The smallest halves are coarse,
// so it takes the next one up if the nearest would end over half a step short.
func stepAsHalf(step, steps float32) float32 {
	half := nearestHalf(step)
	if magnitude(step) < 0x1p-14 && (magnitude(step)-magnitude(half))*steps > magnitude(half)/2 {
		return half + float32(math.Copysign(0x1p-24, float64(step)))
	}
	return half
}

func (s *searcher) findCodes(tier int, b *batch) {
	scales, biases := b.row(kernel.ScaleRow), b.row(kernel.BiasRow)
	stride := 4 * s.grid.Group / kernel.GroupSize
	for group := range batchGroups {
		var inverse float32
		if scale := scales.at(group); scale != 0 {
			inverse = 1 / scale
		}
		// Each is written twice. For groups of 16, the next group overwrites the second.
		const twice = 1<<32 | 1
		binary.LittleEndian.PutUint64(b.inverses[group*stride:], uint64(math.Float32bits(inverse))*twice)
		binary.LittleEndian.PutUint64(b.biases[group*stride:], uint64(math.Float32bits(biases.at(group)))*twice)
	}
	s.nearest.RunAlone(tier, &kernel.Call{Operand: operands{b.codes[:batchGroups*s.grid.Group], b.floats[:], b.inverses[:], b.biases[:]}})
}

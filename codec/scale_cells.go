package codec

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// manyTerms are worth a call of a kernel.
const manyTerms = 2 * kernel.BlockLanes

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
	if s.kind != kernel.FloatForGroup && r.later == 1 {
		// A block for each column is a plain conversion.
		_, _ = Encode(b[at:end], values, [...]Format{kernel.FloatForEach: F32, kernel.DoubleForEach: F64}[s.kind]) // the sizes agree
		return
	}
	next := at + s.size(r.first)
	if s.kind != kernel.DoubleForEach && later <= fillBytes && len(values) > 1 {
		fill(b, at, next, s.cells(float64(values[0])))
		values = values[1:]
		if cells := later / 4; len(values) >= manyTerms && cells&(cells-1) == 0 {
			// The last run may be cut short, so it is left to the loop.
			repeated := engine.Cached(repetition(cells), repetition.build).RunRow(b[next:], bytesOf(values), len(values)-1)
			next, values = next+repeated*later, values[repeated:]
		}
		fillShortRuns(b[next:], values, later)
		return
	}
	for _, x := range values {
		fill(b, at, min(next, end), s.cells(float64(x)))
		at, next = next, next+later
	}
}

// repetition is how many cells each of the host's floats is to fill: 1, 2, 4 or 8.
type repetition int

func (times repetition) build() *engine.Plan {
	c := conversion{to: F32, from: FormatOf[float32](), tier: asm.Best()}
	p, b := c.begin()
	if times == 2 || times == 8 {
		b.x = p.Merge(32, b.x, b.x)
	}
	if times >= 4 {
		b.x = p.Merge(32, b.x, b.x, b.x, b.x)
	}
	return c.finish(p, b)
}

// fillShortRuns gives each value size bytes of float cells, at most fillBytes.
func fillShortRuns(b []byte, values []float32, size int) {
	for i, x := range values {
		fillOnce(b[i*size:i*size+fillBytes], uint64(math.Float32bits(x))*(1<<32+1))
	}
}

// fillConstants fills the buffers of those of the first count terms that have no grid, for n elements.
func (s *stretch) fillConstants(count, n int) {
	end := s.size(n)
	for term, grid := range s.grid.Grids[:count] {
		if len(grid) == 0 && end > s.constant[term] {
			fill(s.buffers[term], s.constant[term], end, s.cells(s.grid.Constants[term]))
			s.constant[term] = end
		}
	}
}

// fillHints puts the hints for n elements in place of the biases.
func (s *stretch) fillHints(hints *kernel.Op, tier asm.Tier, n int) {
	if n <= s.hinted {
		return
	}
	const blockBytes = 4 * kernel.BlockLanes // which divides the size of a buffer
	end := (s.size(n) + blockBytes - 1) / blockBytes * blockBytes
	hints.RunAlone(int(tier), &kernel.Call{Operand: [kernel.MaxOperands][]byte{
		s.buffers[engine.Bias][:end], s.buffers[engine.Scale][:end], s.buffers[engine.Zero][:end],
	}})
	s.constant[engine.Bias], s.hinted = 0, n
}

// fill repeats cells from at to end, and perhaps further.
func fill(b []byte, at, end int, cells uint64) {
	const chunk = 4 * fillBytes
	if at+chunk <= end {
		first := (*[chunk]byte)(b[at : at+chunk])
		fillOnce(first[0:], cells)
		fillOnce(first[fillBytes:], cells)
		fillOnce(first[2*fillBytes:], cells)
		fillOnce(first[3*fillBytes:], cells)
		// Copying takes wider stores than Go gives to integers.
		for at += chunk; at+chunk <= end; at += chunk {
			*(*[chunk]byte)(b[at : at+chunk]) = *first
		}
	}
	for ; at < end; at += fillBytes {
		fillOnce(b[at:at+fillBytes], cells)
	}
}

// fillOnce writes fillBytes.
func fillOnce(to []byte, cells uint64) {
	binary.LittleEndian.PutUint64(to[0:], cells)
	binary.LittleEndian.PutUint64(to[8:], cells)
	binary.LittleEndian.PutUint64(to[16:], cells)
	binary.LittleEndian.PutUint64(to[24:], cells)
}

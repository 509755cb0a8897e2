package block

import (
	"strings"
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Scales are read for a span at a time, because their kernels have little to do for
// each value. Codes go a tile at a time, so that their tables stay in the first-level
// cache. Both are whole units.
const (
	// unitElements is whole blocks of every format, and gives a kernel 64 bytes of words.
	unitElements = kernel.BlockLanes / 2 * 32
	tileElements = 2 * unitElements
	spanElements = 4 * tileElements
	groupBytes   = 4 * unitElements / kernel.GroupSize // of the scales of a unit
)

// scratch holds values between kernels. Having no pointers, it starts on a cache line.
type scratch struct {
	floats         [4 * tileElements]byte
	levels         [tileElements]byte
	words          [2][2 * max(spanElements/kernel.GroupSize, tileElements/4)]byte // for scales, or codebook entries
	scales, biases [spanElements / unitElements * groupBytes]byte
	padded         [2 * unitElements]byte // the blocks of a last, short unit
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func lineAligned(size int) []byte { return engine.Aligned(make([]byte, size+engine.LineBytes))[:size] }

// unpacker is a layout made ready for the kernels. It takes blocks as far as scales,
// biases and windows of codes, which [kernel.ScaleCodes] finishes.
type unpacker struct {
	unitBytes   int
	scale, bias *factorReader
	codes       *codeReader
	overRead    int // how many bytes past a unit its last window may reach

	// Trits and codebooks are first expanded to a byte for each level.
	expand          kernel.Op
	trits           tables
	entries, signs  *wordPicker
	book, signBytes []byte
}

func unpackerOf(f Format) *unpacker { return engine.Cached(f, newUnpacker) }

func newUnpacker(f Format) *unpacker {
	l := f.layout()
	u := &unpacker{unitBytes: unitElements / l.elements * l.size, scale: l.newFactorReader(l.scale), bias: l.newFactorReader(l.bias)}
	switch {
	case l.trits:
		u.expand, u.trits = kernel.UnpackTrits(), l.tritTables()
		u.codes = expanded(2, 1).newCodeReader()
	case l.codebook != nil:
		u.setCodebook(l)
		u.codes = expanded(8, 0).newCodeReader()
	default:
		u.codes = l.newCodeReader()
		u.overRead = max(u.codes.reach-tileElements/unitElements*u.unitBytes, 0)
	}
	u.codes.HasBiases, u.codes.Paired = u.bias != nil, l.groupSize(l.scale) == kernel.CodeRun
	return u
}

// expanded is the layout of a tile's codes in the scratch, where each has a byte.
func expanded(width, zero int) *layout {
	return &layout{elements: kernel.CodeRun, size: kernel.CodeRun, codes: fields{{width: width, axes: axes{{kernel.CodeRun, 8}}}}, zero: zero}
}

// setCodebook has a sign add 8 to its symbol, which is where the negated levels start.
func (u *unpacker) setCodebook(l *layout) {
	const negated, signedValues = 8, 8
	var levels [16]int8
	copy(levels[:], l.codebook.levels)
	copy(levels[negated:], l.codebook.negated)
	entryBytes := l.elements / l.codes.count()
	u.expand = kernel.LookUpCodebook(entryBytes, levels)
	u.entries = l.newWordPicker(l.codes, entryBytes, map[int]int{4: 2, 8: 3}[entryBytes])
	u.signs = l.newWordPicker(l.signs, signedValues, 3)

	// The kernel reads only the low four bits of a digit, which are its value.
	digits := strings.Join(strings.Fields(l.codebook.entries), "")
	u.book = append([]byte(digits), make([]byte, kernel.WindowBytes)...)
	u.signBytes = make([]byte, signedValues<<l.signs[0].width+kernel.WindowBytes)
	for i := range signedValues << l.signs[0].width {
		if l.codebook.sign(i/signedValues, i%signedValues) {
			u.signBytes[i] = negated
		}
	}
}

// step is a call of a kernel that is set up once for all tiles or spans. Other stores
// wait behind streaming ones, so there must be few of them.
type step struct {
	op        *kernel.Op
	call      kernel.Call
	unitBytes int // of the output
	blocks    int // the operand that takes them, if any
}

// runSteps returns the largest of the kernels' results.
func runSteps(tier int, steps []step, blocks []byte, units int) (largest uint32) {
	for i := range steps {
		s := &steps[i]
		if s.call.Operand[0] = s.call.Operand[0][:units*s.unitBytes]; s.blocks > 0 {
			s.call.Operand[s.blocks] = blocks
		}
		largest = max(largest, s.op.Run(tier, &s.call))
	}
	return largest
}

// appendCodeSteps adds what expands a tile's codes to the scratch's levels, if anything.
func (u *unpacker) appendCodeSteps(steps []step, s *scratch) []step {
	expand := step{op: &u.expand, unitBytes: unitElements}
	switch {
	case u.book != nil:
		expand.call.Operand = operands{s.levels[:], s.words[0][:], s.words[1][:], u.book, u.signBytes}
		return append(steps, u.entries.step(s.words[0][:]), u.signs.step(s.words[1][:]), expand)
	case u.trits.offsets != nil:
		expand.call.Operand, expand.blocks = operands{s.levels[:], u.trits.offsets, u.trits.patterns}, 3
		return append(steps, expand)
	}
	return steps
}

// factorReader gives the scale or the bias of each group.
type factorReader struct {
	floats, multipliers *wordPicker
	op                  kernel.Op
}

// newFactorReader returns nil for a factor that the format lacks.
func (l *layout) newFactorReader(f factor) *factorReader {
	if f.float == nil {
		return nil
	}
	values := l.groupSize(f)
	return &factorReader{
		l.newWordPicker(f.float, values, 0), l.newWordPicker(f.multipliers, values, 0), kernel.BlockScales(f.kind, values, f.base, f.step),
	}
}

var noMultipliers [2 * spanElements / kernel.GroupSize]byte

// appendSteps adds what fills dst from a span, and gives the bits of the largest magnitude.
func (r *factorReader) appendSteps(steps []step, s *scratch, dst []byte) []step {
	if r == nil {
		return steps
	}
	floats, multipliers := s.words[0][:], noMultipliers[:]
	if steps = append(steps, r.floats.step(floats)); r.multipliers != nil {
		multipliers = s.words[1][:]
		steps = append(steps, r.multipliers.step(multipliers))
	}
	return append(steps, step{op: &r.op, call: kernel.Call{Operand: operands{dst, floats, multipliers}}, unitBytes: groupBytes})
}

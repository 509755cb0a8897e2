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
	tileElements = 4 * unitElements
	spanElements = 2 * tileElements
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
		u.overRead = max(u.codes.reach-unitsFor(spanElements)*u.unitBytes, 0)
	}
	u.codes.HasBiases, u.codes.Paired = u.bias != nil, l.groupSize(l.scale) == kernel.CodeRun
	return u
}

// expanded is the layout of a tile's codes in the scratch, where each has a byte.
func expanded(width, zero int) *layout {
	return &layout{elements: kernel.CodeRun, size: kernel.CodeRun, codes: fields{{width: width, axes: axes{{kernel.CodeRun, 8}}}}, zero: zero}
}

// setCodebook makes the tables of [kernel.LookUpCodebook], and pickers of offsets into them.
func (u *unpacker) setCodebook(l *layout) {
	const signedValues = 8
	entryBytes := l.elements / l.codes.count()
	u.expand = kernel.LookUpCodebook(entryBytes, l.signs != nil)
	u.entries, u.signs = l.newWordPicker(l.codes, entryBytes, entryBytes), l.newWordPicker(l.signs, signedValues, signedValues)
	digits := strings.Join(strings.Fields(l.codebook.entries), "")
	for _, levels := range l.codebook.levels {
		for _, digit := range digits {
			u.book = append(u.book, byte(levels[digit-'0']))
		}
	}
	u.book = append(u.book, make([]byte, kernel.WindowBytes)...)
	if l.signs == nil {
		return
	}
	u.signBytes = make([]byte, signedValues<<l.signs[0].width+kernel.WindowBytes)
	for i := range signedValues << l.signs[0].width {
		if l.codebook.sign(i/signedValues, i%signedValues) {
			u.signBytes[i] = 0xff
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
		return append(u.signs.appendStep(u.entries.appendStep(steps, s.words[0][:]), s.words[1][:]), expand)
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
		l.newWordPicker(f.float, values, 1), l.newWordPicker(f.multipliers, values, 1), kernel.BlockScales(f.kind, values, f.base, f.step),
	}
}

// appendSteps adds what fills dst from a span, and gives the bits of the largest magnitude.
func (r *factorReader) appendSteps(steps []step, s *scratch, dst []byte) []step {
	if r == nil {
		return steps
	}
	floats, multipliers := s.words[0][:], s.words[1][:]
	steps = r.multipliers.appendStep(r.floats.appendStep(steps, floats), multipliers)
	return append(steps, step{op: &r.op, call: kernel.Call{Operand: operands{dst, floats, multipliers}}, unitBytes: groupBytes})
}

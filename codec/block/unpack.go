package block

import (
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Scales are read for a span at a time, because their kernels have little to do for
// each value. What passes through the scratch goes a tile at a time, so that it stays in
// the first-level cache. Both are whole units.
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
	expanded       [tileElements]byte
	words          [2][2 * max(spanElements/kernel.EntryBytes, tileElements/4)]byte // for scales, or codebook entries
	scales, biases [spanElements / unitElements * groupBytes]byte
	padded         [2 * unitElements]byte // the blocks of a last, short unit
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// unpacker is a layout made ready for the kernels. It takes blocks as far as scales,
// biases and bit fields of codes, which [kernel.ScaleCodes] finishes.
type unpacker struct {
	unitBytes   int
	scale, bias *factorReader
	expander    *expander // nil if the kernel can read the codes where they lie
	codes       *codeReader
	overRead    int // how many bytes past a unit the kernel may load
}

func unpackerOf(f Format) *unpacker { return engine.Cached(f, newUnpacker) }

func newUnpacker(f Format) *unpacker {
	l := f.layout()
	u := &unpacker{unitBytes: unitElements / l.elements * l.size}
	switch {
	case l.trits:
		u.codes = l.newTritReader()
	case l.signs != nil:
		u.expander, u.codes = l.newCodebookExpander(), expandedLayout().newCodeReader()
	case l.codebook != nil:
		u.codes = l.newEntryReader()
	default:
		u.codes = l.newCodeReader()
		u.overRead = max(u.codes.reach-unitsFor(spanElements)*u.unitBytes, 0)
	}
	u.codes.HasBiases, u.codes.Paired = l.bias.float != nil, l.groupSize(l.scale) == kernel.CodeRun
	if u.codes.BiasesAmongScales() {
		u.scale = l.newScaleAndBiasReader()
	} else {
		u.scale, u.bias = l.newFactorReader(l.scale), l.newFactorReader(l.bias)
	}
	return u
}

// readsBlocks reports whether the finishing kernel takes its codes straight from the blocks.
func (u *unpacker) readsBlocks() bool { return u.expander == nil && u.codes.entries == nil }

func unitsFor(values int) int { return (values + unitElements - 1) / unitElements }

// factorReader gives the scale or the bias of each group.
type factorReader struct {
	floats, multipliers *wordPicker
	op                  kernel.Op
	offsets             []byte // if op reads the blocks itself, with no pickers
}

// newFactorReader returns nil for a factor that the format lacks.
func (l *layout) newFactorReader(f factor) *factorReader {
	if f.float == nil {
		return nil
	}
	if l.elements == kernel.CodeRun && f.kind == kernel.HalfScale {
		return l.newHalfReader(f, 1)
	}
	values := l.groupSize(f)
	return &factorReader{
		floats: l.newWordPicker(values, 1, f.float), multipliers: l.newWordPicker(values, 1, f.multipliers),
		op: kernel.BlockScales(f.kind, values, f.base, f.step),
	}
}

// newScaleAndBiasReader gives the scale and then the bias of each run. Both are halves, with the same base.
func (l *layout) newScaleAndBiasReader() *factorReader {
	if l.elements == kernel.CodeRun {
		return l.newHalfReader(l.scale, 2)
	}
	return &factorReader{
		floats:      l.newWordPicker(kernel.CodeRun, 1, l.scale.float, l.bias.float),
		multipliers: l.newWordPicker(kernel.CodeRun, 1, l.scale.multipliers, l.bias.multipliers),
		op:          kernel.ScalesAndBiases(l.scale.base, l.scale.step, l.bias.step),
	}
}

// newHalfReader is for blocks of one run, which have no multipliers. A second half follows the first.
func (l *layout) newHalfReader(first factor, halves int) *factorReader {
	return &factorReader{op: kernel.FirstHalves(halves), offsets: l.newWordPicker(kernel.CodeRun, 1, first.float).offsets}
}

// appendSteps adds what fills dst from a span, and gives the bits of the largest magnitude.
func (r *factorReader) appendSteps(steps []step, s *scratch, dst []byte) []step {
	if r == nil {
		return steps
	}
	if r.offsets != nil {
		return append(steps, step{op: &r.op, call: kernel.Call{Operand: operands{dst, r.offsets}}, unitBytes: groupBytes, blocks: 2})
	}
	floats, multipliers := s.words[0][:], s.words[1][:]
	steps = r.floats.appendStep(steps, floats)
	steps = r.multipliers.appendStep(steps, multipliers)
	return append(steps, step{op: &r.op, call: kernel.Call{Operand: operands{dst, floats, multipliers}}, unitBytes: groupBytes})
}

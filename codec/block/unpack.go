package block

import (
	"encoding/binary"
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
	spanElements = 8 * tileElements
	groupBytes   = 4 * unitElements / kernel.GroupSize // of the scales of a unit
)

// scratch holds values between kernels. Its size is one that Go aligns to cache lines.
type scratch struct {
	floats         [4 * tileElements]byte
	levels         [tileElements]byte
	words          [2][2 * spanElements / kernel.GroupSize]byte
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
	paired      bool // 32 values share their scale and bias
	codes       tables
	levels      [][16]int8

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
	u.paired = l.groupSize(l.scale) == 32
	switch {
	case l.trits:
		u.expand, u.trits = kernel.UnpackTrits(), l.tritTables()
	case l.codebook != nil:
		u.setCodebook(l)
	default:
		u.codes, u.levels = l.codeTables(), l.nibbleLevels()
		return u
	}
	for at := 0; at < tileElements; at += kernel.WindowBytes {
		u.codes.offsets = binary.LittleEndian.AppendUint16(u.codes.offsets, uint16(at))
	}
	return u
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

// readScales fills the scratch from a span of blocks. It returns the bits of the largest
// magnitude among the scales and biases.
func (u *unpacker) readScales(tier int, s *scratch, blocks []byte, units int) uint32 {
	largest := u.scale.read(tier, s, s.scales[:units*groupBytes], blocks)
	if u.bias != nil {
		largest = max(largest, u.bias.read(tier, s, s.biases[:units*groupBytes], blocks))
	}
	return largest
}

// findCodes returns where the windows of a tile's codes lie.
func (u *unpacker) findCodes(tier int, s *scratch, blocks []byte, units int) []byte {
	levels := s.levels[:units*unitElements]
	switch {
	case u.expand.Kernel == nil:
		return blocks
	case u.book == nil:
		u.expand.RunAlone(tier, &kernel.Call{Operand: operands{levels, u.trits.offsets, u.trits.patterns, blocks}})
	default:
		entries, signs := u.entries.pick(tier, s.words[0][:], blocks, units), u.signs.pick(tier, s.words[1][:], blocks, units)
		u.expand.RunAlone(tier, &kernel.Call{Operand: operands{levels, entries, signs, u.book, u.signBytes}})
	}
	return levels
}

func (u *unpacker) scaleCodes(to kernel.FloatLayout) kernel.Op {
	return kernel.ScaleCodes(to, u.bias != nil, u.paired, u.levels...)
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

// read fills dst, and returns the bits of the largest magnitude.
func (r *factorReader) read(tier int, s *scratch, dst, blocks []byte) uint32 {
	units := len(dst) / groupBytes
	floats, multipliers := r.floats.pick(tier, s.words[0][:], blocks, units), noMultipliers[:]
	if r.multipliers != nil {
		multipliers = r.multipliers.pick(tier, s.words[1][:], blocks, units)
	}
	return r.op.RunAlone(tier, &kernel.Call{Operand: operands{dst, floats, multipliers}})
}

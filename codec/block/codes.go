package block

import (
	"encoding/binary"
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// codeReader tells [kernel.ScaleCodes] where the codes of a span lie.
type codeReader struct {
	kernel.BlockCodes
	offsets, shifts []byte
	reach           int // the end of the last bytes that the kernel loads

	// With a codebook, the offsets are into that, and are picked from each span's blocks.
	entries  *wordPicker
	codebook []byte
}

// newEntryReader is for a codebook without signs, which needs no expansion.
func (l *layout) newEntryReader() *codeReader {
	r := &codeReader{entries: l.newWordPicker(kernel.EntryBytes, kernel.EntryBytes, l.codes), codebook: l.codebook.table()}
	r.Shape, r.Fields[0].Width = kernel.Entries, 8
	return r
}

// newTritReader has patterns in the place of shifts. No window passes the end of its block.
func (l *layout) newTritReader() *codeReader {
	segments := l.windows(l.pieces(l.codes, l.elements, spanElements), 1)
	t := tabulate(segments, 1, kernel.TritRows, 1, func(p piece, row func(int) []byte) {
		if p.lane%2 == 0 {
			row(kernel.PowerRow)[0] = [...]byte{1, 3, 9, 27, 81}[p.bit%8]
		}
	})
	r := &codeReader{offsets: t.offsets, shifts: t.patterns}
	r.Shape, r.Fields[0].Width, r.Levels = kernel.Trits, 2, [16]int8{-1, 0, 1}
	return r
}

// newCodeReader relies on every run of 32 codes being laid out as the first is.
func (l *layout) newCodeReader() *codeReader {
	shape, all := l.codeShape(), l.codes
	const runs = spanElements / kernel.CodeRun
	r := &codeReader{offsets: make([]byte, 2*runs*len(all)), shifts: make([]byte, kernel.ShiftBytes*runs)}
	r.Shape, r.Levels = shape, l.levelsOf(all[len(all)-1])
	loaded := kernel.WindowBytes
	if shape.InRuns() {
		loaded = kernel.CodeRun
	}
	for i, f := range all {
		r.Fields[i].Width = f.width
		for run, pieces := range slices.Collect(slices.Chunk(l.pieces(fields{f}, l.elements, spanElements), kernel.CodeRun)) {
			offset := pieces[0].firstByte()
			binary.LittleEndian.PutUint16(r.offsets[2*(run*len(all)+i):], uint16(offset))
			r.shifts[run*kernel.ShiftBytes+4*i] = byte(pieces[0].bit % 8)
			r.reach = max(r.reach, offset+loaded)
			for code, p := range pieces {
				r.Fields[i].Places[code] = p.bit - 8*offset
			}
		}
	}
	return r
}

func (l *layout) codeShape() kernel.CodeShape {
	first, alone := l.codes[0], len(l.codes) == 1
	switch row := first.axes[0]; {
	case first.width == 8:
		return kernel.WholeBytes
	case row.bits < 8:
		return kernel.Bits
	case row.count >= kernel.CodeRun && alone:
		return kernel.OneRun
	case row.count >= kernel.CodeRun:
		return kernel.TwoRuns
	case alone:
		return kernel.Nibbles
	}
	return kernel.NibblesAndBit
}

// levelsOf returns what each value of the codes' last field adds to the level.
func (l *layout) levelsOf(last field) (levels [16]int8) {
	for i := range levels {
		levels[i] = int8(i<<last.to - l.zero)
	}
	copy(levels[:], l.levels)
	return levels
}

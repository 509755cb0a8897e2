package block

import (
	"encoding/binary"
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// codeReader tells [kernel.ScaleCodes] where the codes of a tile lie.
type codeReader struct {
	kernel.BlockCodes
	offsets, shifts []byte
	reach           int // the end of the last bytes that the kernel loads
}

// newCodeReader relies on every run of 32 codes being laid out as the first is.
func (l *layout) newCodeReader() *codeReader {
	shape, all := l.codeShape()
	const runs = tileElements / kernel.CodeRun
	r := &codeReader{offsets: make([]byte, 2*runs*len(all)), shifts: make([]byte, kernel.ShiftBytes*runs)}
	r.Shape, r.Levels = shape, l.levelsOf(all[len(all)-1])
	loaded := kernel.WindowBytes
	if shape.InRuns() {
		loaded = kernel.CodeRun
	}
	for i, f := range all {
		r.Fields[i].Width = f.width
		for run, pieces := range slices.Collect(slices.Chunk(l.pieces(fields{f}, l.elements, tileElements), kernel.CodeRun)) {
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

// codeShape returns the shape of the codes, and their fields as that shape has them.
func (l *layout) codeShape() (kernel.CodeShape, fields) {
	first, alone := l.codes[0], len(l.codes) == 1
	switch row := first.axes[0]; {
	case first.width == 8:
		return kernel.WholeBytes, l.codes
	case row.bits < 8:
		// The codes share bytes with their neighbours. Of one bit, the low field is empty.
		low, high := first, first.at(first.width-1)
		low.width, high.width, high.bit = first.width-1, 1, first.width-1
		return kernel.TwoBits, fields{low, high}
	case row.count >= kernel.CodeRun && alone:
		return kernel.OneRun, l.codes
	case row.count >= kernel.CodeRun:
		return kernel.TwoRuns, l.codes
	case alone:
		return kernel.Nibbles, l.codes
	}
	return kernel.NibblesAndBit, l.codes
}

// levelsOf returns what each value of the codes' last field adds to the level.
func (l *layout) levelsOf(last field) (levels [16]int8) {
	for i := range levels {
		levels[i] = int8(i<<last.to - l.zero)
	}
	copy(levels[:], l.levels)
	return levels
}

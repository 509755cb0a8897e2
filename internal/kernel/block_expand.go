package kernel

import "fmt"

// The kernels here expand codes that are not bit fields to a byte for each value.

// CodebookParams are for [LookUpCodebook].
type CodebookParams struct{ Levels Table }

// LookUpCodebook reads entries of 4 or 8 symbols from a codebook, adds eight bytes of
// a second table to each eight symbols, and looks the sums up in levels, by their
// low four bits. Its inputs are uint16 offsets into the two tables, and then the
// tables, in which 16 bytes must lie at every offset.
func LookUpCodebook(entryBytes int, levels [16]int8) Op {
	var p CodebookParams
	for i, level := range levels {
		p.Levels[i] = byte(level)
	}
	return lookUpCodebook[entryBytes].with(p)
}

var lookUpCodebook = map[int]declared[CodebookParams]{4: declareCodebook(4), 8: declareCodebook(8)}

func declareCodebook(entryBytes int) declared[CodebookParams] {
	inputs := []int{16 / entryBytes, 2, TableBits, TableBits}
	return declare(fmt.Sprint("lookUpCodebook", entryBytes), []int{8}, inputs, func(c *Call, p *CodebookParams) {
		entries, modifiers, codebook, table := c.Operand[1], c.Operand[2], c.Operand[3], c.Operand[4]
		for i := range len(c.Operand[0]) / 4 {
			symbols := window(codebook, entries, 4*i/entryBytes)[4*i%entryBytes:][:4]
			added, dst := window(table, modifiers, i/2)[i%2*4:][:4], c.Operand[0][4*i:][:4]
			for j := range dst {
				dst[j] = p.Levels[(symbols[j]+added[j])&15]
			}
		}
	})
}

// UnpackTrits gives 0, 1 or 2 for digits of bytes that hold a fraction in base 3.
// Its inputs are the offsets of windows, patterns of two rows, and the blocks. The
// second row holds the power of 3 that brings the digit to the top.
func UnpackTrits() Op { return unpackTrits.with(none{}) }

var unpackTrits = declare("unpackTrits", []int{8}, []int{1, 16, TableBits}, func(c *Call, _ *none) {
	dst, offsets, patterns, blocks := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	for at := 0; at < len(dst); at += WindowBytes {
		from, index, power := window(blocks, offsets, at/WindowBytes), patternRow(patterns, at, 0, 1, 0, 2), patternRow(patterns, at, 0, 1, 1, 2)
		for i := range WindowBytes {
			dst[at+i] = byte(3 * uint16(take(from, index[i])*power[i]) >> 8)
		}
	}
})

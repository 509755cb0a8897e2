package kernel

import "fmt"

// The kernels here expand codes that are not bit fields to a byte for each value.

// LookUpCodebook reads entries of 4 or 8 int8 from a codebook. It also reads eight
// bytes of a second table for each eight of those, and negates where a byte is 0xff and not 0.
// Its inputs are uint16 offsets into the two tables, and then the tables, in which 16 bytes
// must lie at every offset.
func LookUpCodebook(entryBytes int) Op { return lookUpCodebook[entryBytes].with(none{}) }

var lookUpCodebook = map[int]declared[none]{4: declareCodebook(4), 8: declareCodebook(8)}

func declareCodebook(entryBytes int) declared[none] {
	inputs := []int{16 / entryBytes, 2, TableBits, TableBits}
	return declare(fmt.Sprint("lookUpCodebook", entryBytes), []int{8}, inputs, func(c *Call, _ *none) {
		dst, entries, signs, codebook, signTable := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3], c.Operand[4]
		for i := range len(dst) / entryBytes {
			copy(dst[i*entryBytes:], window(codebook, entries, i)[:entryBytes])
		}
		for i := range len(dst) / 8 {
			for j, sign := range window(signTable, signs, i)[:8] {
				dst[8*i+j] = (dst[8*i+j] ^ sign) - sign
			}
		}
	})
}

// PowerRow is the second row of a pattern for [UnpackTrits]. It holds a uint16 for each
// two bytes: the power of 3 that brings their digits to the top.
const PowerRow = IndexRow + 1

// UnpackTrits gives 0, 1 or 2 for digits of bytes that hold a fraction in base 3.
// Its inputs are the offsets of windows, patterns of two rows, and the blocks.
func UnpackTrits() Op { return unpackTrits.with(none{}) }

var unpackTrits = declare("unpackTrits", []int{8}, []int{1, 16, TableBits}, func(c *Call, _ *none) {
	dst, offsets, patterns, blocks := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	for at := 0; at < len(dst); at += WindowBytes {
		from := window(blocks, offsets, at/WindowBytes)
		index, power := patternRow(patterns, at, IndexRow), patternRow(patterns, at, PowerRow)
		for i := range WindowBytes {
			dst[at+i] = byte(3 * uint16(take(from, index[i])*power[i&^1]) >> 8)
		}
	}
})

// patternRow returns the part of a row for the 16 trits from i on.
func patternRow(patterns []byte, i, row int) *[WindowBytes]byte {
	return (*[WindowBytes]byte)(patterns[PatternAt(i, 0, 1, row, PowerRow+1):])
}

package kernel

import "fmt"

// The kernels here expand the signed entries of a codebook to a byte for each value.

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

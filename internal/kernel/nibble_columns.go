package kernel

import "math"

// [DequantizeColumns] is for codes of 4 bits whose columns belong to groups in no order.
// Along a row, every value would have other terms. Down a column, they lie side by side.
const (
	// ColumnHeight is how many rows it takes at once.
	ColumnHeight = 16
	// ColumnEntryBytes hold the scales of one group in those rows, and then the zero points.
	ColumnEntryBytes = 2 * 4 * ColumnHeight
	// ColumnZeroBias is added to those zero points. A code in its last bits is added to it too,
	// which spares a conversion.
	ColumnZeroBias = 1 << 23
	// EntryUnit is the bytes that the place of an entry is counted in.
	EntryUnit = 8
	// MaxColumnGroups is how many entries a uint16 then reaches.
	MaxColumnGroups = (1 << 16) * EntryUnit / ColumnEntryBytes
)

// DequantizeColumns gives (code − zero)·scale as a float of 16 or 32 bits. Its first input has
// a word of each row in turn, with the codes of eight columns from the low bits up. The output
// has words likewise, of one column or two. The second input has the place of each column's
// entry in the third, as a uint16. A product must be zero, or normal and below 2^111.
func DequantizeColumns(to FloatLayout) Op { return dequantizeColumns[to].with(none{}) }

var dequantizeColumns = map[FloatLayout]declared[none]{
	Float:  declareColumns("dequantizeColumnsToFloat", Float, func(x uint32) uint32 { return x }),
	Half:   declareColumns("dequantizeColumnsToHalf", Half, NarrowToHalf),
	BFloat: declareColumns("dequantizeColumnsToBFloat", BFloat, NarrowToBFloat),
}

func declareColumns[T uint16 | uint32](name string, to FloatLayout, narrow func(uint32) T) declared[none] {
	const inWord = 8
	perWord := 32 / to.Bits()
	return declare(name, []int{inWord * to.Bits()}, []int{32, inWord * 16 / ColumnHeight, TableBits}, func(c *Call, _ *none) {
		dst, words, places, table := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
		for column := range len(places) / 2 {
			start := EntryUnit * int(get16(places, column))
			entry := table[start : start+ColumnEntryBytes]
			for row := range ColumnHeight {
				code := get32(words, column/inWord*ColumnHeight+row) >> (column % inWord * 4) & 15
				value := (float32(ColumnZeroBias+code) - getFloat(entry, ColumnHeight+row)) * getFloat(entry, row)
				put(dst, (column/perWord*ColumnHeight+row)*perWord+column%perWord, narrow(math.Float32bits(value)))
			}
		}
	})
}

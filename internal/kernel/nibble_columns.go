package kernel

import (
	"math"

	"github.com/bufcast/bufcast/internal/race"
)

// A [ColumnDequantizer] is for codes of 4 bits whose columns belong to groups in no order.
// Along a row, every value would have other terms. Down a column, they lie side by side.
const (
	// ColumnHeight is how many rows it takes at once.
	ColumnHeight = 16
	// ColumnWidth is how many columns it takes at once.
	ColumnWidth = 32
	// ColumnEntryBytes hold the scales of one group in those rows, and then the zero points.
	ColumnEntryBytes = 2 * 4 * ColumnHeight
	// ColumnZeroBias is added to those zero points. A code in its last bits is added to it too,
	// which spares a conversion.
	ColumnZeroBias = 1 << 23
	// EntryUnit is the bytes that the place of an entry is counted in.
	EntryUnit = 8
	// MaxColumnGroups is how many entries a uint16 then reaches.
	MaxColumnGroups = (1 << 16) * EntryUnit / ColumnEntryBytes

	columnsInWord = 8
)

// ColumnParams are for a [ColumnDequantizer].
type ColumnParams struct{ Pitch, WordsPitch uint64 }

// ColumnDequantizer gives (code − zero)·scale as a float of 16 or 32 bits. A product must be
// zero, or normal and below 2^111. It writes rows at a pitch, and so runs alone and not in
// a plan. It keeps its call as a [Transposer] does.
type ColumnDequantizer struct {
	call   Call
	params ColumnParams
	form   Form
	size   int // of a value
}

// Set names the tier and the result's format.
func (d *ColumnDequantizer) Set(tier int, to FloatLayout) {
	d.form, d.size = dequantizeColumns[to].forms[tier], to.Bits()/8
}

// Words names the codes of the next run. Each word has those of eight columns, from the low bits up.
// The words of the rows lie side by side, and those of the next eight columns a pitch further.
// The run prefetches the words that lie so many bytes ahead of its own.
func (d *ColumnDequantizer) Words(words []byte, pitch, ahead int) {
	d.call.Operand[1], d.params.WordsPitch, d.call.InputAhead = words, uint64(pitch), ahead+LongSide-1
}

// Run fills [ColumnHeight] rows of dst. They must start on cache lines to be streamed.
//
// The places have a uint16 for each column, and are a multiple of [ColumnWidth]. Each says where
// among the entries the column's terms are.
func (d *ColumnDequantizer) Run(dst []byte, pitch int, stream bool, places, entries []byte) {
	columns := len(places) / 2
	d.params.Pitch, d.call.Stream = uint64(pitch), stream
	Rows{Pitch: d.params.Pitch}.touch(dst, ColumnHeight, columns*d.size, race.Write)
	Rows{Pitch: d.params.WordsPitch}.touch(d.call.Operand[1], columns/columnsInWord, 4*ColumnHeight, race.Read)
	d.call.Operand[0], d.call.Operand[2], d.call.Operand[3] = dst[:columns*d.size], places, entries
	d.form(&d.call, Params(&d.params))
}

var dequantizeColumns = map[FloatLayout]declared[ColumnParams]{
	Float:  declareColumns("dequantizeColumnsToFloat", Float, func(x uint32) uint32 { return x }),
	Half:   declareColumns("dequantizeColumnsToHalf", Half, NarrowToHalf),
	BFloat: declareColumns("dequantizeColumnsToBFloat", BFloat, NarrowToBFloat),
}

// declareColumns counts a word of codes as a lane. The output is the top row, and the
// others follow within its capacity.
func declareColumns[T uint16 | uint32](name string, to FloatLayout, narrow func(uint32) T) declared[ColumnParams] {
	inputs := []int{TableBits, columnsInWord * 16 / ColumnHeight, TableBits}
	return declare(name, []int{columnsInWord * to.Bits() / ColumnHeight}, inputs, func(c *Call, p *ColumnParams) {
		dst, words, places, table := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
		dst = dst[:cap(dst)]
		for column := range len(places) / 2 {
			start := EntryUnit * int(get16(places, column))
			entry := table[start : start+ColumnEntryBytes]
			for row := range ColumnHeight {
				code := get32(words[column/columnsInWord*int(p.WordsPitch):], row) >> (column % columnsInWord * 4) & 15
				value := (float32(ColumnZeroBias+code) - getFloat(entry, ColumnHeight+row)) * getFloat(entry, row)
				put(dst[row*int(p.Pitch):], column, narrow(math.Float32bits(value)))
			}
		}
	})
}

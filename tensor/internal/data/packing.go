package data

import (
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
)

// Packing describes a matrix of codes of 1 to 8 bits, or a stack of such matrices.
// It is all data, so a scheme needs no code to be read. Each value is
//
//	((level − zero)·scale + bias)·factor
//
// in float32. The level is what the code stands for, and the three terms are those of
// the block that the code lies in.
type Packing struct {
	Bits   int64
	Coding Coding
	Levels [16]float32 // for [LookedUp], all finite
	Layout Layout
	// HighNibbleFirst is for 4 bits. Otherwise codes run densely from the low bits.
	HighNibbleFirst bool

	Rows, Columns int64 // of each matrix
	RowBytes      int64 // that a row's codes take with their padding, in whatever layout

	BlockRows, BlockColumns int64
	// GridColumns is how many blocks lie in a row.
	GridColumns int64
	// ColumnGroups, if set, gives each column's block in place of BlockColumns, as
	// I32. If MayBeUnset, −1 there leaves a column where it is.
	ColumnGroups *Stored
	MayBeUnset   bool

	Scales, Zeros, Biases Grid // the last two may be absent
	PackedZeros           PackedZeros
	Nested                NestedScales
	Global                *Stored // one number that multiplies each scale, or nil
	Factor                float32 // 0 for none

	// Notes are tensors that the description itself was read from, such as a shape.
	Notes []*Stored
}

// MaxGroups limits GridColumns under ColumnGroups, where any column may need any of them.
const MaxGroups = 1 << 16

// Coding says which level a code stands for.
type Coding uint8

// The codings.
const (
	Unsigned Coding = iota
	Offset          // the code less half of their number
	Signed          // two's complement, of 8 bits
	LookedUp        // one of sixteen levels
)

// Layout says how a matrix of codes lies in its tensor.
type Layout uint8

// The layouts.
const (
	AlongRows Layout = iota
	// WordsDown is AlongRows, with the matrix of 32-bit words transposed.
	WordsDown
	// Interleaved is AlongRows for 4 bits, where each word holds columns 0, 2, 4, 6, 1, 3, 5 and 7.
	Interleaved
	// InterleavedTransposed is Interleaved for the transposed matrix, whose rows are even in number.
	InterleavedTransposed
)

// Grid holds a number for each block.
type Grid struct {
	Data   *Stored
	Format codec.Format // of whole bytes
	Order  GridOrder
}

// GridOf returns the grid that a tensor holds in its own format.
func GridOf(t *Stored, order GridOrder) Grid { return Grid{t, t.Format, order} }

// GridOrder says how a grid lies in its tensor.
type GridOrder uint8

// The orders. Only ByRows is for stacks.
const (
	ByRows GridOrder = iota
	ByColumns
	// Tiled is cuBLAS's order of bytes: see [TileRows].
	Tiled
)

// A [Tiled] grid is padded to whole tiles, which follow each other row by row. A line of
// a tile holds rows r, r+32, r+64 and r+96.
const (
	TileRows    = 128
	TileColumns = 4
)

// PackedZeros are zero points that are coded like the weights, for blocks of one row.
// Their matrix has a row for each column of the grid, padded to whole words.
type PackedZeros struct {
	Data   *Stored // nil if there are none
	Layout Layout
	// LessOne says that 1 was subtracted in every field of each word, as one subtraction.
	// So a zero point of 0 has borrowed from the next.
	LessOne bool
}

// NestedScales says that each scale is a byte a, which stands for Levels[a]·s + Offset.
// There is one s in Scales for each run of the grid.
type NestedScales struct {
	Levels, Scales *Stored // nil unless the scales are nested
	Run            int64
	Offset         float32
}

// Words returns how many 32-bit words n codes take.
func Words(n, bits int64) int64 { return ceil.Div(n*bits, 32) }

func (p *Packing) sides() []*Stored {
	all := []*Stored{p.Scales.Data, p.Zeros.Data, p.Biases.Data, p.PackedZeros.Data, p.ColumnGroups, p.Nested.Levels, p.Nested.Scales, p.Global}
	return slices.DeleteFunc(append(all, p.Notes...), func(t *Stored) bool { return t == nil })
}

// isTransposed reports whether the codes of a column lie together. p may be nil.
func (p *Packing) isTransposed() bool { return p != nil && p.Layout.isTransposed() }

func (l Layout) isTransposed() bool { return l == WordsDown || l == InterleavedTransposed }

// levels returns what the codes of 4 bits stand for.
func (p *Packing) levels() (levels [16]float32) {
	if p.Coding == LookedUp {
		return p.Levels
	}
	for code := range levels {
		levels[code] = float32(code - int(p.offset()))
	}
	return levels
}

// offset returns the code whose level is zero.
func (p *Packing) offset() byte {
	if p.Coding == Offset {
		return 1 << (p.Bits - 1)
	}
	return 0
}

// byteFormat returns the format of codes that [unpack] has given a byte each.
func (p *Packing) byteFormat() codec.Format {
	if p.Coding == Unsigned {
		return codec.U8
	}
	return codec.I8
}

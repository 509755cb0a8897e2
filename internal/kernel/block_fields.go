package kernel

import (
	"fmt"
	"math"
	"math/bits"
)

// The kernels for quantized blocks learn where things lie from tables, which are
// inputs like any other. Each 16 bytes of a result are drawn from one or more
// windows: 16 bytes of the blocks, at an offset that a table of uint16 gives.
//
// A table of patterns says what to take from the windows. For every 64 bytes of the
// result and each window in turn, it has a few rows of 64 bytes. The first row
// holds indexes into the window, below 16, or 0x80 for a zero.
const (
	WindowBytes = 16
	RowBytes    = 64
)

// The rows of a pattern.
const (
	IndexRow  = iota
	MaskRow   // the bits to keep
	FactorRow // for [PickWords], a power of two: each word is rotated left as it would be shifted
)

// PatternAt returns where a table of patterns describes byte i of the result.
func PatternAt(i, window, windows, row, rows int) int {
	return ((i/RowBytes*windows+window)*rows+row)*RowBytes + i%RowBytes
}

// window returns the 16 bytes at the offset with the given index.
func window(blocks, offsets []byte, index int) *[WindowBytes]byte {
	at := int(get16(offsets, index))
	return (*[WindowBytes]byte)(blocks[at : at+WindowBytes]) // a plan gives a table its capacity, but no length
}

// patternRow returns the part of a row for the 16 bytes of the result from i on.
func patternRow(patterns []byte, i, window, windows, row, rows int) *[WindowBytes]byte {
	return (*[WindowBytes]byte)(patterns[PatternAt(i, window, windows, row, rows):])
}

func take(window *[WindowBytes]byte, index byte) byte {
	if index >= noByte {
		return 0
	}
	return window[index%WindowBytes]
}

// PickWords assembles 16-bit words from bit fields in 1, 2 or 4 windows. Its inputs
// are the offsets, the patterns of three rows, and the blocks.
func PickWords(windows int) Op { return pickWords[windows].with(none{}) }

var pickWords = map[int]declared[none]{1: declarePickWords(1), 2: declarePickWords(2), 4: declarePickWords(4)}

func declarePickWords(windows int) declared[none] {
	const rows = FactorRow + 1
	return declare(fmt.Sprint("pickWords", windows), []int{8}, []int{windows, 8 * rows * windows, TableBits}, func(c *Call, _ *none) {
		dst, offsets, patterns, blocks := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
		for at := 0; at < len(dst); at += WindowBytes {
			var words [WindowBytes / 2]uint16
			for w := range windows {
				from, index := window(blocks, offsets, at/WindowBytes*windows+w), patternRow(patterns, at, w, windows, IndexRow, rows)
				mask, factor := patternRow(patterns, at, w, windows, MaskRow, rows), patternRow(patterns, at, w, windows, FactorRow, rows)
				for i := range words {
					word := (uint16(take(from, index[2*i])) | uint16(take(from, index[2*i+1]))<<8) & get16(mask[:], i)
					product := uint32(word) * uint32(get16(factor[:], i))
					words[i] |= uint16(product) | uint16(product>>16)
				}
			}
			for i, word := range words {
				put16(dst[at:], i, word)
			}
		}
	})
}

// RotationFactor returns the entry of a [FactorRow] that moves a field n bits up,
// or down if n is negative.
func RotationFactor(n int) uint16 { return bits.RotateLeft16(1, n) }

// ScaleKind says how a word holds the scale of a block.
type ScaleKind int

// The kinds of scale.
const (
	HalfScale     ScaleKind = iota
	ExponentScale           // a byte e, for 2^(e−128)
	Float8Scale             // a byte that holds twice the scale as e4m3 without its sign; 0x7f is zero
)

// MultiplierParams are for [BlockScales].
type MultiplierParams struct {
	Base Splat
	Step FloatSplat
}

// BlockScales makes a float of each word of its first input. A [HalfScale] is
// multiplied by (m + base)·step, where m is an int16 of the second input; the other
// kinds ignore that. The kernel returns the bits of the largest magnitude. The
// bits of a NaN that it gives depend on the processor.
func BlockScales(kind ScaleKind, base int, step float32) Op {
	return blockScales[kind].with(MultiplierParams{splat(16, uint64(base)), splatFloat(step)})
}

var blockScales = [...]declared[MultiplierParams]{
	HalfScale: declareScales("halfScales", func(word, multiplier uint16, p *MultiplierParams) float32 {
		return math.Float32frombits(WidenHalf(word)) * (float32(int16(multiplier+uint16(p.Base))) * p.Step.float())
	}),
	ExponentScale: declareScales("exponentScales", func(word, _ uint16, _ *MultiplierParams) float32 {
		e := uint32(word & 0xff)
		if e < 2 {
			return math.Float32frombits(1 << (21 + e))
		}
		return math.Float32frombits((e - 1) << 23)
	}),
	Float8Scale: declareScales("float8Scales", func(word, _ uint16, _ *MultiplierParams) float32 {
		if word == 0x7f {
			return 0
		}
		return math.Float32frombits(WidenHalf(word&0x7f<<7)) * 128
	}),
}

func declareScales(name string, scale func(word, multiplier uint16, p *MultiplierParams) float32) declared[MultiplierParams] {
	return register[MultiplierParams](name, []int{32}, []int{16, 16}, func(c *Call, p Params) (largest uint32) {
		for i := range len(c.Operand[0]) / 4 {
			x := math.Float32bits(scale(get16(c.Operand[1], i), get16(c.Operand[2], i), (*MultiplierParams)(p)))
			put32(c.Operand[0], i, x)
			largest = max(largest, x&^floatSign)
		}
		return largest
	})
}

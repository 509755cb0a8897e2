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
// holds indexes into the window, below 16, or NoIndex for a zero.
const (
	NoIndex     = noByte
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

func take(window *[WindowBytes]byte, index byte) byte {
	if index >= noByte {
		return 0
	}
	return window[index%WindowBytes]
}

// PickParams are for [PickWords].
type PickParams struct {
	Patterns  [4][FactorRow + 1][RowBytes]byte
	BitFields uint64 // not all fields are whole bytes that stay in place
}

// PickWords assembles 16-bit words from bit fields in 1, 2 or 4 windows. Its inputs
// are the offsets and the blocks. The patterns have three rows, and hold for every 64
// bytes of words. A mask that is not zero needs a factor.
func PickWords(windows int, patterns []byte) Op {
	var p PickParams
	for w := range windows {
		for row := range p.Patterns[w] {
			patterns = patterns[copy(p.Patterns[w][row][:], patterns):]
		}
		for i, index := range p.Patterns[w][IndexRow] {
			whole := p.Patterns[w][MaskRow][i] == 0xff && get16(p.Patterns[w][FactorRow][:], i/2) == 1
			p.BitFields |= uint64(bit(!whole && index < noByte))
		}
	}
	return pickWords[windows].with(p)
}

var pickWords = map[int]declared[PickParams]{1: declarePickWords(1), 2: declarePickWords(2), 4: declarePickWords(4)}

func declarePickWords(windows int) declared[PickParams] {
	return declareBinary(fmt.Sprint("pickWords", windows), 8, windows, TableBits, func(dst, offsets, blocks []byte, p *PickParams) {
		for segment := range len(dst) / WindowBytes {
			var words [WindowBytes / 2]uint16
			for w := range windows {
				from, rows := window(blocks, offsets, segment*windows+w), &p.Patterns[w]
				for i := range words {
					at := (segment*len(words) + i) % (RowBytes / 2)
					word := uint16(take(from, rows[IndexRow][2*at])) | uint16(take(from, rows[IndexRow][2*at+1]))<<8
					product := uint32(word&get16(rows[MaskRow][:], at)) * uint32(get16(rows[FactorRow][:], at))
					words[i] |= uint16(product) | uint16(product>>16)
				}
			}
			for i, word := range words {
				put16(dst, segment*len(words)+i, word)
			}
		}
	})
}

// FirstWords gives the 16-bit word at the start of each window. Its inputs are as for [PickWords].
func FirstWords() Op { return firstWords.with(none{}) }

var firstWords = declareBinary("firstWords", 8, 8, TableBits, func(dst, offsets, blocks []byte, _ *none) {
	for i := range len(dst) / 2 {
		put16(dst, i, get16(window(blocks, offsets, i)[:], 0))
	}
})

// FirstHalves is [FirstWords] and [BlockScales] in one, for blocks of 32 values whose halves
// have no multipliers. It gives two floats for each window: its first two halves, or its only one twice.
func FirstHalves(halves int) Op { return firstHalves[halves].with(none{}) }

var firstHalves = map[int]declared[none]{1: declareFirstHalves("firstHalvesTwice", 1), 2: declareFirstHalves("firstHalfPairs", 2)}

func declareFirstHalves(name string, halves int) declared[none] {
	return register[none](name, []int{32}, []int{8, TableBits}, func(c *Call, _ Params) (largest uint32) {
		for i := range len(c.Operand[0]) / 4 {
			x := WidenHalf(get16(window(c.Operand[2], c.Operand[1], i/2)[:], i%halves))
			put32(c.Operand[0], i, x)
			largest = max(largest, x&^floatSign)
		}
		return largest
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

const multiplierOffset = 1<<23 + 1<<15

// MultiplierParams are for [BlockScales].
type MultiplierParams struct {
	Offset FloatSplat // multiplierOffset less the base
	Step   FloatSplat // its halves are for the even and the odd words
}

// BlockScales makes a float of each word of its first input, and writes it for each
// [GroupSize] of the 16 or 32 values that share it. An [ExponentScale] is for 32, and a
// [Float8Scale] for 16. A [HalfScale] is multiplied by (m + base)·step, where m is an
// int16 of the second input, unless step is zero. The other kinds ignore all three.
//
// The kernel returns the bits of the largest magnitude, where a subnormal counts as the
// largest finite float. The bits of a NaN that it gives depend on the processor.
func BlockScales(kind ScaleKind, values, base int, step float32) Op {
	return blockScales[scaleShape{kind, values}].with(MultiplierParams{splatFloat(float32(multiplierOffset - base)), splatFloat(step)})
}

// ScalesAndBiases is [BlockScales] for halves that are in turn a scale and a bias, each with
// its own step. Both steps are zero, or neither.
func ScalesAndBiases(base int, scaleStep, biasStep float32) Op {
	steps := FloatSplat(math.Float32bits(biasStep))<<32 | FloatSplat(math.Float32bits(scaleStep))
	return blockScales[scaleShape{HalfScale, 16}].with(MultiplierParams{splatFloat(float32(multiplierOffset - base)), steps})
}

type scaleShape struct {
	kind   ScaleKind
	values int
}

var blockScales = map[scaleShape]declared[MultiplierParams]{
	{HalfScale, 16}:     declareScales("halfScales", 1, halfScale),
	{HalfScale, 32}:     declareScales("halfScalesTwice", 2, halfScale),
	{ExponentScale, 32}: declareScales("exponentScalesTwice", 2, exponentScale),
	{Float8Scale, 16}:   declareScales("float8Scales", 1, float8Scale),
}

func halfScale(word, multiplier uint16, p MultiplierParams) float32 {
	if p.Step == 0 {
		return math.Float32frombits(WidenHalf(word))
	}
	return math.Float32frombits(WidenHalf(word)) * (float32(int32(int16(multiplier))+multiplierOffset-int32(p.Offset.float())) * p.Step.float())
}

func exponentScale(word, _ uint16, _ MultiplierParams) float32 {
	e := uint32(word & 0xff)
	if e < 2 {
		return math.Float32frombits(1 << (21 + e))
	}
	return math.Float32frombits((e - 1) << 23)
}

func float8Scale(word, _ uint16, _ MultiplierParams) float32 {
	if word == 0x7f {
		return 0
	}
	return math.Float32frombits(WidenHalf(word&0x7f<<7)) * 128
}

func declareScales(name string, repeats int, scale func(word, multiplier uint16, p MultiplierParams) float32) declared[MultiplierParams] {
	return register[MultiplierParams](name, []int{16 * repeats}, []int{8, 8}, func(c *Call, p Params) (largest uint32) {
		for i := range len(c.Operand[0]) / 4 / repeats {
			lane := *(*MultiplierParams)(p)
			lane.Step >>= 32 * (i % 2)
			x := math.Float32bits(scale(get16(c.Operand[1], i), get16(c.Operand[2], i), lane))
			for j := range repeats {
				put32(c.Operand[0], repeats*i+j, x)
			}
			if x &^= floatSign; 0 < x && x < 1<<23 {
				x = math.Float32bits(math.MaxFloat32)
			}
			largest = max(largest, x)
		}
		return largest
	})
}

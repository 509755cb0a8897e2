package kernel

import (
	"fmt"
	"math"
	"slices"
)

// CodeBlock divides the number of codes in a call of [ScaleCodes].
const CodeBlock = 2 * BlockLanes

// LevelParams are for [ScaleCodes].
type LevelParams struct {
	Levels    [2]Table       // for each window; the first has 128 added
	Floats    [RowBytes]byte // the levels of the first window
	HasBiases uint64
}

// codeShape picks a kernel of [ScaleCodes].
type codeShape struct {
	to      FloatLayout
	fields  int
	byTable bool
}

// ScaleCodes gives level·scale + bias for each code of quantized blocks. Its inputs
// are the offsets of windows, the blocks, a scale and a bias for each [GroupSize]
// codes, and patterns of two rows.
//
// With no levels, the windows are the codes, as int8, and there are no patterns.
// Otherwise a code is one or two fields, each in a window of its own and within a
// nibble. That nibble, with its other bits cleared, is looked up in the field's
// levels, and the results are added.
//
// Products must be exact, and results for bfloat16 not subnormal unless paired. Only the portable form takes scales and biases that are
// not finite, and it gives one NaN for all. If paired, each two groups have the same.
func ScaleCodes(to FloatLayout, hasBiases, paired bool, levels ...[16]int8) Op {
	p := LevelParams{HasBiases: uint64(bit(hasBiases))}
	for field, table := range slices.Backward(levels) {
		for i, level := range table {
			p.Levels[field][i] = byte(level) + bit(field == 0)<<7
			putFloat(p.Floats[:], i, float32(level))
		}
	}
	return scaleCodes[codeShape{to, len(levels), paired && len(levels) == 1 && to == BFloat}].with(p)
}

var scaleCodes = func() map[codeShape]declared[LevelParams] {
	all := map[codeShape]declared[LevelParams]{{BFloat, 1, true}: declareScaleCodes("lookUpOneFieldToBFloat", BFloat, 1)}
	for fields, source := range []string{"Bytes", "OneField", "TwoFields"} {
		for i, to := range []FloatLayout{Float, Half, BFloat} {
			name := "scale" + source + "To" + [...]string{"Float", "Half", "BFloat"}[i]
			all[codeShape{to, fields, false}] = declareScaleCodes(name, to, fields)
		}
	}
	return all
}()

// declareScaleCodes has two codes to a lane.
func declareScaleCodes(name string, to FloatLayout, fields int) declared[LevelParams] {
	size := (1 + to.ExponentBits + to.MantissaBits) / 8
	inputs := []int{2 * max(fields, 1), TableBits, 2 * GroupBits, 2 * GroupBits, 32 * fields}[:4+min(fields, 1)]
	isHalf := to == Half
	return declare(name, []int{16 * size}, inputs, func(c *Call, p *LevelParams) {
		for group := range len(c.Operand[0]) / (GroupSize * size) {
			dst := c.Operand[0][group*GroupSize*size:]
			for i, value := range scaleGroup(c, p, group, fields) {
				switch x := math.Float32bits(value); {
				case size == 4:
					put32(dst, i, x)
				case isHalf:
					put16(dst, i, NarrowToHalf(x))
				default:
					put16(dst, i, NarrowToBFloat(x))
				}
			}
		}
	})
}

func scaleGroup(c *Call, p *LevelParams, group, fields int) (values [GroupSize]float32) {
	const rows = MaskRow + 1
	offsets, blocks, patterns := c.Operand[1], c.Operand[2], c.Operand[5]
	var codes [GroupSize]byte
	if fields == 0 {
		codes = *window(blocks, offsets, group)
	}
	for field := range fields {
		from, levels := window(blocks, offsets, group*fields+field), &p.Levels[field]
		index, mask := patternRow(patterns, group*GroupSize, field, fields, IndexRow, rows), patternRow(patterns, group*GroupSize, field, fields, MaskRow, rows)
		for i := range codes {
			x := take(from, index[i]) & mask[i]
			codes[i] += levels[(x|x>>4)&15]
		}
	}
	scale, bias := getFloat(c.Operand[3], group), math.Float32frombits(floatSign) // adding −0 changes nothing
	if p.HasBiases != 0 {
		bias = getFloat(c.Operand[4], group)
	}
	offset := bit(fields > 0) << 7
	for i, code := range &codes {
		if values[i] = float32(float32(int8(code-offset))*scale) + bias; isNaN(math.Float32bits(values[i])) {
			values[i] = math.Float32frombits(floatInf | floatQuiet)
		}
	}
	return values
}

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

// UnpackTrits gives −1, 0 or 1 for digits of bytes that hold a fraction in base 3.
// Its inputs are the offsets of windows, patterns of two rows, and the blocks. The
// second row holds the power of 3 that brings the digit to the top.
func UnpackTrits() Op { return unpackTrits.with(none{}) }

var unpackTrits = declare("unpackTrits", []int{8}, []int{1, 16, TableBits}, func(c *Call, _ *none) {
	dst, offsets, patterns, blocks := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	for at := 0; at < len(dst); at += WindowBytes {
		from, index, power := window(blocks, offsets, at/WindowBytes), patternRow(patterns, at, 0, 1, 0, 2), patternRow(patterns, at, 0, 1, 1, 2)
		for i := range WindowBytes {
			dst[at+i] = byte(3*uint16(take(from, index[i])*power[i])>>8) - 1
		}
	}
})

package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Each segment of a vector is loaded from a window of its own, so that one shuffle
// puts the bytes of any block format in order.
func init() {
	for _, windows := range []int{1, 2, 4, 8} {
		define(fmt.Sprint("pickWords", windows), func(p *v.Program, k *kernel.PickParams) { pickWords(p, k, windows) })
	}
	define("halfScales", func(p *v.Program, k *kernel.MultiplierParams) { storeScales(p, halfScales(p, k)) })
	define("halfScalesTwice", func(p *v.Program, k *kernel.MultiplierParams) { storeScalesTwice(p, halfScales(p, k)) })
	define("exponentScalesTwice", exponentScales)
	define("float8Scales", float8Scales)
	define("lookUpOneFieldToBFloat", lookUpOneField)
	for fields, source := range []string{"Bytes", "OneField", "TwoFields"} {
		for to, storeTwo := range floatStores {
			define("scale"+source+"To"+to, func(p *v.Program, k *kernel.LevelParams) { scaleCodes(p, k, fields, storeTwo) })
		}
	}
	for _, entryBytes := range []int{4, 8} {
		define(fmt.Sprint("lookUpCodebook", entryBytes), func(p *v.Program, k *kernel.CodebookParams) { lookUpCodebook(p, k, entryBytes) })
	}
	definePlain("unpackTrits", unpackTrits)
}

// floatStores write two vectors of floats that are not NaN.
var floatStores = map[string]func(p *v.Program, a, b v.Vec){
	"Float":  func(p *v.Program, a, b v.Vec) { p.Store(dst, a, b) },
	"BFloat": func(p *v.Program, a, b v.Vec) { p.Store(dst, ordinaryToBFloats(a, b)) },
	"Half": func(p *v.Program, a, b v.Vec) {
		p.StoreHalves(dst, a)
		p.StoreHalves(dst, b)
	},
}

// patternRows returns a row of the pattern for a window, as far as a vector goes.
type patternRows func(window, row int) v.Vec

// forPatterns calls body for each vector of the 64 bytes that a pattern describes.
func forPatterns(p *v.Program, operand, windows, rows int, body func(patternRows)) {
	p.InCache(operand)
	for at := 0; at < kernel.RowBytes; at += p.Target.Bytes() {
		body(func(window, row int) v.Vec {
			return p.LoadVectorAt(operand, kernel.PatternAt(at, window, windows, row, rows), v.U16)
		})
	}
	p.LoadNothing(operand, windows*rows*kernel.RowBytes)
}

// pickWords rotates each word by its own count, as the two halves of a product.
func pickWords(p *v.Program, k *kernel.PickParams, windows int) {
	const offsets, blocks = src, second
	p.InCache(dst, offsets)
	for at := 0; at < kernel.RowBytes; at += p.Target.Bytes() {
		var words v.Vec
		for w, window := range p.LoadSegmentsAt(blocks, offsets, v.U16, windows) {
			row := func(row int) v.Vec { return p.Vec(v.U16, p.VectorParam(&k.Patterns[w][row], at)) }
			field := window.Shuffle(row(kernel.IndexRow)).And(row(kernel.MaskRow))
			if p.Uses(v.Param(&k.Rotates)) {
				factor := row(kernel.FactorRow)
				field = field.Mul(factor).Or(field.MulHigh(factor))
			}
			if w > 0 {
				field = field.Or(words)
			}
			words = field
		}
		p.Store(dst, words)
	}
}

func reportScales(p *v.Program, scales v.Vec) {
	p.InCache(dst, src, second)
	scales.As(v.U32).And(v.Lit(0x7fffffff)).Report()
}

func storeScales(p *v.Program, scales v.Vec) {
	reportScales(p, scales)
	p.Store(dst, scales)
}

func storeScalesTwice(p *v.Program, scales v.Vec) {
	reportScales(p, scales)
	dealt := scales.As(v.U32).Deal(2)
	p.Store(dst, dealt.Zip(dealt)...)
}

func halfScales(p *v.Program, k *kernel.MultiplierParams) v.Vec {
	multiplier := p.LoadWide(second, 16, v.I32).Shl(16).Shr(16).Add(v.Param(&k.Base))
	return p.LoadHalves(src).Mul(multiplier.ToFloat().Mul(v.Param(&k.Step)))
}

// exponentScales takes a maximum for the two subnormal scales, whose bits are (e+1)<<21.
func exponentScales(p *v.Program, _ *kernel.MultiplierParams) {
	e := p.LoadWide(src, 16, v.I32).And(v.Lit(0xff))
	storeScalesTwice(p, e.Sub(v.Lit(1)).Shl(23).Max(e.Add(v.Lit(1)).Shl(21)))
}

// float8Scales reads e4m3 as the middle of a half, which is 256 times smaller.
func float8Scales(p *v.Program, _ *kernel.MultiplierParams) {
	code := p.Load(src, v.U16)
	for _, scale := range code.Equal(v.Lit(0x7f)).Drop(code.And(v.Lit(0x7f)).Shl(7)).FromHalves() {
		storeScales(p, scale.Mul(v.Float(128)))
	}
}

// The operands of kernel.ScaleCodes.
const (
	codeOffsets = iota + 1
	codeBlocks
	codeScales
	codeBiases
	codePatterns
)

// forCodes calls body for each vector of codes, with the nibbles that its fields lie
// in. No field needs a shift of its own: the two nibbles of the masked byte are folded
// together, and a table of levels undoes the rest.
//
// Vectors of 64 bytes go two at a time, since the work on one is a long chain.
func forCodes(p *v.Program, fields int, body func(nibbles []v.Vec)) {
	p.InCache(codeOffsets, codeScales, codeBiases)
	for range max(p.Target.Segments/2, 1) {
		if fields == 0 {
			body(p.LoadSegmentsAt(codeBlocks, codeOffsets, v.U8, 1))
			continue
		}
		forPatterns(p, codePatterns, fields, kernel.MaskRow+1, func(row patternRows) {
			nibbles := p.LoadSegmentsAt(codeBlocks, codeOffsets, v.U16, fields)
			for w, window := range nibbles {
				x := window.Shuffle(row(w, kernel.IndexRow)).And(row(w, kernel.MaskRow))
				nibbles[w] = x.Or(x.Shr(4)).As(v.U8).And(v.Lit(15))
			}
			body(nibbles)
		})
	}
}

// scaleLevels gives level·scale + bias for the next vector of a group.
func scaleLevels(p *v.Program, k *kernel.LevelParams, levels v.Vec) v.Vec {
	if p.Uses(v.Param(&k.HasBiases)) {
		return levels.MulAdd(p.LoadGroup(codeScales), p.LoadGroup(codeBiases))
	}
	return levels.Mul(p.LoadGroup(codeScales))
}

func scaleCodes(p *v.Program, k *kernel.LevelParams, fields int, storeTwo func(p *v.Program, a, b v.Vec)) {
	forCodes(p, fields, func(nibbles []v.Vec) {
		level := func(field int) v.Vec { return p.Vec(v.U8, v.Param(&k.Levels[field])).Shuffle(nibbles[field]) }
		var codes v.Vec
		switch fields {
		case 0:
			codes = nibbles[0].Xor(v.Lit(0x80))
		case 1:
			codes = level(0)
		default:
			codes = level(0).Add(level(1))
		}
		quarter := floatsOfCodes(codes)
		storeTwo(p, scaleLevels(p, k, quarter(0)), scaleLevels(p, k, quarter(1)))
		storeTwo(p, scaleLevels(p, k, quarter(2)), scaleLevels(p, k, quarter(3)))
	})
}

// lookUpOneField scales and rounds only the 16 levels, once for each 32 codes, and
// looks the results up.
func lookUpOneField(p *v.Program, k *kernel.LevelParams) {
	nextTable := func() (floats []v.Vec) {
		for at := 0; at < kernel.RowBytes; at += p.Target.Bytes() {
			floats = append(floats, scaleLevels(p, k, p.Vec(v.F32, p.VectorParam(&k.Floats, at))))
		}
		p.LoadNothing(codeScales, 4) // the second group of the pair
		p.LoadNothing(codeBiases, 4)
		return floats
	}
	var low, high v.Vec // the bytes of the table, in every segment
	codes := 0
	forCodes(p, 1, func(nibbles []v.Vec) {
		index := nibbles[0].Deal(2)
		if p.Target.Permutes {
			twoTables, halves := roundToUpperHalves(nextTable()[0], nextTable()[0]), index.Zip(v.Lit(0))
			p.Store(dst, halves[0].Permute(twoTables), halves[1].Or(v.Lit(16)).Permute(twoTables))
			return
		}
		if codes%32 == 0 {
			floats := nextTable()
			first := inOrder(roundToUpperHalves(floats[0], floats[1]))
			last := first
			if len(floats) > 2 {
				last = roundToUpperHalves(floats[2], floats[3])
			}
			bytesOf := func(take func(v.Vec) v.Vec) v.Vec {
				taken := take(first)
				if last == first {
					return taken.PackUnsigned(taken).Collect(2)
				}
				return taken.PackUnsigned(take(last))
			}
			low, high = bytesOf(func(x v.Vec) v.Vec { return x.And(v.Lit(0xff)) }), bytesOf(func(x v.Vec) v.Vec { return x.Shr(8) })
		}
		codes += p.Target.Bytes()
		p.Store(dst, low.Shuffle(index).Zip(high.Shuffle(index))...)
	})
}

// floatsOfCodes gives each quarter of bytes that have 128 added. It makes a byte the
// end of the mantissa of 2^23, and subtracts.
func floatsOfCodes(codes v.Vec) func(quarter int) v.Vec {
	const twoToThe23 = 0x4b000000
	p := codes.Program()
	finish := func(x v.Vec) v.Vec { return x.As(v.F32).Sub(v.Float(1<<23 + 128)) }
	if p.Target.Permutes {
		return func(quarter int) v.Vec {
			index := v.Lanes(v.U8, func(i int) int {
				if i%4 == 0 {
					return 16*quarter + i/4
				}
				return 64 + i%4
			})
			return finish(p.Vec(v.U8, index).Pick(codes, p.Vec(v.U32, v.Lit(twoToThe23))))
		}
	}
	words := codes.Deal(4).Zip(v.Lit(0))
	return func(quarter int) v.Vec {
		if quarter%2 == 0 {
			return finish(words[quarter/2].ZipLow(v.Lit(twoToThe23 >> 16)))
		}
		return finish(words[quarter/2].ZipHigh(v.Lit(twoToThe23 >> 16)))
	}
}

// lookUpCodebook loads 16 bytes for each entry, and keeps their start by zipping.
func lookUpCodebook(p *v.Program, k *kernel.CodebookParams, entryBytes int) {
	const entries, modifiers, codebook, table = 1, 2, 3, 4
	p.InCache(dst, entries, modifiers)
	found := p.LoadSegmentsAt(codebook, entries, unsigned(8*entryBytes), kernel.WindowBytes/entryBytes)
	if entryBytes == 4 {
		found = []v.Vec{found[0].ZipLow(found[1]).As(v.U64), found[2].ZipLow(found[3])}
	}
	symbols := found[0].ZipLow(found[1]).As(v.U8)
	added := p.LoadSegmentsAt(table, modifiers, v.U64, 2)
	p.Store(dst, p.Vec(v.U8, v.Param(&k.Levels)).Shuffle(symbols.Add(added[0].ZipLow(added[1])).And(v.Lit(15))))
}

// unpackTrits multiplies the even and the odd bytes apart, in 16-bit lanes. The top
// digit of the product is then how many of two thresholds it passes.
func unpackTrits(p *v.Program) {
	const offsets, patterns, blocks = src, second, third
	p.InCache(dst, offsets)
	forPatterns(p, patterns, 1, 2, func(row patternRows) {
		x, power := p.LoadSegmentsAt(blocks, offsets, v.U16, 1)[0].Shuffle(row(0, 0)), row(0, 1)
		product := x.Mul(power).And(v.Lit(0xff)).Or(x.And(v.Lit(0xff00)).Mul(power.Shr(8))).As(v.U8)
		above := func(threshold v.Lit) v.Vec { return product.SubSat(threshold).Min(v.Lit(1)) }
		p.Store(dst, above(85).Add(above(170)).Sub(v.Lit(1)))
	})
}

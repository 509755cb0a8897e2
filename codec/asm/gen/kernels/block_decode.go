package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Each segment of a vector is loaded from a window of its own, so that one shuffle
// puts the bytes of any block format in order.
func init() {
	for _, windows := range []int{1, 2, 4} {
		definePlain(fmt.Sprint("pickWords", windows), func(p *v.Program) { pickWords(p, windows) })
	}
	define("halfScales", halfScales)
	define("exponentScales", exponentScales)
	define("float8Scales", float8Scales)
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
	"BFloat": func(p *v.Program, a, b v.Vec) { p.Store(dst, inOrder(roundToUpperHalves(a, b))) },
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
func pickWords(p *v.Program, windows int) {
	const offsets, patterns, blocks = src, second, third
	p.InCache(dst, offsets)
	forPatterns(p, patterns, windows, kernel.FactorRow+1, func(row patternRows) {
		var words v.Vec
		for w, window := range p.LoadSegmentsAt(blocks, offsets, v.U16, windows) {
			field, factor := window.Shuffle(row(w, kernel.IndexRow)).And(row(w, kernel.MaskRow)), row(w, kernel.FactorRow)
			rotated := field.Mul(factor).Or(field.MulHigh(factor))
			if w > 0 {
				rotated = rotated.Or(words)
			}
			words = rotated
		}
		p.Store(dst, words)
	})
}

func storeScale(p *v.Program, scale v.Vec) {
	p.InCache(dst, src, second)
	p.Store(dst, scale)
	scale.As(v.U32).And(v.Lit(0x7fffffff)).Report()
}

func halfScales(p *v.Program, k *kernel.MultiplierParams) {
	multiplier := p.LoadWide(second, 16, v.U32).As(v.U16).Add(v.Param(&k.Base)).As(v.I32).Shl(16).Shr(16)
	storeScale(p, p.LoadHalves(src).Mul(multiplier.ToFloat().Mul(v.Param(&k.Step))))
}

// exponentScales takes a maximum for the two subnormal scales, whose bits are (e+1)<<21.
func exponentScales(p *v.Program, _ *kernel.MultiplierParams) {
	e := p.LoadWide(src, 16, v.I32).And(v.Lit(0xff))
	storeScale(p, e.Sub(v.Lit(1)).Shl(23).Max(e.Add(v.Lit(1)).Shl(21)))
}

// float8Scales reads e4m3 as the middle of a half, which is 256 times smaller.
func float8Scales(p *v.Program, _ *kernel.MultiplierParams) {
	code := p.Load(src, v.U16)
	for _, scale := range code.Equal(v.Lit(0x7f)).Drop(code.And(v.Lit(0x7f)).Shl(7)).FromHalves() {
		storeScale(p, scale.Mul(v.Float(128)))
	}
}

// scaleCodes needs no shift of its own for each field: it folds the two nibbles of
// the masked byte together, and the table of levels undoes the rest.
func scaleCodes(p *v.Program, k *kernel.LevelParams, fields int, storeTwo func(p *v.Program, a, b v.Vec)) {
	const offsets, blocks, scales, biases, patterns = 1, 2, 3, 4, 5
	p.InCache(offsets, scales, biases)
	hasBiases := p.Uses(v.Param(&k.HasBiases))
	finish := func(codes v.Vec) {
		level := floatsOfCodes(codes)
		scaled := func(quarter int) v.Vec {
			if hasBiases {
				return level(quarter).MulAdd(p.LoadGroup(scales), p.LoadGroup(biases))
			}
			return level(quarter).Mul(p.LoadGroup(scales))
		}
		storeTwo(p, scaled(0), scaled(1))
		storeTwo(p, scaled(2), scaled(3))
	}
	if fields == 0 {
		finish(p.LoadSegmentsAt(blocks, offsets, v.U8, 1)[0].Xor(v.Lit(0x80)))
		return
	}
	forPatterns(p, patterns, fields, kernel.MaskRow+1, func(row patternRows) {
		var codes v.Vec
		for w, window := range p.LoadSegmentsAt(blocks, offsets, v.U16, fields) {
			x := window.Shuffle(row(w, kernel.IndexRow)).And(row(w, kernel.MaskRow))
			level := p.Vec(v.U8, v.Param(&k.Levels[w])).Shuffle(x.Or(x.Shr(4)).And(v.Lit(0x0f0f)))
			if w > 0 {
				level = level.Add(codes)
			}
			codes = level
		}
		finish(codes)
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

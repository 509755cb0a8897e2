package kernels

import (
	"fmt"
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Each segment of a vector is loaded from a window of its own, so that one shuffle
// puts the bytes of any block format in order.
func init() {
	for _, windows := range []int{1, 2, 4} {
		define(fmt.Sprint("pickWords", windows), func(p *v.Program, k *kernel.PickParams) { pickWords(p, k, windows) })
	}
	definePlain("firstWords", func(p *v.Program) { p.Store(dst, firstWords(p, 1)) })
	definePlain("firstHalvesTwice", func(p *v.Program) { storeScalesTwice(p, firstWords(p, 1).FromHalves()...) })
	definePlain("firstHalfPairs", func(p *v.Program) { storeScales(p, firstWords(p, 2).FromHalves()...) })
	define("halfScales", func(p *v.Program, k *kernel.MultiplierParams) { storeScales(p, halfScales(p, k), halfScales(p, k)) })
	define("halfScalesTwice", func(p *v.Program, k *kernel.MultiplierParams) { storeScalesTwice(p, halfScales(p, k)) })
	define("exponentScalesTwice", exponentScales)
	define("float8Scales", float8Scales)
}

// pickWords rotates each word by its own count, as the two halves of a product.
func pickWords(p *v.Program, k *kernel.PickParams, windows int) {
	const offsets, blocks = src, second
	p.InCache(dst, offsets)
	for at := 0; at < kernel.RowBytes; at += p.Target.Bytes() {
		var words v.Vec
		for w, window := range p.LoadSegmentsAt(blocks, offsets, v.U16, windows) {
			row := func(row int) v.Vec { return p.Vec(v.U16, p.VectorParam(&k.Patterns[w][row], at)) }
			field := window.Shuffle(row(kernel.IndexRow))
			if p.Uses(v.Param(&k.BitFields)) {
				factor := row(kernel.FactorRow)
				field = field.And(row(kernel.MaskRow))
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

// firstWords zips the first words of several windows into one, with lanes twice as wide at each level.
func firstWords(p *v.Program, words int) v.Vec {
	const offsets, blocks = src, second
	p.InCache(dst, offsets)
	vs := p.LoadSegmentsAt(blocks, offsets, v.U16, kernel.WindowBytes/2/words)
	for bits := 16 * words; len(vs) > 1; bits *= 2 {
		var zipped []v.Vec
		for pair := range slices.Chunk(vs, 2) {
			zipped = append(zipped, pair[0].As(unsigned(bits)).ZipLow(pair[1]))
		}
		vs = zipped
	}
	return vs[0].As(v.U16)
}

// reportScales takes the largest of them first, since each report must wait for the last.
func reportScales(p *v.Program, scales []v.Vec) {
	p.InCache(dst, src, second)
	magnitude := func(scales v.Vec) v.Vec { return scales.As(v.U32).And(v.Lit(0x7fffffff)) }
	largest := magnitude(scales[0])
	for _, more := range scales[1:] {
		largest = largest.Max(magnitude(more))
	}
	largest.Report()
}

func storeScales(p *v.Program, scales ...v.Vec) {
	reportScales(p, scales)
	p.Store(dst, scales...)
}

func storeScalesTwice(p *v.Program, scales ...v.Vec) {
	reportScales(p, scales)
	for _, once := range scales {
		dealt := once.As(v.U32).Deal(2)
		p.Store(dst, dealt.Zip(dealt)...)
	}
}

// halfScales makes a multiplier, plus 2^15, the end of the mantissa of 2^23, and subtracts.
func halfScales(p *v.Program, k *kernel.MultiplierParams) v.Vec {
	if !p.Uses(v.Param(&k.Step)) {
		return p.LoadHalves(src)
	}
	multiplier := p.LoadWide(second, 16, v.U32).Xor(v.Lit(0x4b008000)).As(v.F32).Sub(v.Param(&k.Offset))
	return p.LoadHalves(src).Mul(multiplier.Mul(v.Param(&k.Step)))
}

// exponentScales takes a maximum for the two subnormal scales, whose bits are (e+1)<<21.
func exponentScales(p *v.Program, _ *kernel.MultiplierParams) {
	e := p.LoadWide(src, 16, v.I32).And(v.Lit(0xff))
	e.Like(v.Lit(2)).Greater(e).Keep(v.Lit(0x7f7fffff)).Report()
	storeScalesTwice(p, e.Sub(v.Lit(1)).Shl(23).Max(e.Add(v.Lit(1)).Shl(21)))
}

// float8Scales reads e4m3 as the middle of a half, which is 256 times smaller.
func float8Scales(p *v.Program, _ *kernel.MultiplierParams) {
	code := p.Load(src, v.U16)
	for _, scale := range code.Equal(v.Lit(0x7f)).Drop(code.And(v.Lit(0x7f)).Shl(7)).FromHalves() {
		storeScales(p, scale.Mul(v.Float(128)))
	}
}

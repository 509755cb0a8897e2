package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("clampColours", func(p *v.Program) {
		for i := range 3 {
			p.Store(i, clampToUnit(p.Load(3+i, v.F32)))
		}
	})
	define("mixColours", mixColours)
	define("tensOfWords", func(p *v.Program, k *kernel.TensParams) {
		pairs := loadFractions(p, k, second)
		terms := floatTerms(k, pairs[0], pairs[1])
		storeTens(p, k, [2][4]v.Vec{terms, terms})
	})
	define("tensOfPlanarWords", func(p *v.Program, k *kernel.TensParams) {
		next := func(operand int) v.Vec { return fraction(k, codesOf(k, p.LoadWide(operand, 16, v.U32))) }
		terms := floatTerms(k, next(second), next(third))
		storeTens(p, k, [2][4]v.Vec{terms, terms})
	})
	define("tensOfFullWords", func(p *v.Program, k *kernel.TensParams) {
		us, vs := loadFractions(p, k, second), loadFractions(p, k, third)
		storeTens(p, k, [2][4]v.Vec{floatTerms(k, us[0], vs[0]), floatTerms(k, us[1], vs[1])})
	})
}

func clampToUnit(x v.Vec) v.Vec { return x.Max(v.Float(0)).Min(v.Float(1)) }

func mixColours(p *v.Program, k *kernel.MixParams) {
	sum := p.Vec(v.F32, v.Param(&k.Offset))
	for i := range 3 {
		sum = sum.Add(p.Load(src+i, v.F32).Mul(v.Param(&k.Weights[i])))
	}
	p.Store(dst, clampToUnit(sum))
}

// codesOf takes the samples out of words, and deals them for the zip in storeTens.
func codesOf(k *kernel.TensParams, words v.Vec) v.Vec {
	return words.Deal(2).As(v.U16).ShrBy(&k.Shift).And(v.Param(&k.Mask)).As(v.U32)
}

func fraction(k *kernel.TensParams, codes v.Vec) v.Vec {
	return divide(codes.ToFloat(), v.Param(&k.Divisor.Reciprocal), v.Param(&k.Divisor.Residue))
}

// loadFractions returns the even and the odd samples of a vector, over the largest code.
func loadFractions(p *v.Program, k *kernel.TensParams, operand int) [2]v.Vec {
	codes := codesOf(k, p.Load(operand, v.U32))
	return [2]v.Vec{fraction(k, codes.And(v.Lit(0xffff))), fraction(k, codes.Shr(16))}
}

// floatTerms returns what chroma adds to red, to green in two steps, and to blue.
func floatTerms(k *kernel.TensParams, cb, cr v.Vec) [4]v.Vec {
	return [4]v.Vec{cr.Mul(v.Param(&k.RedV)), cb.Mul(v.Param(&k.GreenU)), cr.Mul(v.Param(&k.GreenV)), cb.Mul(v.Param(&k.BlueU))}
}

// storeTens takes the terms of the even and the odd pixels. It clamps colours after
// it has rounded them, and joins them, in 16-bit lanes, which hold twice as many.
func storeTens(p *v.Program, k *kernel.TensParams, terms [2][4]v.Vec) {
	luma := loadFractions(p, k, src)
	for i, y := range luma {
		luma[i] = y.Mul(v.Param(&k.Luma))
	}
	colour := func(index int, added ...int) v.Vec {
		var codes [2]v.Vec
		for i, y := range luma {
			sum := y.Add(v.Param(&k.Offsets[index]))
			for _, term := range added {
				sum = sum.Add(terms[i][term])
			}
			codes[i] = sum.Mul(v.Float(1023)).RoundToInt()
		}
		return codes[0].PackUnsigned(codes[1]).Min(v.Lit(1023))
	}
	red, green, blue := colour(0, 0), colour(1, 1, 2), colour(2, 3)
	difference := red.Xor(blue)
	first, last := red.XorMasked(difference, v.Param(&k.BlueFirst)), blue.XorMasked(difference, v.Param(&k.BlueFirst))
	zipHalves := v.Bytes{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15}
	low, high := first.Or(green.Shl(10)), green.Shr(6).Or(last.Shl(4)).Or(v.Lit(0xc000))
	p.Store(dst, low.Shuffle(zipHalves).Zip(high.Shuffle(zipHalves))...)
}

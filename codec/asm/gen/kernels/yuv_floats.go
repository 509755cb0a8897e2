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
	defineTens("tensOfWords", func(p *v.Program, k *kernel.TensParams) [2][4]v.Vec {
		pairs := loadFractions(p, k, second)
		terms := floatTerms(k, pairs[0], pairs[1])
		return [2][4]v.Vec{terms, terms}
	})
	defineTens("tensOfPlanarWords", func(p *v.Program, k *kernel.TensParams) [2][4]v.Vec {
		next := func(operand int) v.Vec { return fraction(k, dealForZip(p.LoadWide(operand, 16, v.U32))) }
		terms := floatTerms(k, next(second), next(third))
		return [2][4]v.Vec{terms, terms}
	})
	defineTens("tensOfFullWords", func(p *v.Program, k *kernel.TensParams) [2][4]v.Vec {
		us, vs := loadFractions(p, k, second), loadFractions(p, k, third)
		return [2][4]v.Vec{floatTerms(k, us[0], vs[0]), floatTerms(k, us[1], vs[1])}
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

// defineTens takes what loads the chroma terms of the even and the odd pixels. The
// chain of operations is long, so where registers allow, two run side by side.
func defineTens(name string, terms func(*v.Program, *kernel.TensParams) [2][4]v.Vec) {
	define(name, func(p *v.Program, k *kernel.TensParams) {
		storeTens(p, k, terms(p, k))
		if p.Target.Permutes {
			storeTens(p, k, terms(p, k))
		}
	})
}

// dealForZip prepares for the end of storeTens, which needs nothing if it can permute.
func dealForZip(words v.Vec) v.Vec {
	if words.Program().Target.Permutes {
		return words
	}
	return words.Deal(2)
}

// fraction divides the samples in the lower halves of the lanes by the largest code. It
// leaves them where they lie, and the divisor makes up for that.
func fraction(k *kernel.TensParams, words v.Vec) v.Vec {
	return divide(words.And(v.Param(&k.Mask)).ToFloat(), v.Param(&k.Divisor.Reciprocal), v.Param(&k.Divisor.Residue))
}

// loadFractions returns the even and the odd samples of a vector, over the largest code.
func loadFractions(p *v.Program, k *kernel.TensParams, operand int) [2]v.Vec {
	words := dealForZip(p.Load(operand, v.U32))
	return [2]v.Vec{fraction(k, words), fraction(k, words.Shr(16))}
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
	low, high := first.Or(green.Shl(10)), green.Shr(6).Or(last.Shl(4)).Or(v.Lit(0xc000))
	if p.Target.Permutes {
		for half := range 2 {
			place := v.Lanes(v.U16, func(i int) int {
				pixel := 16*half + i/2
				return i%2*32 + pixel/8*8 + pixel%2*4 + pixel%8/2
			})
			p.Store(dst, p.Vec(v.U16, place).Pick(low, high))
		}
		return
	}
	zipHalves := v.Bytes{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15}
	p.Store(dst, low.Shuffle(zipHalves).Zip(high.Shuffle(zipHalves))...)
}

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
	define("mixColours", func(p *v.Program, k *kernel.MixParams) { p.Store(dst, clampToUnit(mix(k, loadColours(p, src)))) })
	define("mixToWords", mixToWords)
}

// clampToUnit gives 0 for NaN. More of x86's pipes take a minimum of integers than of floats.
func clampToUnit(x v.Vec) v.Vec { return x.Max(v.Float(0)).As(v.I32).Min(v.Float(1)).As(v.F32) }

func loadColours(p *v.Program, first int) [3]v.Vec {
	return [3]v.Vec{p.Load(first, v.F32), p.Load(first+1, v.F32), p.Load(first+2, v.F32)}
}

func mix(k *kernel.MixParams, colours [3]v.Vec) v.Vec {
	sum := colours[0].Like(v.Param(&k.Offset))
	for i, colour := range colours {
		sum = sum.Add(colour.Mul(v.Param(&k.Weights[i])))
	}
	return sum
}

// mixToWords clamps only from above, in the order that lets a NaN through. Packing
// saturates that, and every negative number, to zero.
func mixToWords(p *v.Program, k *kernel.MixToWordsParams) {
	a, b := loadColours(p, 3), loadColours(p, 3)
	words := func(m *kernel.MixParams, largest v.Arg) v.Vec {
		code := func(colours [3]v.Vec) v.Vec {
			return p.Vec(v.F32, v.Float(1)).Min(mix(m, colours)).Mul(largest).RoundToInt()
		}
		return code(a).PackUnsigned(code(b)).Collect(2)
	}
	p.Store(0, words(&k.Mixes[0], v.Param(&k.Largest)).ShlBy(&k.Shift))
	p.Store(1, words(&k.Mixes[1], v.Float(65535)))
	p.Store(2, words(&k.Mixes[2], v.Float(65535)))
}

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
}

func clampToUnit(x v.Vec) v.Vec { return x.Max(v.Float(0)).Min(v.Float(1)) }

func mixColours(p *v.Program, k *kernel.MixParams) {
	sum := p.Vec(v.F32, v.Param(&k.Offset))
	for i := range 3 {
		sum = sum.Add(p.Load(src+i, v.F32).Mul(v.Param(&k.Weights[i])))
	}
	p.Store(dst, clampToUnit(sum))
}

package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

func init() {
	definePlain("luma", luma)
	definePlain("multiplyAlpha", func(p *v.Program) {
		c := p.Load(src, v.F32)
		p.Store(dst, settleNaN(c.Mul(p.Load(second, v.F32)), c))
	})
	definePlain("divideAlpha", func(p *v.Program) {
		c, alpha := p.Load(src, v.F32), p.Load(second, v.F32)
		p.Store(dst, alpha.Equal(v.Float(0)).Drop(settleNaN(c.Div(alpha), c)))
	})
}

// luma passes a gray through, because the rounded weights would move it.
func luma(p *v.Program) {
	r, g, b := p.Load(src, v.F32), p.Load(second, v.F32), p.Load(third, v.F32)
	p.Store(dst, isGray(r, g, b).Select(g, settleNaN(weighColours(r, g, b), g)))
}

func weighColours(r, g, b v.Vec) v.Vec {
	return r.Mul(v.Float(0.299)).Add(g.Mul(v.Float(0.587))).Add(b.Mul(v.Float(0.114)))
}

func isGray(r, g, b v.Vec) v.Mask { return r.Xor(g).Or(b.Xor(g)).As(v.U32).Equal(v.Lit(0)) }

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() { define("overBackground", overBackground) }

// overBackground takes the even and the odd bytes in 16-bit lanes. Up to 255², a
// sum divided by 255 and rounded is the high half of (sum + 128)·257.
func overBackground(p *v.Program, k *kernel.BackgroundParams) {
	bytes := p.Load(src, v.U16)
	alpha := bytes.Shuffle(v.Param(&k.Alpha))
	weight, rest := alpha.Or(v.Param(&k.Whole)), alpha.Xor(v.Lit(255))
	over := func(codes v.Vec, i int) v.Vec {
		sum := codes.Mul(weight).AddSat(rest.Mul(v.Param(&k.Colour[i]))).Min(v.Lit(255 * 255))
		return sum.Add(v.Lit(128)).MulHigh(v.Lit(257))
	}
	p.Store(dst, over(bytes.And(v.Lit(255)), 0).Or(over(bytes.Shr(8), 1).Shl(8)))
}

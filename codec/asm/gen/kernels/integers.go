package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for from := 8; from <= 64; from *= 2 {
		for to := 8; to <= 64; to *= 2 {
			define(fmt.Sprintf("clamp%dto%d", from, to), func(p *v.Program, k *kernel.ClampParams) { changeInteger(p, k, to, from) })
		}
	}
	for bits := 8; bits <= 64; bits *= 2 {
		define(fmt.Sprint("nonZero", bits), func(p *v.Program, k *kernel.NonZeroParams) {
			p.Store(dst, p.Load(src, unsigned(bits)).And(v.Param(&k.Mask)).Equal(v.Lit(0)).Drop(v.Lit(1)))
		})
	}
}

// changeInteger clamps in the wider lanes. What fits a narrower lane is never too
// large for a wider one.
func changeInteger(p *v.Program, k *kernel.ClampParams, to, from int) {
	if to <= from {
		p.Store(dst, cutTo(to, from, func() v.Vec { return clampInteger(p.Load(src, signed(from)), k) }))
		return
	}
	for range to / from {
		p.Store(dst, p.LoadWide(src, from, signed(to)).Xor(v.Param(&k.Flip)).Max(v.Param(&k.Low)).Sub(v.Param(&k.Flip)))
	}
}

// cutTo fills a vector with the low bits of the lanes, of from bits, that next gives.
func cutTo(bits, from int, next func() v.Vec) v.Vec {
	if bits == from {
		return next()
	}
	return cutTo(2*bits, from, next).As(unsigned(2 * bits)).LowerHalves(cutTo(2*bits, from, next))
}

// clampInteger flips bits so that signed and unsigned numbers of any width
// compare as signed lanes. Subtracting them again also extends the sign.
func clampInteger(x v.Vec, k *kernel.ClampParams) v.Vec {
	return x.Xor(v.Param(&k.Flip)).Max(v.Param(&k.Low)).Min(v.Param(&k.High)).Sub(v.Param(&k.Flip))
}

func extendSign(x v.Vec, sign v.Arg) v.Vec { return x.Xor(sign).Sub(sign) }

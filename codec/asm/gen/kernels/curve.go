package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

func init() {
	definePlain("curveToLinear", curveToLinear)
	definePlain("linearToCurve", linearToCurve)
}

// curveToLinear takes the power 2.4 as the cube of x·x^(−1/5).
func curveToLinear(p *v.Program) {
	mapMagnitudes(p, func(x v.Vec) v.Vec {
		base := x.Add(v.Float(0.055)).Mul(v.Float(1 / 1.055))
		fourFifths := base.Mul(inverseRoot(base, 5, 3))
		return x.Greater(v.Float(0.04045)).Select(fourFifths.Mul(fourFifths).Mul(fourFifths), x.Mul(v.Float(1/12.92)))
	})
}

// linearToCurve takes the power 5/12 as x times the seventh power of x^(−1/12).
// Lanes on the straight part of the curve are raised first, to stay finite.
func linearToCurve(p *v.Program) {
	const knee = v.Float(0.0031308)
	mapMagnitudes(p, func(x v.Vec) v.Vec {
		base := x.Max(knee)
		curved := base.Mul(power(inverseRoot(base, 12, 4), 7)).Mul(v.Float(1.055)).Sub(v.Float(0.055))
		return x.Greater(knee).Select(curved, x.Mul(v.Float(12.92)))
	})
}

// mapMagnitudes applies f to magnitudes below 1, and keeps the signs.
func mapMagnitudes(p *v.Program, f func(v.Vec) v.Vec) {
	const sign, one = v.Lit(1 << 31), v.Float(1)
	bits := p.Load(src, v.U32)
	x := bits.AndNot(sign).As(v.F32).Max(v.Float(0)).Min(one)
	p.Store(dst, x.AtLeast(one).Select(x, f(x).Min(one)).As(v.U32).Or(bits.And(sign)))
}

// inverseRoot returns x^(−1/n): an estimate from the float's bits, which are nearly
// its logarithm, and then Newton's steps.
func inverseRoot(x v.Vec, n, steps int) v.Vec {
	const bitsOfOne = v.Lit(0x3f7a0000)
	share := v.Float(1 / float32(n))
	logarithm := x.As(v.I32).Sub(bitsOfOne).ToFloat()
	r := x.As(v.I32).Like(bitsOfOne).Sub(logarithm.Mul(share).TruncateToInt()).As(v.F32)
	for range steps {
		miss := x.Like(v.Float(1)).Sub(x.Mul(power(r, n)))
		r = r.Add(r.Mul(share).Mul(miss))
	}
	return r
}

func power(x v.Vec, n int) v.Vec {
	if n == 1 {
		return x
	}
	if n%2 == 1 {
		return power(x, n-1).Mul(x)
	}
	return power(x.Mul(x), n/2)
}

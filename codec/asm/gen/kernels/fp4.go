package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("float8Below", float8Below)
	define("scaleOfCode", scaleOfCode)
	define("exponentOfScale", exponentOfScale)
	definePlain("divideFloatToSteps", func(p *v.Program) { divideToSteps(p, kernel.Float) })
	definePlain("divideBFloatToSteps", func(p *v.Program) { divideToSteps(p, kernel.BFloat) })
	define("divideFloatToE4M3", func(p *v.Program, k *kernel.Float8Encoder) { divideToE4M3(p, k, kernel.Float) })
	define("divideBFloatToE4M3", func(p *v.Program, k *kernel.Float8Encoder) { divideToE4M3(p, k, kernel.BFloat) })
	definePlain("divideFloatToE2M1", func(p *v.Program) { divideToE2M1(p, kernel.Float) })
	definePlain("divideBFloatToE2M1", func(p *v.Program) { divideToE2M1(p, kernel.BFloat) })
}

// float8Below works the code out both as a subnormal and as a normal one. The larger is right.
func float8Below(p *v.Program, k *kernel.FactorParams) {
	const smallestNormal = (8 + kernel.E4M3Rebias) << kernel.E4M3DroppedBits
	p.Store(dst, narrow(8, func() v.Vec {
		bits := p.Load(src, v.F32).Mul(v.Param(&k.Factor)).As(v.I32).And(v.Lit(0x7fffffff))
		subnormal := bits.Min(v.Lit(smallestNormal)).As(v.F32).Mul(v.Float(1 / kernel.E4M3Step)).TruncateToInt()
		return bits.Shr(kernel.E4M3DroppedBits).Sub(v.Lit(kernel.E4M3Rebias)).Max(subnormal)
	}).Max(v.Lit(1)).Min(v.Lit(kernel.LargestE4M3Code)))
}

// scaleOfCode shifts a normal code into a float, and converts a subnormal one.
func scaleOfCode(p *v.Program, k *kernel.ScaleCodeParams) {
	code := p.LoadWide(src, 8, v.I32).Add(v.Param(&k.Next))
	normal := code.Add(v.Lit(kernel.E4M3Rebias)).Shl(kernel.E4M3DroppedBits)
	value := code.Greater(v.Lit(7)).Select(normal, code.ToFloat().Mul(v.Float(kernel.E4M3Step))).As(v.F32)
	p.Store(dst, value.Mul(v.Param(&k.Factor)).Div(v.Param(&k.First)).Div(v.Param(&k.Second)))
}

// exponentOfScale lets the unsigned pack stop a difference at zero.
func exponentOfScale(p *v.Program, k *kernel.ExponentParams) {
	p.Store(dst, narrow(8, func() v.Vec {
		magnitude := p.Load(src, v.U32).And(v.Lit(0x7fffffff))
		exponent := magnitude.Add(v.Lit(kernel.ExponentCarry)).Shr(23).Min(v.Lit(kernel.HighestExponent))
		return magnitude.Equal(v.Lit(0)).Select(magnitude.Like(v.Lit(kernel.ExponentOfOne)), exponent.Sub(v.Param(&k.OfCodes)))
	}))
}

// divideToSteps limits a quotient only from above, since the conversion and the packs do so from below.
func divideToSteps(p *v.Program, from kernel.FloatLayout) {
	step := func(x v.Vec) v.Vec { return x.Div(p.LoadGroup(second)).Min(v.Float(127)).RoundToInt() }
	shorts := func() v.Vec {
		x := loadTwoFloats(p, from)
		return step(x[0]).PackSigned(step(x[1]))
	}
	p.Store(dst, shorts().PackSigned(shorts()).Collect(4))
}

// divideToE4M3 rounds the quotients while they are in registers.
func divideToE4M3(p *v.Program, k *kernel.Float8Encoder, from kernel.FloatLayout) {
	storeAsFloat8(p, k, func() []v.Vec {
		x := loadTwoFloats(p, from)
		return []v.Vec{x[0].Div(p.LoadGroup(second)), x[1].Div(p.LoadGroup(second))}
	})
}

// divideToE2M1 uses that the code of a magnitude m is the least of 2m, m + 2, m/2 + 4 and 7,
// rounded. Adding 2^23 rounds each of them once, and leaves it in the last bits.
func divideToE2M1(p *v.Program, from kernel.FloatLayout) {
	const whole = 0x1p23
	code := func(x v.Vec) v.Vec {
		quotient := x.Div(p.LoadGroup(second))
		m := quotient.As(v.U32).And(v.Lit(0x7fffffff)).As(v.F32)
		steep, even, flat := m.MulAdd(v.Float(2), v.Float(whole)), m.Add(v.Float(whole+2)), m.MulAdd(v.Float(0.5), v.Float(whole+4))
		least := steep.As(v.I32).Min(even).Min(flat.As(v.I32).Min(m.Like(v.Float(whole + 7))))
		return least.OrMasked(quotient.As(v.U32).Shr(28), v.Lit(8))
	}
	shorts := func() v.Vec {
		x := loadTwoFloats(p, from)
		return code(x[0]).LowerHalves(code(x[1]))
	}
	pairs := func() v.Vec {
		defer p.EndPart()
		return shorts().LowerHalves(shorts()).MulAddBytes(p.Vec(v.U16, v.Lit(16<<8|1)))
	}
	p.Store(dst, pairs().LowerHalves(pairs()))
}

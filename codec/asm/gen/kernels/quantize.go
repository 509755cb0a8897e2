package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The operands that follow the elements.
const scales, zeros, biases = second, third, third + 1

func init() {
	for name, kind := range map[string]kernel.Terms{"Groups": kernel.FloatForGroup, "Floats": kernel.FloatForEach, "Doubles": kernel.DoubleForEach} {
		lane := v.F32
		if kind == kernel.DoubleForEach {
			lane = v.F64
		}
		definePlain("dequantize"+name, func(p *v.Program) {
			x := p.Load(src, lane)
			p.Store(dst, settleNaN(dequantize(x, kind), x))
		})
		define("quantize"+name, func(p *v.Program, k *kernel.QuantizeParams) { quantize(p.Load(src, lane), k, kind) })
	}
	for floatName, float := range map[string]kernel.FloatLayout{"Float": kernel.Float, "Half": kernel.Half, "BFloat": kernel.BFloat} {
		for intName, bits := range map[string]int{"Byte": 8, "Short": 16} {
			define("dequantize"+intName+"To"+floatName, func(p *v.Program, k *kernel.MagicParams) { dequantizeSmallInt(p, k, float, bits) })
			define("quantize"+floatName+"To"+intName, func(p *v.Program, k *kernel.CodeParams) { quantizeToSmallInt(p, k, bits, float) })
		}
	}
}

// term loads the terms of an operand that belong to x.
func term(x v.Vec, operand int, kind kernel.Terms) v.Vec {
	p := x.Program()
	if kind == kernel.FloatForGroup {
		return p.LoadGroup(operand)
	}
	p.InCache(operand)
	return p.Load(operand, x.Lane())
}

func dequantize(x v.Vec, kind kernel.Terms) v.Vec {
	return x.Sub(term(x, zeros, kind)).Mul(term(x, scales, kind)).Add(term(x, biases, kind))
}

// quotient divides, since a product with the reciprocal would move some ties.
func quotient(x v.Vec, kind kernel.Terms) v.Vec {
	return x.Sub(term(x, biases, kind)).Div(term(x, scales, kind))
}

// quantize always rounds, and lets the masks of its parameters choose.
func quantize(x v.Vec, k *kernel.QuantizeParams, kind kernel.Terms) {
	q := quotient(x, kind)
	q = q.AndNot(q.IsNaN().Keep(v.Param(&k.DropsNaN)))
	q = q.XorMasked(q.Xor(q.Round()), v.Param(&k.Rounds))
	x.Program().Store(dst, settleNaN(q.Add(term(x, zeros, kind)), x))
}

// dequantizeSmallInt flips a code's sign bit and gives it the exponent of 2^23 with
// one exclusive or. A subtraction then leaves the code as a float. Finite terms
// can give no NaN.
func dequantizeSmallInt(p *v.Program, k *kernel.MagicParams, to kernel.FloatLayout, bits int) {
	next := func() v.Vec {
		code := p.LoadWide(src, bits, v.U32).As(v.F32).Xor(v.Param(&k.Magic)).Sub(v.Param(&k.Magic))
		return dequantize(code, kernel.FloatForGroup)
	}
	switch to {
	case kernel.Float:
		p.Store(dst, next())
	case kernel.Half:
		p.StoreHalves(dst, next())
	default:
		p.Store(dst, inOrder(roundToUpperHalves(next(), next())))
	}
}

// quantizeToSmallInt limits codes from above while they are floats. From below, it
// moves the smallest code to zero, and lets the unsigned pack saturate.
func quantizeToSmallInt(p *v.Program, k *kernel.CodeParams, bits int, from kernel.FloatLayout) {
	two := func() (a, b v.Vec) {
		x := loadTwoFloats(p, from)
		a, b = quotient(x[0], kernel.FloatForGroup), quotient(x[1], kernel.FloatForGroup)
		if p.Target.Speculates {
			a.EitherIsNaN(b).IsRare()
		} else {
			a, b = a.IsNaN().Drop(a), b.IsNaN().Drop(b)
		}
		code := func(q v.Vec) v.Vec { return q.Round().Add(p.LoadGroup(zeros)).Min(v.Param(&k.High)).TruncateToInt() }
		return code(a), code(b)
	}
	if bits == 16 {
		a, b := two()
		p.Store(dst, a.Sub(v.Param(&k.Low)).PackUnsigned(b.Sub(v.Param(&k.Low))).Add(v.Param(&k.LowCode)).Collect(2))
		return
	}
	shorts := func() v.Vec {
		a, b := two()
		return a.PackSigned(b).Sub(v.Param(&k.Low))
	}
	p.Store(dst, shorts().PackUnsigned(shorts()).Add(v.Param(&k.LowCode)).Collect(4))
}

func loadTwoFloats(p *v.Program, from kernel.FloatLayout) []v.Vec {
	switch from {
	case kernel.Float:
		return []v.Vec{p.Load(src, v.F32), p.Load(src, v.F32)}
	case kernel.Half:
		return []v.Vec{p.LoadHalves(src), p.LoadHalves(src)}
	}
	return fromBFloat(p.Load(src, v.U16).Deal(2))
}

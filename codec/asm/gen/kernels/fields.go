package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// fields are the kernels between bit fields of 32-bit words and float planes.
func fields() []v.Kernel {
	return []v.Kernel{
		kernel("moveField", 32, func(p *v.Program) { put(p, clampInteger(take(p).As(v.I32))) }),
		kernel("fieldToFloat", 32, func(p *v.Program) {
			p.Store(dst, divide(extendSign(take(p)).ToFloat(), v.Param("Scale"), v.Param("Residue")).Max(v.Param("Low")))
		}),
		kernel("floatToField", 32, func(p *v.Program) {
			x := p.Load(src, v.F32)
			put(p, x.IsNaN().Drop(x).Max(v.Param("Low")).Min(v.Param("High")).Mul(v.Param("Scale")).RoundToInt())
		}),
		kernel("floatToDepthField", 32, floatToDepthField),
		kernel("halfFieldToFloat", 32, func(p *v.Program) {
			p.Store(dst, narrow(16, func() v.Vec { return take(p).ShlBy("PutShift") }).FromHalves()...)
		}),
		kernel("floatToHalfField", 32, func(p *v.Program) {
			for _, half := range p.Load(src, v.F32).ToHalves(p.Load(src, v.F32)).Deal(2).Zip(v.Lit(0)) {
				put(p, half)
			}
		}),
		kernel("floatToUFloatField", 32, floatToUFloatField),
		kernel("sharedExponentToFloat", 32, sharedExponentToFloat),
		kernel("floatToSharedExponent", 32, floatToSharedExponent),
		kernel("srgbFieldToFloat", 32, func(p *v.Program) { p.Store(dst, read256(take(p), "srgbToLinear")) }),
		kernel("floatToSRGBField", 32, floatToSRGBField),
		kernel("curveToLinear", 32, curveToLinear),
		kernel("linearToCurve", 32, linearToCurve),
	}
}

func take(p *v.Program) v.Vec { return p.Load(src, v.U32).ShrBy("Shift").And(v.Param("Mask")) }

// put adds a field to the words of the second input.
func put(p *v.Program, field v.Vec) {
	rest := p.Load(second, v.U32).And(v.Param("Keep")).Or(v.Param("Fill"))
	p.Store(dst, field.As(v.U32).And(v.Param("PutMask")).ShlBy("PutShift").Or(rest))
}

// divide multiplies by a reciprocal that is split in two, which for the codes
// of a field rounds as division does.
func divide(x v.Vec, reciprocal, residue v.Arg) v.Vec { return x.MulAdd(reciprocal, x.Mul(residue)) }

// floatToDepthField rounds the exact product once. From 2^23 a float is whole
// anyway; below, a fused addition of 2^23 leaves the integer in the mantissa.
func floatToDepthField(p *v.Program) {
	const largest, whole = v.Float(1<<24 - 1), v.Float(1 << 23)
	x := p.Load(src, v.F32).Max(v.Float(0)).Min(v.Float(1))
	put(p, x.Greater(v.Float(0.5)).Select(x.Mul(largest).RoundToInt(), x.MulAdd(largest, whole).As(v.U32).Sub(whole)))
}

// floatToUFloatField lets the adder round: adding a power of two whose last bit
// is worth the target's last bit leaves the significand in the low bits.
func floatToUFloatField(p *v.Program) {
	const smallestNormal = v.Float(1.0 / (1 << 14))
	x := p.Load(src, v.F32)
	clamped := x.Max(v.Float(0)).Min(v.Float(1 << 16))
	exponent := clamped.Max(smallestNormal).As(v.U32).And(v.Lit(0x7f800000))
	magic := exponent.Add(v.Param("Offset"))
	code := clamped.Add(magic).As(v.U32).Sub(magic).Add(exponent.Sub(smallestNormal).ShrBy("Shift"))
	put(p, x.IsNaN().Select(v.Param("Limit"), code))
}

func sharedExponentToFloat(p *v.Program) {
	word := p.Load(src, v.U32)
	unit := word.Shr(27).Add(v.Lit(127 - 24)).Shl(23)
	p.Store(dst, word.ShrBy("Shift").And(v.Lit(0x1ff)).ToFloat().Mul(unit))
}

// floatToSharedExponent rounds the largest channel to nine bits before it reads
// its exponent, so that a mantissa never reaches 512.
func floatToSharedExponent(p *v.Program) {
	var channels [3]v.Vec
	for i := range channels {
		channels[i] = p.Load(src+i, v.F32).Max(v.Float(0)).Min(v.Float(65408))
	}
	largest := channels[0].Max(channels[1]).Max(channels[2]).As(v.U32)
	exponent := largest.Add(v.Lit(1 << 14)).Shr(23).Max(v.Lit(111)).Sub(v.Lit(111))
	twice := exponent.Like(v.Lit(127 + 25)).Sub(exponent).Shl(23)
	word := exponent.Shl(27)
	for i, c := range channels {
		word = word.Or(c.Mul(twice).TruncateToInt().Add(v.Lit(1)).Shr(1).Shl(9 * i))
	}
	p.Store(dst, word)
}

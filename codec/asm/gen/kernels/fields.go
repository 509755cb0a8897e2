package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("moveField", func(p *v.Program, k *kernel.MoveFieldParams) {
		writeField(p, &k.To, clampInteger(readField(p, &k.From).As(v.I32), &k.Clamp))
	})
	define("fieldToFloat", func(p *v.Program, k *kernel.FieldToFloatParams) {
		code := extendSign(readField(p, &k.From), v.Param(&k.Sign)).ToFloat()
		p.Store(dst, divide(code, v.Param(&k.Divisor.Reciprocal), v.Param(&k.Divisor.Residue)).Max(v.Param(&k.Low)))
	})
	define("floatToField", func(p *v.Program, k *kernel.FloatToFieldParams) {
		x := p.Load(src, v.F32)
		writeField(p, &k.To, x.IsNaN().Drop(x).Max(v.Param(&k.Low)).Min(v.Param(&k.High)).Mul(v.Param(&k.Scale)).RoundToInt())
	})
	define("floatToDepthField", floatToDepthField)
	define("halfFieldToFloat", func(p *v.Program, k *kernel.HalfFieldParams) {
		p.Store(dst, narrow(16, func() v.Vec { return readField(p, &k.From).ShlBy(&k.ToHalf) }).FromHalves()...)
	})
	define("floatToHalfField", func(p *v.Program, k *kernel.FieldWriter) {
		for _, half := range p.Load(src, v.F32).ToHalves(p.Load(src, v.F32)).Deal(2).Zip(v.Lit(0)) {
			writeField(p, k, half)
		}
	})
	define("floatToUFloatField", floatToUFloatField)
	define("sharedExponentToFloat", sharedExponentToFloat)
	definePlain("floatToSharedExponent", floatToSharedExponent)
}

func readField(p *v.Program, k *kernel.FieldReader) v.Vec {
	return p.Load(src, v.U32).ShrBy(&k.Shift).And(v.Param(&k.Mask))
}

// writeField adds a field to the words of the second input.
func writeField(p *v.Program, k *kernel.FieldWriter, field v.Vec) {
	rest := p.Load(second, v.U32).And(v.Param(&k.Keep)).Or(v.Param(&k.Fill))
	p.Store(dst, field.As(v.U32).And(v.Param(&k.Mask)).ShlBy(&k.Shift).Or(rest))
}

// divide multiplies by a reciprocal that is split in two, which for the codes
// of a field rounds as division does.
func divide(x v.Vec, reciprocal, residue v.Arg) v.Vec { return x.MulAdd(reciprocal, x.Mul(residue)) }

// floatToDepthField rounds the exact product once. From 2^23 a float is whole
// anyway; below, a fused addition of 2^23 leaves the integer in the mantissa.
func floatToDepthField(p *v.Program, k *kernel.FieldWriter) {
	const largest, whole = v.Float(1<<24 - 1), v.Float(1 << 23)
	x := p.Load(src, v.F32).Max(v.Float(0)).Min(v.Float(1))
	writeField(p, k, x.Greater(v.Float(0.5)).Select(x.Mul(largest).RoundToInt(), x.MulAdd(largest, whole).As(v.U32).Sub(whole)))
}

// floatToUFloatField lets the adder round: adding a power of two whose last bit
// is worth the target's last bit leaves the significand in the low bits.
func floatToUFloatField(p *v.Program, k *kernel.UFloatParams) {
	const smallestNormal = v.Float(1.0 / (1 << 14))
	x := p.Load(src, v.F32)
	clamped := x.Max(v.Float(0)).Min(v.Float(1 << 16))
	exponent := clamped.Max(smallestNormal).As(v.U32).And(v.Lit(0x7f800000))
	magic := exponent.Add(v.Param(&k.DroppedExponent))
	code := clamped.Add(magic).As(v.U32).Sub(magic).Add(exponent.Sub(smallestNormal).ShrBy(&k.Dropped))
	writeField(p, &k.To, x.IsNaN().Select(v.Param(&k.NaN), code))
}

func sharedExponentToFloat(p *v.Program, k *kernel.FieldReader) {
	word := p.Load(src, v.U32)
	unit := word.Shr(27).Add(v.Lit(127 - 24)).Shl(23)
	p.Store(dst, word.ShrBy(&k.Shift).And(v.Param(&k.Mask)).ToFloat().Mul(unit))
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

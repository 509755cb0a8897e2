package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("float8ToShort", func(p *v.Program, k *kernel.Float8Decoder) { p.Store(dst, decodeFloat8(p, k, 2)...) })
	define("float8ToFloat", func(p *v.Program, k *kernel.Float8Decoder) {
		for _, x := range decodeFloat8(p, k, 4) {
			p.Store(dst, fromBFloat(x)...)
		}
	})
	define("shortToFloat8", func(p *v.Program, k *kernel.Float8Encoder) {
		p.Store(dst, encodeFloat8(k, p.Load(src, v.U16), p.Load(src, v.U16)).Collect(2))
	})
	define("floatToFloat8", func(p *v.Program, k *kernel.Float8Encoder) {
		storeAsFloat8(p, k, func() []v.Vec { return []v.Vec{p.Load(src, v.F32), p.Load(src, v.F32)} })
	})
}

// decodeFloat8 shifts sign and magnitude into a 16-bit float and adds a
// correction, which for normal numbers is the difference of the biases. Adding
// four wraps the top codes (Inf, NaN) round to lie beside the subnormals, so
// that one table of sixteen holds the correction of every code that is special.
func decodeFloat8(p *v.Program, k *kernel.Float8Decoder, ways int) []v.Vec {
	x := p.Load(src, v.U8).Deal(ways)
	if p.Target.Permutes {
		return lookUpFloat8(k, x)
	}
	index := x.Add(v.Lit(4)).And(v.Lit(0x7f)).Min(v.Lit(12))
	if p.Uses(v.Param(&k.NaNStep)) {
		index = index.Add(x.Equal(v.Lit(0x80)).Keep(v.Param(&k.NaNStep)))
	}
	out := x.Like(v.Param(&k.Corrections[0])).Shuffle(index).Zip(x.Like(v.Param(&k.Corrections[1])).Shuffle(index))
	for i, top := range x.Like(v.Lit(0)).Zip(x) {
		out[i] = out[i].Add(top.As(v.I16).ShrBy(&k.Shift).And(v.Param(&k.Mask)))
	}
	return out
}

// lookUpFloat8 reads both bytes of the result from tables of every magnitude.
func lookUpFloat8(k *kernel.Float8Decoder, x v.Vec) []v.Vec {
	low, high := x.Pick(v.WideParam(&k.Magnitudes[0])), x.Pick(v.WideParam(&k.Magnitudes[1])).OrMasked(x, v.Lit(0x80))
	if x.Program().Uses(v.Param(&k.NaNStep)) {
		isNaN := x.Equal(v.Lit(0x80))
		low, high = isNaN.Select(v.Param(&k.SignOnly[0]), low), isNaN.Select(v.Param(&k.SignOnly[1]), high)
	}
	return low.Zip(high)
}

// storeAsFloat8 takes two vectors of floats, twice.
func storeAsFloat8(p *v.Program, k *kernel.Float8Encoder, next func() []v.Vec) {
	ways := 4
	if p.Target.Permutes {
		ways = 2 // Unzip keeps the order
	}
	p.Store(dst, encodeFloat8(k, oddBFloats(next()), oddBFloats(next())).Collect(ways))
}

// oddBFloats cuts two vectors of floats to bfloat16 and keeps what was lost as a sticky bit.
func oddBFloats(floats []v.Vec) v.Vec {
	a, b := floats[0].As(v.U32), floats[1].As(v.U32)
	upper, lower := splitHalves(a, b)
	return upper.Or(lower.Min(v.Lit(1))).IsStickyHalves(a, b)
}

// encodeFloat8 rounds two vectors of 16-bit floats, and deals with overflow,
// NaN and the sign after packing, when there is only one vector to work on.
func encodeFloat8(k *kernel.Float8Encoder, a, b v.Vec) v.Vec {
	magnitudeA, magnitudeB := a.And(v.Lit(0x7fff)), b.And(v.Lit(0x7fff))
	code := roundMagnitude(k, magnitudeA).PackUnsigned(roundMagnitude(k, magnitudeB)).Min(v.Param(&k.Overflow))
	isNaN := func(m v.Vec) v.Mask { return m.As(v.I16).Greater(v.Param(&k.Inf)) }
	if a.Program().Target.Speculates {
		isNaN(magnitudeA.Max(magnitudeB)).IsRare()
	} else {
		code = code.Max(isNaN(magnitudeA).Ones().PackSigned(isNaN(magnitudeB).Ones()).And(v.Param(&k.NaN)))
	}
	sign := a.PackSigned(b)
	if a.Program().Uses(v.Param(&k.UnsignedZero)) {
		sign = code.Equal(v.Param(&k.Unsigned)).Drop(sign)
	}
	return code.OrMasked(sign, v.Lit(0x80))
}

// roundMagnitude looks up, by how far the exponent lies below the target's
// normal range, what to subtract and how far to shift. The shift is a product
// with a power of two, because AVX2 cannot shift 16-bit lanes one by one. What
// is subtracted includes the rounding, with ties down; adding the last bit of
// that result and shifting again moves only the ties that came out odd.
func roundMagnitude(k *kernel.Float8Encoder, m v.Vec) v.Vec {
	depth := m.Like(v.Param(&k.LowestNormal)).SubSat(m.ShrBy(&k.MantissaBits))
	var index v.Vec
	entry := func(table *kernel.Table) v.Vec { return m.Like(v.Param(table)).Shuffle(index) }
	switch target := m.Program().Target; {
	case target.Permutes:
		index = depth.Min(v.Lit(7))
		entry = func(table *kernel.Table) v.Vec { return index.Permute(v.Param(table)) }
	case target.LooseShuffle:
		// Depths past the table reach 0x80, and find zero.
		index = depth.Mul(v.Lit(0x0202)).As(v.U8).AddSat(m.Like(v.Lit(0x7170))).As(v.U16)
	default:
		index = depth.Min(v.Lit(7)).Mul(v.Lit(0x0202)).Add(v.Lit(0x0100))
	}
	significand, raised, factor := m.Sub(entry(&k.Base)), m.Sub(entry(&k.RoundingBase)), entry(&k.Factor)
	rounded := raised.Add(raised.MulHigh(factor).And(v.Lit(1))).MulHigh(factor)
	return rounded.IsRoundedProduct(significand, v.Param(&k.Factor), index)
}

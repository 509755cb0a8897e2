package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

func float8s() []v.Kernel {
	return []v.Kernel{
		kernel("float8ToShort", 16, func(p *v.Program) { p.Store(dst, decodeFloat8(p, 2)...) }),
		kernel("float8ToFloat", 32, func(p *v.Program) {
			for _, x := range decodeFloat8(p, 4) {
				p.Store(dst, fromBFloat(x)...)
			}
		}),
		kernel("shortToFloat8", 8, func(p *v.Program) {
			p.Store(dst, encodeFloat8(p.Load(src, v.U16), p.Load(src, v.U16)).Collect(2))
		}),
		kernel("floatToFloat8", 8, func(p *v.Program) {
			ways := 4
			if p.Target.Permutes {
				ways = 2 // Unzip keeps the order
			}
			p.Store(dst, encodeFloat8(loadOddBFloats(p), loadOddBFloats(p)).Collect(ways))
		}),
	}
}

// decodeFloat8 shifts sign and magnitude into a 16-bit float and adds a
// correction, which for normal numbers is the difference of the biases. Adding
// four wraps the top codes (Inf, NaN) round to lie beside the subnormals, so
// that one table of sixteen holds the correction of every code that is special.
func decodeFloat8(p *v.Program, ways int) []v.Vec {
	x := p.Load(src, v.U8).Deal(ways)
	if p.Target.Permutes {
		return lookUpFloat8(x)
	}
	index := x.Add(v.Lit(4)).And(v.Lit(0x7f)).Min(v.Lit(12))
	if p.Uses("Offset") {
		index = index.Add(x.Equal(v.Lit(0x80)).Keep(v.Param("Offset")))
	}
	out := x.Like(v.Table(0)).Shuffle(index).Zip(x.Like(v.Table(1)).Shuffle(index))
	for i, top := range x.Like(v.Lit(0)).Zip(x) {
		out[i] = out[i].Add(top.As(v.I16).ShrBy("Shift").And(v.Param("Mask")))
	}
	return out
}

// lookUpFloat8 reads both bytes of the result from tables of every magnitude.
func lookUpFloat8(x v.Vec) []v.Vec {
	low, high := x.Pick(v.Codes(0)), x.Pick(v.Codes(1)).OrMasked(x, v.Lit(0x80))
	if x.Program().Uses("Offset") {
		isNaN := x.Equal(v.Lit(0x80))
		low, high = isNaN.Select(v.Param("Low"), low), isNaN.Select(v.Param("High"), high)
	}
	return low.Zip(high)
}

// loadOddBFloats cuts floats to bfloat16 and keeps what was lost as a sticky bit.
func loadOddBFloats(p *v.Program) v.Vec {
	a, b := p.Load(src, v.U32), p.Load(src, v.U32)
	upper, lower := splitHalves(a, b)
	return upper.Or(lower.Min(v.Lit(1))).IsStickyHalves(a, b)
}

// encodeFloat8 rounds two vectors of 16-bit floats, and deals with overflow,
// NaN and the sign after packing, when there is only one vector to work on.
func encodeFloat8(a, b v.Vec) v.Vec {
	magnitudeA, magnitudeB := a.And(v.Lit(0x7fff)), b.And(v.Lit(0x7fff))
	code := roundMagnitude(magnitudeA).PackUnsigned(roundMagnitude(magnitudeB)).Min(v.Param("High"))
	isNaN := func(m v.Vec) v.Mask { return m.As(v.I16).Greater(v.Param("Limit")) }
	if a.Program().Target.Guesses {
		isNaN(magnitudeA.Max(magnitudeB)).IsRare()
	} else {
		code = code.Max(isNaN(magnitudeA).Ones().PackSigned(isNaN(magnitudeB).Ones()).And(v.Param("Fill")))
	}
	sign := a.PackSigned(b)
	if a.Program().Uses("Flip") {
		sign = code.Equal(v.Param("Low")).Drop(sign)
	}
	return code.OrMasked(sign, v.Lit(0x80))
}

// roundMagnitude looks up, by how far the exponent lies below the target's
// normal range, what to subtract and how far to shift. The shift is a product
// with a power of two, because AVX2 cannot shift 16-bit lanes one by one. What
// is subtracted includes the rounding, with ties down; adding the last bit of
// that result and shifting again moves only the ties that came out odd.
func roundMagnitude(m v.Vec) v.Vec {
	depth := m.Like(v.Param("Offset")).SubSat(m.ShrBy("Shift"))
	var index v.Vec
	entry := func(table int) v.Vec { return m.Like(v.Table(table)).Shuffle(index) }
	switch target := m.Program().Target; {
	case target.Permutes:
		index = depth.Min(v.Lit(7))
		entry = func(table int) v.Vec { return index.Permute(v.Table(table)) }
	case target.LooseShuffle:
		// Depths past the table reach 0x80, and find zero.
		index = depth.Mul(v.Lit(0x0202)).As(v.U8).AddSat(m.Like(v.Lit(0x7170))).As(v.U16)
	default:
		index = depth.Min(v.Lit(7)).Mul(v.Lit(0x0202)).Add(v.Lit(0x0100))
	}
	significand, raised, factor := m.Sub(entry(0)), m.Sub(entry(2)), entry(1)
	rounded := raised.Add(raised.MulHigh(factor).And(v.Lit(1))).MulHigh(factor)
	return rounded.IsRoundedProduct(significand, v.Table(1), index)
}

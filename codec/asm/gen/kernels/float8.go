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
			p.Store(dst, encodeFloat8(loadOddBFloats(p), loadOddBFloats(p)).Collect(4))
		}),
	}
}

// decodeFloat8 shifts sign and magnitude into a 16-bit float and adds a
// correction, which for normal numbers is the difference of the biases. Adding
// four wraps the top codes (Inf, NaN) round to lie beside the subnormals, so
// that one table of sixteen holds the correction of every code that is special.
func decodeFloat8(p *v.Program, ways int) []v.Vec {
	x := p.Load(src, v.U8).Deal(ways)
	index := x.Add(v.Lit(4)).And(v.Lit(0x7f)).Min(v.Lit(12))
	index = index.Add(x.Equal(v.Lit(0x80)).Keep(v.Param("Offset")))
	out := x.Like(v.Table(0)).Shuffle(index).Zip(x.Like(v.Table(1)).Shuffle(index))
	for i, top := range x.Like(v.Lit(0)).Zip(x) {
		out[i] = out[i].Add(top.As(v.I16).ShrBy("Shift").And(v.Param("Mask")))
	}
	return out
}

// loadOddBFloats cuts floats to bfloat16 and keeps what was lost as a sticky bit.
func loadOddBFloats(p *v.Program) v.Vec {
	packed, a, b := packTwo(
		func() v.Vec { return p.Load(src, v.U32) },
		func(x v.Vec) v.Vec { return x.Shr(16).Or(x.As(v.U16).Min(x.Like(v.Lit(1)))) })
	return packed.IsStickyHalves(a, b)
}

// encodeFloat8 rounds two vectors of 16-bit floats, and deals with overflow,
// NaN and the sign after packing, when there is only one vector to work on.
func encodeFloat8(a, b v.Vec) v.Vec {
	magnitudeA, magnitudeB := a.And(v.Lit(0x7fff)), b.And(v.Lit(0x7fff))
	code := roundMagnitude(magnitudeA).PackUnsigned(roundMagnitude(magnitudeB)).Min(v.Param("High"))
	isNaN := func(m v.Vec) v.Vec { return m.As(v.I16).Greater(v.Param("Limit")).Ones() }
	code = code.Max(isNaN(magnitudeA).PackSigned(isNaN(magnitudeB)).And(v.Param("Fill")))
	sign := a.PackSigned(b).And(v.Lit(0x80))
	return code.Or(code.Equal(v.Param("Low")).Drop(sign))
}

// roundMagnitude looks up, by how far the exponent lies below the target's
// normal range, what to subtract and how far to shift. The shift is a product
// with a power of two, because AVX2 cannot shift 16-bit lanes one by one.
// Taking one from what would round down to an even code breaks the ties.
func roundMagnitude(m v.Vec) v.Vec {
	depth := m.Like(v.Param("Offset")).SubSat(m.ShrBy("Shift")).Min(v.Lit(7))
	index := depth.Mul(v.Lit(0x0202)).Add(v.Lit(0x0100))
	significand, factor := m.Sub(m.Like(v.Table(0)).Shuffle(index)), m.Like(v.Table(1)).Shuffle(index)
	even := m.Like(v.Lit(1)).AndNot(significand.MulHigh(factor))
	rounded := significand.SubSat(even).MulHigh(factor.Add(factor)).Average(v.Lit(0))
	return rounded.IsRoundedProduct(significand, v.Table(1), index)
}

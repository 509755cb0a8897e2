package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// unorms are the fused kernels for the commonest pixel conversions.
func unorms() []v.Kernel {
	return []v.Kernel{
		kernel("unorm8ToFloat", 32, func(p *v.Program) { p.Store(dst, loadUnorm(p, 8)) }),
		kernel("unorm16ToFloat", 32, func(p *v.Program) { p.Store(dst, loadUnorm(p, 16)) }),
		// A plain product errs too little to change a half.
		kernel("unorm8ToHalf", 16, func(p *v.Program) {
			p.StoreHalves(dst, p.LoadWide(src, 8, v.U32).ToFloat().Mul(v.Float(1.0/255)))
		}),
		kernel("floatToUnorm8", 8, func(p *v.Program) { storeUnorm(p, 8, func() v.Vec { return p.Load(src, v.F32) }) }),
		kernel("floatToUnorm16", 16, func(p *v.Program) { storeUnorm(p, 16, func() v.Vec { return p.Load(src, v.F32) }) }),
		kernel("halfToUnorm8", 8, halfToUnorm8),
		kernel("unorm16ToUnorm8", 8, unorm16ToUnorm8),
		kernel("unpackShort", 32, unpackShort),
		kernel("unpackWord", 32, func(p *v.Program) { p.Store(dst, unpackWord(p.Load(src, v.U32))) }),
		kernel("packShort", 16, func(p *v.Program) { p.Store(dst, narrow(16, func() v.Vec { return packShort(p) })) }),
		kernel("packWord", 32, func(p *v.Program) { p.Store(dst, packWord(p)) }),
	}
}

func loadUnorm(p *v.Program, bits int) v.Vec {
	reciprocal := 1 / float64(int(1)<<bits-1)
	rounded := float64(float32(reciprocal))
	return divide(p.LoadWide(src, bits, v.U32).ToFloat(), v.Float(rounded), v.Float(reciprocal-rounded))
}

// storeUnorm clamps only from above, in the order that lets a NaN through.
// Packing saturates it, and every negative number, to zero.
func storeUnorm(p *v.Program, bits int, next func() v.Vec) {
	p.Store(dst, narrow(bits, func() v.Vec {
		return p.Vec(v.F32, v.Float(1)).Min(next()).Mul(v.Float(int(1)<<bits - 1)).RoundToInt()
	}))
}

// unorm16ToUnorm8 divides by 257: with t = c + 128, that is (t − t/256) / 256.
func unorm16ToUnorm8(p *v.Program) {
	next := func() v.Vec {
		t := p.Load(src, v.U16).AddSat(v.Lit(128))
		return t.Sub(t.Shr(8)).Shr(8)
	}
	p.Store(dst, next().PackUnsigned(next()).Collect(2))
}

// unpackField multiplies a field to the top of its 16-bit lane, masks it, and
// rescales it to a byte with seven bits to round away.
func unpackField(x v.Vec, i int) v.Vec {
	top := x.Mul(v.Param("Align", i)).And(v.Param("Span", i))
	return top.MulHigh(v.Param("Factor", i)).As(v.I16).MulRound(v.Lit(1 << 8))
}

// unpackShort gives each field a vector, and can skip a last byte that has none.
func unpackShort(p *v.Program) {
	x := p.Load(src, v.U16).Deal(2)
	front, back := unpackField(x, 0).Or(unpackField(x, 1).Shl(8)), unpackField(x, 2)
	if p.Uses("Flip") {
		back = back.Or(unpackField(x, 3).Shl(8))
	}
	p.Store(dst, front.Or(v.Param("Low")).Zip(back.Or(v.Param("High")))...)
}

// unpackWord works on two fields of each pixel at a time, each in the two bytes
// that hold it.
func unpackWord(word v.Vec) v.Vec {
	pair := func(i int) v.Vec {
		return unpackField(word.As(v.U16).Shuffle(v.Table(i)), i)
	}
	return pair(0).Or(pair(1).Shl(8)).Or(v.Param("Fill"))
}

// packWord doubles each byte into a 16-bit lane and rescales it with six bits to
// round away.
func packWord(p *v.Program) v.Vec {
	return joinFields(p, func(x v.Vec, factor v.Arg) v.Vec { return x.MulHigh(factor).Add(v.Lit(32)).Shr(6) })
}

// packShort has fields narrower than a byte, which one rounded product gives.
func packShort(p *v.Program) v.Vec {
	return joinFields(p, func(x v.Vec, factor v.Arg) v.Vec { return x.As(v.I16).MulRound(factor) })
}

// joinFields rescales two pairs of bytes, and joins each with a multiply-add.
func joinFields(p *v.Program, rescale func(x v.Vec, factor v.Arg) v.Vec) v.Vec {
	bytes := p.Load(src, v.U16)
	pair := func(i int) v.Vec {
		return rescale(bytes.Shuffle(v.Table(i)), v.Param("Factor", i)).As(v.I16).MulAddPairs(v.Param("Align", i))
	}
	word := pair(0).Or(pair(1).ShlBy("PutShift"))
	if p.Uses("Fill") {
		word = word.Or(v.Param("Fill"))
	}
	return word
}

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
		kernel("halfToUnorm8", 8, func(p *v.Program) { storeUnorm(p, 8, func() v.Vec { return p.LoadHalves(src) }) }),
		kernel("unorm16ToUnorm8", 8, unorm16ToUnorm8),
		kernel("unpackShort", 32, func(p *v.Program) { p.Store(dst, unpackWord(p.LoadWide(src, 16, v.U32))) }),
		kernel("unpackWord", 32, func(p *v.Program) { p.Store(dst, unpackWord(p.Load(src, v.U32))) }),
		kernel("packShort", 16, func(p *v.Program) { p.Store(dst, narrow(16, func() v.Vec { return packWord(p) })) }),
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

// unpackWord works on two fields of each pixel at a time, in 16-bit lanes. It
// fetches the bytes around a field, multiplies it to the top of its lane, masks
// it, and rescales it to a byte with seven bits to round away.
func unpackWord(word v.Vec) v.Vec {
	pair := func(i int) v.Vec {
		top := word.As(v.U16).Shuffle(v.Table(i)).Mul(v.Param("Align", i)).And(v.Param("Span", i))
		return top.MulHigh(v.Param("Factor", i)).As(v.I16).MulRound(v.Lit(1 << 8))
	}
	return pair(0).Or(pair(1).Shl(8)).Or(v.Param("Fill"))
}

// packWord doubles each byte into a 16-bit lane, rescales it with six bits to
// round away, and joins neighbouring fields with a multiply-add.
func packWord(p *v.Program) v.Vec {
	bytes := p.Load(src, v.U16)
	pair := func(i int) v.Vec {
		code := bytes.Shuffle(v.Table(i)).MulHigh(v.Param("Factor", i)).Add(v.Lit(32)).Shr(6)
		return code.As(v.I16).MulAddPairs(v.Param("Align", i))
	}
	return pair(0).Or(pair(1).ShlBy("PutShift")).Or(v.Param("Fill"))
}

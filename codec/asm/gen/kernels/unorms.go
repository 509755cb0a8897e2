package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("unorm8ToFloat", func(p *v.Program) { p.Store(dst, loadUnorm(p, 8)) })
	definePlain("unorm16ToFloat", func(p *v.Program) { p.Store(dst, loadUnorm(p, 16)) })
	// A plain product errs too little to change a half.
	definePlain("unorm8ToHalf", func(p *v.Program) {
		p.StoreHalves(dst, p.LoadWide(src, 8, v.U32).ToFloat().Mul(v.Float(1.0/255)))
	})
	definePlain("floatToUnorm8", func(p *v.Program) { storeUnorm(p, 8, func() v.Vec { return p.Load(src, v.F32) }) })
	definePlain("floatToUnorm16", func(p *v.Program) { storeUnorm(p, 16, func() v.Vec { return p.Load(src, v.F32) }) })
	definePlain("halfToUnorm8", halfToUnorm8)
	definePlain("unorm16ToUnorm8", unorm16ToUnorm8)
	define("unpackShort", unpackShort)
	define("unpackWord", unpackWord)
	define("packShort", packShort)
	define("packWord", packWord)
	define("packGray8", func(p *v.Program, k *kernel.PackGrayParams) { packGray(p.LoadWide(src, 8, v.U16).Mul(v.Lit(257)), k) })
	define("packGray16", func(p *v.Program, k *kernel.PackGrayParams) { packGray(p.Load(src, v.U16), k) })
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
func unpackField(x v.Vec, k *kernel.Rescaler) v.Vec {
	top := x.Mul(v.Param(&k.Align)).And(v.Param(&k.Mask))
	return top.MulHigh(v.Param(&k.Factor)).As(v.I16).MulRound(v.Lit(1 << 8))
}

// unpackShort gives each field a vector, and can skip a last byte that has none.
func unpackShort(p *v.Program, k *kernel.UnpackShortParams) {
	x := p.Load(src, v.U16).Deal(2)
	front, back := unpackField(x, &k.Fields[0]).Or(unpackField(x, &k.Fields[1]).Shl(8)), unpackField(x, &k.Fields[2])
	if p.Uses(v.Param(&k.LastBits)) {
		back = back.Or(unpackField(x, &k.Fields[3]).Shl(8))
	}
	p.Store(dst, front.Or(v.Param(&k.Fill[0])).Zip(back.Or(v.Param(&k.Fill[1])))...)
}

// unpackWord works on two fields of each pixel at a time, each in the two bytes
// that hold it.
func unpackWord(p *v.Program, k *kernel.PairParams) {
	word := p.Load(src, v.U16)
	pair := func(i int) v.Vec { return unpackField(word.Shuffle(v.Param(&k.Bytes[i])), &k.Pairs[i]) }
	p.Store(dst, pair(0).Or(pair(1).Shl(8)).Or(v.Param(&k.Fill)))
}

// packWord doubles each byte into a 16-bit lane and rescales it with six bits to
// round away.
func packWord(p *v.Program, k *kernel.PairParams) {
	p.Store(dst, joinFields(p, k, func(x v.Vec, factor v.Arg) v.Vec { return x.MulHigh(factor).Add(v.Lit(32)).Shr(6) }))
}

// packShort has fields narrower than a byte, which one rounded product gives.
func packShort(p *v.Program, k *kernel.PairParams) {
	rescale := func(x v.Vec, factor v.Arg) v.Vec { return x.As(v.I16).MulRound(factor) }
	p.Store(dst, narrow(16, func() v.Vec { return joinFields(p, k, rescale) }))
}

// joinFields rescales two pairs of bytes, and joins each with a multiply-add.
func joinFields(p *v.Program, k *kernel.PairParams, rescale func(x v.Vec, factor v.Arg) v.Vec) v.Vec {
	bytes := p.Load(src, v.U16)
	pair := func(i int) v.Vec {
		return rescale(bytes.Shuffle(v.Param(&k.Bytes[i])), v.Param(&k.Pairs[i].Factor)).As(v.I16).MulAddPairs(v.Param(&k.Pairs[i].Align))
	}
	word := pair(0).Or(pair(1).ShlBy(&k.SecondShift))
	if p.Uses(v.Param(&k.Fill)) {
		word = word.Or(v.Param(&k.Fill))
	}
	return word
}

// packGray divides each product by 65535. The quotient is the product's upper half, and
// the remainder the sum of both halves.
func packGray(gray v.Vec, k *kernel.PackGrayParams) {
	word := gray.Like(v.Param(&k.Fill))
	for i := range k.Largest {
		upper, lower := gray.MulHigh(v.Param(&k.Largest[i])), gray.Mul(v.Param(&k.Largest[i]))
		word = word.Or(upper.Add(upper.AddSat(lower).Shr(15)).ShlBy(&k.Shift[i]))
	}
	gray.Program().Store(dst, word)
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("dequantizeNibblesToFloat", dequantizeNibblesToFloats)
	define("dequantizeNibblesToHalf", func(p *v.Program, k *kernel.NibbleLevelParams) { dequantizeNibblesToShorts(p, k, v.Vec.ToHalves) })
	define("dequantizeNibblesToBFloat", func(p *v.Program, k *kernel.NibbleLevelParams) {
		dequantizeNibblesToShorts(p, k, func(a, b v.Vec) v.Vec { return inOrder(roundToUpperHalves(a, b)) })
	})
	define("zipNibbles", zipNibbles)
}

func splitNibbles(x v.Vec, k *kernel.NibbleLevelParams) (first, second v.Vec) {
	nibbles := func(shift *uint64) v.Vec { return x.As(v.U16).ShrBy(shift).As(v.U8).And(v.Lit(15)) }
	return nibbles(&k.First), nibbles(&k.Second)
}

// dequantizeNibblesToShorts computes and rounds the sixteen results of a group, which
// are half as many as its codes, and then looks them up. A group's codes fill one
// segment, so each segment gets its own table of low bytes and of high bytes.
func dequantizeNibblesToShorts(p *v.Program, k *kernel.NibbleLevelParams, narrow func(a, b v.Vec) v.Vec) {
	at := 0
	floats := func() v.Vec {
		levels := p.Vec(v.F32, p.VectorParam(&k.Levels, at))
		at = (at + p.Target.Bytes()) % len(k.Levels)
		return dequantize(levels, kernel.FloatForGroup)
	}
	shorts := func() v.Vec { return narrow(floats(), floats()).As(v.U16) }
	if p.Target.Permutes {
		// One permutation reads the tables of two groups, by an index in each 16-bit lane.
		tables := shorts()
		for group := range 2 {
			x := p.LoadWide(src, 8, v.U32)
			index := x.Like(v.Lit(0x100010*group)).OrMasked(x.ShrBy(&k.First).Or(x.Shl(16).ShrBy(&k.Second)), v.Lit(0xf000f))
			p.Store(dst, index.As(v.U16).Permute(tables))
		}
		return
	}
	a, b := shorts(), shorts()
	low := a.And(v.Lit(0xff)).PackUnsigned(b.And(v.Lit(0xff))).Collect(2)
	high := a.Shr(8).PackUnsigned(b.Shr(8)).Collect(2)
	first, second := splitNibbles(p.Load(src, v.U8), k)
	storeQuads(p, [4]v.Vec{low.Shuffle(first), high.Shuffle(first), low.Shuffle(second), high.Shuffle(second)})
}

func storeQuads(p *v.Program, bytes [4]v.Vec) {
	for i, b := range bytes {
		bytes[i] = b.Deal(4)
	}
	p.Store(dst, zipQuads(bytes)...)
}

// zipQuads makes words of four vectors of bytes that were dealt four ways.
func zipQuads(bytes [4]v.Vec) []v.Vec {
	lower, upper := bytes[0].Zip(bytes[1]), bytes[2].Zip(bytes[3])
	return append(lower[0].Zip(upper[0]), lower[1].Zip(upper[1])...)
}

// dequantizeNibblesToFloats looks up the four bytes of each level, and computes after
// that. A load of terms counts as a vector of bytes, so it serves two of floats.
func dequantizeNibblesToFloats(p *v.Program, k *kernel.NibbleLevelParams) {
	first, second := splitNibbles(p.Load(src, v.U8).Deal(2), k)
	for _, codes := range first.Zip(second) {
		codes = codes.As(v.U8).Deal(4)
		var bytes [4]v.Vec
		for plane := range bytes {
			bytes[plane] = p.Vec(v.U8, v.Param(&k.Planes[plane])).Shuffle(codes)
		}
		for levels := zipQuads(bytes); len(levels) > 0; levels = levels[2:] {
			scale, zero, bias := p.LoadGroup(scales), p.LoadGroup(zeros), p.LoadGroup(biases)
			for _, level := range levels[:2] {
				p.Store(dst, level.As(v.F32).Sub(zero).Mul(scale).Add(bias))
			}
		}
	}
}

// zipNibbles joins the low halves of the two inputs' bytes, and their high halves.
// Zipped, those are the nibbles in their stored order.
func zipNibbles(p *v.Program, k *kernel.ZipParams) {
	a, b := p.Load(src, v.U16).Deal(2), p.Load(second, v.U16).Deal(2)
	swapped := a.Shr(4).Xor(b).And(v.Lit(0x0f0f))
	for _, zipped := range a.Xor(swapped.Shl(4)).As(v.U8).Zip(b.Xor(swapped)) {
		p.Store(dst, zipped.Shuffle(v.Param(&k.Order)))
	}
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("convolveBytes", convolveBytes)
	define("convolveBytesToFloats", func(p *v.Program, _ *kernel.ConvolveParams) {
		p.Store(dst, sumFloats(p, func() v.Vec { return p.LoadWide(v.TapRow, 8, v.U32).ToFloat() })...)
	})
	define("convolveWordsToFloats", func(p *v.Program, k *kernel.ConvolveParams) {
		p.Store(dst, sumFloats(p, func() v.Vec { return p.LoadWide(v.TapRow, 16, v.U32).And(v.Param(&k.Mask)).ToFloat() })...)
	})
	define("convolveFloats", func(p *v.Program, _ *kernel.ConvolveParams) {
		for _, sum := range sumFloats(p, func() v.Vec { return p.Load(v.TapRow, v.F32) }) {
			p.Store(dst, sum.IsNaN().Select(v.Lit(0x7fc00000), sum))
		}
	})
	define("halve", halve)
	definePlain("leastBytes", func(p *v.Program) { p.Store(dst, p.Load(src, v.U8).Min(p.Load(second, v.U8))) })
}

// convolveBytes zips two rows, so that one multiplication weighs and adds both. The
// packs undo the order that the zips made, and clip.
func convolveBytes(p *v.Program, k *kernel.ConvolveParams) {
	sums := p.SumOverTaps(v.I32, v.Param(&k.Half), func(weights v.Vec) (terms []v.Vec) {
		for _, pairs := range p.Load(v.TapRow, v.U8).Zip(p.Load(v.NextTapRow, v.U8)) {
			for _, words := range pairs.As(v.U8).Zip(v.Lit(0)) {
				terms = append(terms, words.As(v.I16).MulAddPairs(weights))
			}
		}
		return terms
	})
	for i := range sums {
		sums[i] = sums[i].ShrBy(&k.Shift)
	}
	p.Store(dst, sums[0].PackSigned(sums[1]).PackUnsigned(sums[2].PackSigned(sums[3])))
}

// sumFloats keeps four sums going, since each addition waits for the one before. It
// fuses no product with a sum, which the portable forms could not follow.
func sumFloats(p *v.Program, load func() v.Vec) []v.Vec {
	const minusZero = v.Lit(1 << 31)
	return p.SumOverTaps(v.F32, minusZero, func(weight v.Vec) []v.Vec {
		return []v.Vec{load().Mul(weight), load().Mul(weight), load().Mul(weight), load().Mul(weight)}
	})
}

// halve adds neighbours by multiplying them by 1, and divides by 4 with a
// multiplication that rounds.
func halve(p *v.Program, k *kernel.HalveParams) {
	pairs := func(row int) v.Vec {
		pixels := p.Load(row, v.U8)
		if p.Uses(v.Param(&k.Shuffles)) {
			pixels = pixels.Shuffle(v.Param(&k.Pairs))
		}
		return pixels.MulAddBytes(v.Lit(1))
	}
	means := func() v.Vec { return pairs(src).Add(pairs(second)).MulRound(v.Lit(1 << 13)) }
	p.Store(dst, means().PackUnsigned(means()).Collect(2))
}

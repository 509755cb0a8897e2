package kernels

import (
	"fmt"
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for _, size := range []int{kernel.NibbleGroupSize, kernel.LongNibbleGroupSize} {
		name, isLong := fmt.Sprint("dequantize", size, "NibblesTo"), size == kernel.LongNibbleGroupSize
		define(name+"Float", func(p *v.Program, k *kernel.NibbleLevelParams) { dequantizeNibblesToFloats(p, k, size) })
		define(name+"Half", func(p *v.Program, k *kernel.NibbleLevelParams) {
			dequantizeNibblesToShorts(p, k, isLong, v.Vec.ToHalves)
		})
		define(name+"BFloat", func(p *v.Program, k *kernel.NibbleLevelParams) {
			dequantizeNibblesToShorts(p, k, isLong, func(a, b v.Vec) v.Vec { return inOrder(roundToUpperHalves(a, b)) })
		})
	}
	define("zipNibbles", zipNibbles)
}

func splitNibbles(x v.Vec, k *kernel.NibbleLevelParams) (first, second v.Vec) {
	nibbles := func(shift *uint64) v.Vec { return x.As(v.U16).ShrBy(shift).As(v.U8).And(v.Lit(15)) }
	return nibbles(&k.First), nibbles(&k.Second)
}

// dequantizeNibblesToShorts computes and rounds the sixteen results of a group, which
// are fewer than its codes, and then looks them up. Without a permutation
// of shorts, there is a table of their low bytes and one of their high bytes.
func dequantizeNibblesToShorts(p *v.Program, k *kernel.NibbleLevelParams, isLong bool, narrow func(a, b v.Vec) v.Vec) {
	at := 0
	floats := func() v.Vec {
		levels := p.Vec(v.F32, p.VectorParam(&k.Levels, at))
		at = (at + p.Target.Bytes()) % len(k.Levels)
		return dequantize(levels, kernel.FloatForGroup)
	}
	shorts := func() v.Vec { return narrow(floats(), floats()).As(v.U16) }
	if p.Target.Permutes {
		// One permutation reads the tables of two short groups, by an index in each 16-bit lane.
		first := floats()
		second := first
		if !isLong {
			second = floats()
		}
		tables := narrow(first, second).As(v.U16)
		for group := range 2 {
			// Both lanes of a word get its byte on top, and a product shifts each by its own count.
			twice := p.LoadAt(src, 16*group).Shuffle(v.Lanes(v.U16, func(i int) int { return i/2<<8 | 0x80 })).As(v.U16)
			index := twice.Like(v.Lit(16*group)).OrMasked(twice.MulHigh(v.Param(&k.Factors)), v.Lit(15))
			p.Store(dst, index.Permute(tables))
		}
		p.LoadNothing(src, 32)
		return
	}
	groupBytes := kernel.NibbleGroupSize / 2
	if isLong {
		groupBytes *= 2
	}
	var low, high v.Vec
	for done := 0; done < groupBytes; { // bytes of codes
		first, second := splitNibbles(p.Load(src, v.U8).Deal(4), k)
		for _, index := range first.Zip(second) {
			if done%groupBytes == 0 {
				low, high = bytesOfSixteen(shorts)
			}
			p.Store(dst, low.Shuffle(index).Zip(high.Shuffle(index))...)
			done += p.Target.Bytes() / 2
		}
	}
}

// bytesOfSixteen takes sixteen shorts, and returns their low and their high bytes in every segment.
func bytesOfSixteen(next func() v.Vec) (low, high v.Vec) {
	x := next()
	if x.Program().Target.Segments > 1 {
		twice := func(first int) v.Vec {
			return x.Shuffle(v.Lanes(v.U8, func(i int) int { return first + i%8*2 })).As(v.U8).Collect(2)
		}
		return twice(0), twice(1)
	}
	y := next()
	return x.LowerHalves(y), x.Shr(8).LowerHalves(y.Shr(8))
}

// zipQuads makes words of four vectors of bytes that were dealt four ways.
func zipQuads(bytes [4]v.Vec) []v.Vec {
	lower, upper := bytes[0].Zip(bytes[1]), bytes[2].Zip(bytes[3])
	return append(lower[0].Zip(upper[0]), lower[1].Zip(upper[1])...)
}

// dequantizeNibblesToFloats looks up the four bytes of each level, and computes after
// that. A load of terms counts as a vector of the kernel's lanes, so it serves two or four of floats.
func dequantizeNibblesToFloats(p *v.Program, k *kernel.NibbleLevelParams, groupSize int) {
	first, second := splitNibbles(p.Load(src, v.U8).Deal(2), k)
	for _, codes := range first.Zip(second) {
		codes = codes.As(v.U8).Deal(4)
		var bytes [4]v.Vec
		for plane := range bytes {
			bytes[plane] = p.Vec(v.U8, v.Param(&k.Planes[plane])).Shuffle(codes)
		}
		for levels := range slices.Chunk(zipQuads(bytes), groupSize/kernel.GroupSize) {
			scale, zero, bias := p.LoadGroup(scales), p.LoadGroup(zeros), p.LoadGroup(biases)
			for _, level := range levels {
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

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The kernels that start from float8 take only scales that are finite and not
// zero. No new NaN can then arise, and they need not look for one.
func init() {
	definePlain("multiplyGroups", func(p *v.Program) {
		x := p.Load(src, v.F32)
		p.Store(dst, settleNaN(x.Mul(p.LoadGroup(second)), x))
	})
	definePlain("divideGroups", func(p *v.Program) {
		x := p.Load(src, v.F32)
		p.Store(dst, settleNaN(x.Div(p.LoadGroup(second)), x))
	})
	define("scaleFloat8ToFloat", func(p *v.Program, k *kernel.Float8Decoder) {
		scaleFloat8(p, k, func(next func() v.Vec) { p.Store(dst, next(), next()) })
	})
	define("scaleFloat8ToHalf", func(p *v.Program, k *kernel.Float8Decoder) {
		scaleFloat8(p, k, func(next func() v.Vec) {
			p.StoreHalves(dst, next())
			p.StoreHalves(dst, next())
		})
	})
	define("scaleFloat8ToBFloat", func(p *v.Program, k *kernel.Float8Decoder) {
		scaleFloat8(p, k, func(next func() v.Vec) {
			p.Store(dst, inOrder(roundToUpperHalves(next(), next())))
		})
	})
	define("lookUpRuns", lookUpRuns)
	definePlain("lookUpBytes", lookUpBytes)
}

// settleNaN replaces a NaN result, whose bits differ between processors, by
// the first argument's with the exponent and the quiet bit set.
func settleNaN(result, first v.Vec) v.Vec {
	quietNaN := v.Lit(0x7fc00000)
	if result.Lane() == v.F64 {
		quietNaN = 0x7ff8 << 48
	}
	return result.IsNaN().Select(first.Or(quietNaN), result)
}

// scaleFloat8 goes through bfloat16, which holds every float8 and widens with
// a zip. storeTwo takes two vectors of products.
func scaleFloat8(p *v.Program, k *kernel.Float8Decoder, storeTwo func(next func() v.Vec)) {
	for _, short := range decodeFloat8(p, k, 4) {
		wide := fromBFloat(short)
		storeTwo(func() v.Vec {
			x := wide[0]
			wide = wide[1:]
			return x.Mul(p.LoadGroup(second))
		})
	}
}

// lookUpRuns reads the two bytes of each result from the tables of its run.
func lookUpRuns(p *v.Program, k *kernel.RunParams) {
	const lowBytes, highBytes, run = second, third, kernel.RunSize
	p.InCache(lowBytes, highBytes)
	lookUp := func(x v.Vec) []v.Vec {
		return lookUpInSixteens(x, lowBytes, 0).Zip(lookUpInSixteens(x, highBytes, 0).XorMasked(x, v.Lit(0x80)))
	}
	switch {
	case p.Target.Permutes:
		low, high := [2]v.Vec{p.Load(lowBytes, v.U8), p.Load(lowBytes, v.U8)}, [2]v.Vec{p.Load(highBytes, v.U8), p.Load(highBytes, v.U8)}
		lookUp = func(x v.Vec) []v.Vec {
			return x.Pick(low[0], low[1]).Zip(x.Pick(high[0], high[1]).XorMasked(x, v.Lit(0x80)))
		}
	case p.Target.Speculates:
		low, high := p.LoadAt(lowBytes, 0), p.LoadAt(highBytes, 0)
		lookUp = func(x v.Vec) []v.Vec { return extendSixteen(k, x, low, high) }
	}
	for range run / p.Target.Bytes() {
		p.Store(dst, lookUp(p.Load(src, v.U8).Deal(2))...)
	}
	if !p.Target.Permutes {
		p.LoadNothing(lowBytes, run)
		p.LoadNothing(highBytes, run)
	}
}

// lookUpBytes reads the two bytes of each result from their own tables.
func lookUpBytes(p *v.Program) {
	const table = second
	bytes := lookUpPlanes(p.Load(src, v.U8).Deal(2), table, 2)
	p.Store(dst, bytes[0].Zip(bytes[1])...)
}

// lookUpPlanes reads each byte of x in some planes of 256 bytes. It reads both halves of
// a plane, and lets the top bit choose.
func lookUpPlanes(x v.Vec, table, count int) (found []v.Vec) {
	p := x.Program()
	inHalf := func(start int) v.Vec {
		if p.Target.Permutes {
			return x.Pick(p.LoadVectorAt(table, start, v.U8), p.LoadVectorAt(table, start+64, v.U8))
		}
		return lookUpInSixteens(x, table, start)
	}
	isUpper := x.As(v.I8).Like(v.Lit(0)).Greater(x)
	for plane := range count {
		found = append(found, isUpper.Select(inHalf(256*plane+128), inHalf(256*plane)).As(v.U8))
	}
	return found
}

// lookUpInSixteens reads 128 bytes of a table, from start on, with eight shuffles, of which all
// but one give zero.
func lookUpInSixteens(x v.Vec, table, start int) (found v.Vec) {
	magnitude := x.And(v.Lit(0x7f))
	for first := 0; first < 128; first += 16 {
		index := magnitude.Xor(v.Lit(first))
		part := x.Program().LoadAt(table, start+first).Shuffle(index.Or(index.As(v.I8).Greater(v.Lit(15)).Ones()))
		if first > 0 {
			part = part.Or(found)
		}
		found = part
	}
	return found
}

// extendSixteen needs only the subnormals and the lowest binade of a table that
// is regular up to LastRegular: each further binade adds one to bfloat16's exponent.
func extendSixteen(k *kernel.RunParams, x, low, high v.Vec) []v.Vec {
	magnitude := x.And(v.Lit(0x7f))
	magnitude.As(v.I8).Greater(v.Param(&k.LastRegular)).IsRare()
	index := magnitude.Min(x.And(v.Lit(7)).Or(v.Lit(8)))
	out := low.Shuffle(index).Zip(high.Shuffle(index))
	for i, rest := range x.Like(v.Lit(0)).Zip(x.Sub(index)) {
		out[i] = out[i].Add(rest.As(v.I16).Shr(4).And(v.Lit(0x87ff)))
	}
	return out
}

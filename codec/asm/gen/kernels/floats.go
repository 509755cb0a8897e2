package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("halfToFloat", func(p *v.Program) { p.Store(dst, p.LoadHalves(src)) })
	definePlain("floatToHalf", func(p *v.Program) { p.StoreHalves(dst, p.Load(src, v.F32)) })
	definePlain("floatToBFloat", func(p *v.Program) {
		p.Store(dst, toBFloats(p.Load(src, v.F32), p.Load(src, v.F32)))
	})
	definePlain("halfToBFloat", func(p *v.Program) {
		round := toBFloats
		if p.Target.BFloats { // no half is a subnormal float
			round = v.Vec.ToBFloats
		}
		p.Store(dst, round(p.LoadHalves(src), p.LoadHalves(src)))
	})
	definePlain("bfloatToHalf", func(p *v.Program) {
		for _, x := range fromBFloat(p.Load(src, v.U16).Deal(2)) {
			p.StoreHalves(dst, x)
		}
	})
	definePlain("floatToDouble", func(p *v.Program) { p.Store(dst, p.LoadFloats(src)) })
	define("doubleToFloat", func(p *v.Program, k *kernel.NarrowParams) {
		p.StoreFloats(dst, roundToOdd(p.Load(src, v.U64), v.Param(&k.OddMask)).As(v.F64))
	})
	definePlain("exponentToFloat", exponentToFloat)
	for bits := 16; bits <= 64; bits *= 2 {
		define(fmt.Sprint("limit", bits), func(p *v.Program, k *kernel.LimitParams) { limit(p, k, bits) })
	}
}

func fromBFloat(x v.Vec) []v.Vec {
	wide := x.Like(v.Lit(0)).Zip(x)
	return []v.Vec{wide[0].As(v.F32), wide[1].As(v.F32)}
}

// toBFloats rounds with integers, because the bfloat16 instructions flush
// subnormals. A NaN is made quiet and loses its lower half, so that it is not rounded.
func toBFloats(a, b v.Vec) v.Vec {
	if a.Program().Target.Speculates {
		a.EitherIsNaN(b).IsRare()
		return inOrder(roundToUpperHalves(a, b))
	}
	settled := func(x v.Vec) v.Vec { return x.IsNaN().Select(x.Or(v.Lit(0x00400000)).And(v.Lit(0xffff0000)), x) }
	return inOrder(roundToUpperHalves(settled(a), settled(b)).IsBFloats(a, b))
}

// roundToUpperHalves works in 16-bit lanes: it rounds up if the lower half, less
// one when the upper is even, has its top bit set.
func roundToUpperHalves(a, b v.Vec) v.Vec {
	upper, lower := splitHalves(a, b)
	return upper.Add(lower.SubSat(upper.Like(v.Lit(1)).AndNot(upper)).Shr(15)).IsRoundedHalves(a, b)
}

// splitHalves returns the halves of the 32-bit lanes of a and b, for inOrder.
func splitHalves(a, b v.Vec) (upper, lower v.Vec) {
	if a.Program().Target.Permutes {
		return a.Unzip(b)
	}
	lowerFirst := v.Bytes{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}
	x, y := a.As(v.U64).Shuffle(lowerFirst), b.As(v.U64).Shuffle(lowerFirst)
	return x.ZipHigh(y).As(v.U16), x.ZipLow(y).As(v.U16)
}

func inOrder(halves v.Vec) v.Vec {
	if halves.Program().Target.Permutes {
		return halves
	}
	return halves.Collect(2)
}

// roundToOdd clears the low bits in mask, and sets the bit above them if any
// was set. A later rounding to fewer bits then gives what one rounding would.
func roundToOdd(x v.Vec, mask v.Arg) v.Vec {
	return x.Or(x.And(mask).Add(mask)).AndNot(mask)
}

// limit steps from Inf down to the largest finite number.
func limit(p *v.Program, k *kernel.LimitParams, bits int) {
	x := p.Load(src, unsigned(bits))
	p.Store(dst, x.Add(x.Add(x).Equal(v.Param(&k.TwiceInf)).Ones()))
}

// exponentToFloat shifts a byte into the exponent. The top mantissa bit makes
// 2^−127 of the first code and NaN of the last.
func exponentToFloat(p *v.Program) {
	code := p.LoadWide(src, 8, v.U32)
	special := code.Like(v.Lit(2)).As(v.I32).Greater(code.Add(v.Lit(1)).And(v.Lit(0xff)))
	p.Store(dst, code.Shl(23).Or(special.Keep(v.Lit(0x00400000))))
}

package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
)

func floats() []v.Kernel {
	all := []v.Kernel{
		kernel("halfToFloat", 32, func(p *v.Program) { p.Store(dst, p.LoadHalves(src)) }),
		kernel("floatToHalf", 16, func(p *v.Program) { p.StoreHalves(dst, p.Load(src, v.F32)) }),
		kernel("floatToBFloat", 16, func(p *v.Program) {
			p.Store(dst, toBFloats(func() v.Vec { return p.Load(src, v.F32) }))
		}),
		kernel("halfToBFloat", 16, halfToBFloat),
		kernel("bfloatToHalf", 16, func(p *v.Program) {
			for _, x := range fromBFloat(p.Load(src, v.U16).Deal(2)) {
				p.StoreHalves(dst, x)
			}
		}),
		kernel("floatToDouble", 64, func(p *v.Program) { p.Store(dst, p.LoadFloats(src)) }),
		kernel("doubleToFloat", 32, func(p *v.Program) {
			p.StoreFloats(dst, roundToOdd(p.Load(src, v.U64), v.Param("Mask")).As(v.F64))
		}),
		kernel("exponentToFloat", 32, exponentToFloat),
	}
	for bits := 16; bits <= 64; bits *= 2 {
		all = append(all, kernel(fmt.Sprintf("limit%d", bits), bits, func(p *v.Program) { limit(p, bits) }))
	}
	return all
}

func fromBFloat(x v.Vec) []v.Vec {
	wide := x.Like(v.Lit(0)).Zip(x)
	return []v.Vec{wide[0].As(v.F32), wide[1].As(v.F32)}
}

// toBFloats rounds with integers, because the bfloat16 instructions flush
// subnormals. A NaN is made quiet, and given a low bit so that it is no tie.
func toBFloats(next func() v.Vec) v.Vec {
	return upperHalves(next, v.Vec.IsBFloats, func(x v.Vec) v.Vec {
		bits := x.As(v.U32)
		return x.IsNaN().Select(bits.Or(v.Lit(0x00400001)), bits.Add(v.Lit(0x8000))).As(v.U32)
	})
}

// halfToBFloat widens, which normalizes subnormals and makes NaNs quiet, and then
// rounds in 16-bit lanes: up if the lower half, less one when the upper is even,
// has its top bit set.
func halfToBFloat(p *v.Program) {
	a, b := p.LoadHalves(src), p.LoadHalves(src)
	var upper, lower v.Vec
	if p.Target.Permutes {
		upper, lower = a.Unzip(b, true), a.Unzip(b, false)
	} else {
		lowerFirst := v.Bytes{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}
		x, y := a.As(v.U64).Shuffle(lowerFirst), b.As(v.U64).Shuffle(lowerFirst)
		upper, lower = x.ZipHigh(y).As(v.U16), x.ZipLow(y).As(v.U16)
	}
	isNumber := upper.As(v.I16).Like(v.Lit(0x7f81)).Greater(upper.And(v.Lit(0x7fff)))
	rounded := upper.Add(isNumber.Keep(lower.SubSat(upper.Like(v.Lit(1)).AndNot(upper)).Shr(15)))
	if !p.Target.Permutes {
		rounded = rounded.IsBFloats(a, b).Collect(2)
	}
	p.Store(dst, rounded)
}

// upperHalves rounds two vectors to one of 16-bit lanes, in order. raise adds a
// half, and idiom says what all that amounts to.
func upperHalves(next func() v.Vec, idiom func(packed, a, b v.Vec) v.Vec, raise func(v.Vec) v.Vec) v.Vec {
	a, b := next(), next()
	if a.Program().Target.Permutes {
		a, b = raise(a), raise(b)
		return a.Unzip(b, true).AndNot(a.As(v.U16).Like(v.Lit(1)).SubSat(a.Unzip(b, false)))
	}
	return idiom(tiesToEven(raise(a)).PackUnsigned(tiesToEven(raise(b))), a, b).Collect(2)
}

// tiesToEven takes the upper half of a number to which a half was added. It was
// a tie if the lower half is now zero, and only then does 1 − lower leave a bit.
func tiesToEven(raised v.Vec) v.Vec {
	tie := raised.Like(v.Lit(1)).As(v.U16).SubSat(raised)
	return raised.Shr(16).AndNot(tie)
}

// roundToOdd clears the low bits in mask, and sets the bit above them if any
// was set. A later rounding to fewer bits then gives what one rounding would.
func roundToOdd(x v.Vec, mask v.Arg) v.Vec {
	return x.Or(x.And(mask).Add(mask)).AndNot(mask)
}

// limit steps from Inf down to the largest finite number.
func limit(p *v.Program, bits int) {
	x := p.Load(src, unsigned(bits))
	p.Store(dst, x.Add(x.Add(x).Equal(v.Param("Limit")).Ones()))
}

// exponentToFloat shifts a byte into the exponent. The top mantissa bit makes
// 2^−127 of the first code and NaN of the last.
func exponentToFloat(p *v.Program) {
	code := p.LoadWide(src, 8, v.U32)
	special := code.Like(v.Lit(2)).As(v.I32).Greater(code.Add(v.Lit(1)).And(v.Lit(0xff)))
	p.Store(dst, code.Shl(23).Or(special.Keep(v.Lit(0x00400000))))
}

package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
)

func integers() []v.Kernel {
	all := []v.Kernel{
		kernel("intToFloat", 32, intToFloat),
		kernel("byteToFloat", 32, func(p *v.Program) { p.Store(dst, extendSign(p.LoadWide(src, 8, v.U32)).ToFloat()) }),
		kernel("shortToFloat", 32, func(p *v.Program) { p.Store(dst, extendSign(p.LoadWide(src, 16, v.U32)).ToFloat()) }),
		kernel("truncateToInt", 32, func(p *v.Program) { floatToInt(p, v.Vec.TruncateToInt) }),
		kernel("roundToInt", 32, func(p *v.Program) { floatToInt(p, v.Vec.RoundToInt) }),
		kernel("clampLong", 64, func(p *v.Program) { p.Store(dst, clampInteger(p.Load(src, v.I64))) }),
		kernel("longToDouble", 64, longToDouble),
		kernel("truncateToLong", 64, func(p *v.Program) { doubleToLong(p, v.Vec.Truncate) }),
		kernel("roundToLong", 64, func(p *v.Program) { doubleToLong(p, v.Vec.Round) }),
	}
	for bits := 8; bits <= 64; bits *= 2 {
		all = append(all, kernel(fmt.Sprintf("nonZero%d", bits), bits, func(p *v.Program) {
			p.Store(dst, p.Load(src, unsigned(bits)).And(v.Param("Mask")).Equal(v.Lit(0)).Drop(v.Lit(1)))
		}))
	}
	return all
}

// clampInteger flips bits so that signed and unsigned numbers of any width
// compare as signed lanes. Subtracting them again also extends the sign.
func clampInteger(x v.Vec) v.Vec {
	return x.Xor(v.Param("Flip")).Max(v.Param("Low")).Min(v.Param("High")).Sub(v.Param("Flip"))
}

func extendSign(x v.Vec) v.Vec { return x.Xor(v.Param("Flip")).Sub(v.Param("Flip")) }

// intToFloat converts the two halves exactly, so that only their sum rounds.
func intToFloat(p *v.Program) {
	x := p.Load(src, v.U32)
	p.Store(dst, extendSign(x.Shr(16)).ToFloat().MulAdd(v.Float(1<<16), x.And(v.Lit(0xffff)).ToFloat()))
}

// floatToInt reaches unsigned numbers past 2^31 through the negative ones with
// the same bits. The largest integer may be no float, so it is selected.
func floatToInt(p *v.Program, convert func(v.Vec) v.Vec) {
	x := p.Load(src, v.F32)
	x = x.IsNaN().Drop(x).Max(v.Param("Low"))
	wrapped := x.Sub(x.AtLeast(v.Float(1 << 31)).Keep(v.Float(1 << 32)))
	p.Store(dst, x.AtLeast(v.Param("Limit")).Select(v.Param("High"), convert(wrapped)))
}

// longToDouble puts each half under the exponent that gives its last bit the
// right worth, so that one subtraction and one addition make the number.
func longToDouble(p *v.Program) {
	x := extendSign(p.Load(src, v.U64))
	exact := x.Add(v.Param("Limit")).Shr(53).Equal(v.Lit(0))
	x = exact.Select(x, roundToOdd(x, v.Param("Mask")))
	high := x.Shr(32).Xor(v.Param("High")).As(v.F64).Sub(v.Param("Offset"))
	p.Store(dst, high.Add(x.And(v.Lit(0xffffffff)).Or(v.Float(1<<52))))
}

// doubleToLong splits a whole number at 2^32. Adding 1.5·2^52 to each part
// leaves it, as an integer, in the low bits.
func doubleToLong(p *v.Program, toWhole func(v.Vec) v.Vec) {
	const magic = v.Float(3 << 51)
	x := p.Load(src, v.F64)
	x = x.IsNaN().Drop(x).Max(v.Param("Low"))
	whole := toWhole(x)
	high := whole.Mul(v.Float(1.0 / (1 << 32))).Truncate()
	low := whole.Sub(high.Mul(v.Float(1 << 32)))
	sum := high.Add(magic).As(v.U64).Shl(32).Add(low.Add(magic)).Sub(magic)
	p.Store(dst, whole.AtLeast(v.Param("Limit")).Select(v.Param("High"), sum))
}

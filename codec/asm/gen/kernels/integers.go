package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("intToFloat", intToFloat)
	define("byteToFloat", func(p *v.Program, k *kernel.SignParams) { smallIntToFloat(p, k, 8) })
	define("shortToFloat", func(p *v.Program, k *kernel.SignParams) { smallIntToFloat(p, k, 16) })
	define("truncateToInt", func(p *v.Program, k *kernel.RangeParams) { floatToInt(p, k, v.Vec.TruncateToInt) })
	define("roundToInt", func(p *v.Program, k *kernel.RangeParams) { floatToInt(p, k, v.Vec.RoundToInt) })
	define("truncateToLong", func(p *v.Program, k *kernel.RangeParams) { doubleToLong(p, k, v.Vec.Truncate) })
	define("roundToLong", func(p *v.Program, k *kernel.RangeParams) { doubleToLong(p, k, v.Vec.Round) })
	define("clampLong", func(p *v.Program, k *kernel.ClampParams) { p.Store(dst, clampInteger(p.Load(src, v.I64), k)) })
	define("longToDouble", longToDouble)
	for bits := 8; bits <= 64; bits *= 2 {
		define(fmt.Sprint("nonZero", bits), func(p *v.Program, k *kernel.NonZeroParams) {
			p.Store(dst, p.Load(src, unsigned(bits)).And(v.Param(&k.Mask)).Equal(v.Lit(0)).Drop(v.Lit(1)))
		})
	}
}

// clampInteger flips bits so that signed and unsigned numbers of any width
// compare as signed lanes. Subtracting them again also extends the sign.
func clampInteger(x v.Vec, k *kernel.ClampParams) v.Vec {
	return x.Xor(v.Param(&k.Flip)).Max(v.Param(&k.Low)).Min(v.Param(&k.High)).Sub(v.Param(&k.Flip))
}

func extendSign(x v.Vec, sign v.Arg) v.Vec { return x.Xor(sign).Sub(sign) }

func smallIntToFloat(p *v.Program, k *kernel.SignParams, bits int) {
	p.Store(dst, extendSign(p.LoadWide(src, bits, v.U32), v.Param(&k.Sign)).ToFloat())
}

// intToFloat converts the two halves exactly, so that only their sum rounds.
func intToFloat(p *v.Program, k *kernel.SignParams) {
	x := p.Load(src, v.U32)
	p.Store(dst, extendSign(x.Shr(16), v.Param(&k.Sign)).ToFloat().MulAdd(v.Float(1<<16), x.And(v.Lit(0xffff)).ToFloat()))
}

// floatToInt reaches unsigned numbers past 2^31 through the negative ones with
// the same bits. The largest integer may be no float, so it is selected.
func floatToInt(p *v.Program, k *kernel.RangeParams, convert func(v.Vec) v.Vec) {
	x := p.Load(src, v.F32)
	x = x.IsNaN().Drop(x).Max(v.Param(&k.Low))
	wrapped := x.Sub(x.AtLeast(v.Float(1 << 31)).Keep(v.Float(1 << 32)))
	p.Store(dst, x.AtLeast(v.Param(&k.Limit)).Select(v.Param(&k.Largest), convert(wrapped)))
}

// longToDouble puts each half under the exponent that gives its last bit the
// right worth, so that one subtraction and one addition make the number.
func longToDouble(p *v.Program, k *kernel.LongParams) {
	x := extendSign(p.Load(src, v.U64), v.Param(&k.Sign))
	exact := x.Add(v.Param(&k.ExactOffset)).Shr(53).Equal(v.Lit(0))
	x = exact.Select(x, roundToOdd(x, v.Param(&k.OddMask)))
	high := x.Shr(32).Xor(v.Param(&k.UpperBits)).As(v.F64).Sub(v.Param(&k.Excess))
	p.Store(dst, high.Add(x.And(v.Lit(0xffffffff)).Or(v.Float(1<<52))))
}

// doubleToLong splits a whole number at 2^32. Adding 1.5·2^52 to each part
// leaves it, as an integer, in the low bits.
func doubleToLong(p *v.Program, k *kernel.RangeParams, toWhole func(v.Vec) v.Vec) {
	const magic = v.Float(3 << 51)
	x := p.Load(src, v.F64)
	x = x.IsNaN().Drop(x).Max(v.Param(&k.Low))
	whole := toWhole(x)
	high := whole.Mul(v.Float(1.0 / (1 << 32))).Truncate()
	low := whole.Sub(high.Mul(v.Float(1 << 32)))
	sum := high.Add(magic).As(v.U64).Shl(32).Add(low.Add(magic)).Sub(magic)
	p.Store(dst, whole.AtLeast(v.Param(&k.Limit)).Select(v.Param(&k.Largest), sum))
}

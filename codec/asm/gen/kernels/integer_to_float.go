package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for name, bits := range map[string]int{"byte": 8, "short": 16} {
		for _, float := range []string{"Half", "BFloat", "Float"} {
			define(name+"To"+float, func(p *v.Program, k *kernel.BiasParams) {
				storeWholeFloats(p, float, func() v.Vec { return loadBiased(p, k, bits, v.F32) })
			})
		}
	}
	for name, bits := range map[string]int{"byte": 8, "short": 16, "int": 32} {
		define(name+"ToDouble", func(p *v.Program, k *kernel.BiasParams) {
			for range 64 / bits {
				p.Store(dst, loadBiased(p, k, bits, v.F64))
			}
		})
	}
	for _, float := range []string{"Half", "BFloat", "Float"} {
		define("intTo"+float, func(p *v.Program, k *kernel.IntParams) {
			storeWholeFloats(p, float, func() v.Vec { return loadInts(p, k, float == "BFloat") })
		})
	}
	define("longToDouble", func(p *v.Program, k *kernel.LongParams) { p.Store(dst, toDouble(p.Load(src, v.U64), k)) })
	define("longToFloat", longToFloat)
}

// storeWholeFloats writes floats that hold whole numbers as the named kind of float.
func storeWholeFloats(p *v.Program, float string, next func() v.Vec) {
	switch float {
	case "Half":
		p.StoreHalves(dst, next())
	case "BFloat":
		p.Store(dst, ordinaryToBFloats(next(), next()))
	default:
		p.Store(dst, next())
	}
}

// loadBiased puts each integer into the mantissa of the bias, and subtracts the bias.
func loadBiased(p *v.Program, k *kernel.BiasParams, bits int, float v.Lane) v.Vec {
	return p.LoadWide(src, bits, unsigned(float.Bits)).Xor(v.Param(&k.Bias)).As(float).Sub(v.Param(&k.Bias))
}

// loadInts rounds ints to floats, and with forNarrower to odd. Processors convert only
// signed ones. The two halves of any other convert exactly, so that only their sum rounds.
func loadInts(p *v.Program, k *kernel.IntParams, forNarrower bool) v.Vec {
	x := p.Load(src, v.U32)
	if forNarrower {
		x = fitMantissa(x, v.Param(&k.ExactOffset), 24)
	}
	if !p.Uses(v.Param(&k.Unsigned)) {
		return x.ToFloat()
	}
	return extendSign(x.Shr(16), v.Param(&k.Sign)).ToFloat().MulAdd(v.Float(1<<16), x.And(v.Lit(0xffff)).ToFloat())
}

// fitMantissa rounds to odd the integers that may have more than the given digits.
func fitMantissa(x v.Vec, exactOffset v.Arg, digits int) v.Vec {
	exact := x.Add(exactOffset).Shr(digits).Equal(v.Lit(0))
	return exact.Select(x, roundToOdd(x, v.Lit(1<<(x.Lane().Bits-digits)-1)))
}

// toDouble puts each half of a long under the exponent that gives its last bit the
// right worth, so that one subtraction and one addition make the number.
func toDouble(x v.Vec, k *kernel.LongParams) v.Vec {
	if p := x.Program(); p.Target.ConvertsLongs && !p.Uses(v.Param(&k.Unsigned)) {
		return x.ToDouble()
	}
	high := x.Shr(32).Xor(v.Param(&k.UpperBits)).As(v.F64).Sub(v.Param(&k.Excess))
	return high.Add(x.And(v.Lit(0xffffffff)).Or(v.Float(1 << 52)))
}

// longToFloat goes through doubles that must not round. It speculates that they
// do not, with one test for four vectors.
func longToFloat(p *v.Program, k *kernel.LongParams) {
	var joined v.Vec
	for i := range 4 {
		x := p.Load(src, v.U64)
		switch {
		case !p.Target.Speculates:
			x = fitMantissa(x, v.Param(&k.ExactOffset), 53)
		case i == 0:
			joined = x.Add(v.Param(&k.ExactOffset))
		default:
			joined = joined.Or(x.Add(v.Param(&k.ExactOffset)))
		}
		p.StoreFloats(dst, roundToOdd(toDouble(x, k).As(v.U64), v.Param(&k.Narrow.OddMask)).As(v.F64))
	}
	if p.Target.Speculates {
		joined.Shr(53).As(v.I64).Greater(v.Lit(0)).IsRare()
	}
}

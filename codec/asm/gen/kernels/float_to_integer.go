package kernels

import (
	"math"
	"strings"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for float, load := range floatLoads {
		define(strings.ToLower(float)+"ToShort", func(p *v.Program, k *kernel.BoundsParams) { floatToSmallInt(p, k, 16, load) })
	}
	define("floatToByte", func(p *v.Program, k *kernel.BoundsParams) { floatToSmallInt(p, k, 8, floatLoads["Float"]) })
	define("halfToByte", func(p *v.Program, k *kernel.BoundsParams) { shortFloatToByte(p, k, kernel.Half) })
	define("bfloatToByte", func(p *v.Program, k *kernel.BoundsParams) { shortFloatToByte(p, k, kernel.BFloat) })
	for name, bits := range map[string]int{"Byte": 8, "Short": 16, "Int": 32} {
		define("doubleTo"+name, func(p *v.Program, k *kernel.BoundsParams) {
			p.Store(dst, cutTo(bits, 64, func() v.Vec { return truncateToLowerHalf(withinBounds(p.Load(src, v.F64), k)) }))
		})
	}
	for verb, r := range map[string]rounding{
		"truncate": {v.Vec.Truncate, v.Vec.TruncateToInt, v.Vec.TruncateToLong},
		"round":    {v.Vec.Round, v.Vec.RoundToInt, v.Vec.RoundToLong},
	} {
		for float, load := range floatLoads {
			define(verb+float+"ToInt", func(p *v.Program, k *kernel.RangeParams) { p.Store(dst, saturate(load(p), k, r.toInt)) })
		}
		define(verb+"FloatToLong", func(p *v.Program, k *kernel.RangeParams) { p.Store(dst, toLong(p.LoadFloats(src), k, r)) })
		define(verb+"DoubleToLong", func(p *v.Program, k *kernel.RangeParams) { p.Store(dst, toLong(p.Load(src, v.F64), k, r)) })
	}
}

// floatLoads read each kind of float that binary32 holds.
var floatLoads = map[string]func(*v.Program) v.Vec{
	"Half":   func(p *v.Program) v.Vec { return p.LoadHalves(src) },
	"BFloat": func(p *v.Program) v.Vec { return p.LoadWide(src, 16, v.U32).Shl(16).As(v.F32) },
	"Float":  func(p *v.Program) v.Vec { return p.Load(src, v.F32) },
}

// rounding is the operations that round in one direction.
type rounding struct{ toWhole, toInt, toLong func(v.Vec) v.Vec }

// Adding wholeDouble to a whole number below 2^51 adds it to the bits as an integer.
const wholeDouble = v.Float(3 << 51)

func floatToSmallInt(p *v.Program, k *kernel.BoundsParams, bits int, load func(*v.Program) v.Vec) {
	p.Store(dst, cutTo(bits, 32, func() v.Vec { return withinBounds(load(p), k).TruncateToInt() }))
}

// withinBounds lets a NaN through. It converts to an integer whose lower half is
// zero on every processor, and the upper half is cut off.
func withinBounds(x v.Vec, k *kernel.BoundsParams) v.Vec {
	return roundIfAsked(x.Clamp(v.Param(&k.Low), v.Param(&k.High)), k)
}

func roundIfAsked(x v.Vec, k *kernel.BoundsParams) v.Vec {
	if x.Program().Uses(v.Param(&k.Rounder)) {
		x = x.Add(v.Param(&k.Rounder)).Sub(v.Param(&k.Rounder))
	}
	return x
}

// shortFloatToByte does the work of withinBounds on the codes, before it widens them. A signed
// minimum bounds the positive ones, and an unsigned one the negative. Meanwhile the
// NaNs are lifted past the largest magnitude, so that they wrap to the smallest.
func shortFloatToByte(p *v.Program, k *kernel.BoundsParams, from kernel.FloatLayout) {
	lift := v.Lit(from.NaNs())
	p.Store(dst, cutTo(8, 16, func() v.Vec {
		codes := p.Load(src, v.I16).Add(lift).Min(v.Param(&k.LiftedHigh)).As(v.U16).Min(v.Param(&k.LiftedLow)).Sub(lift)
		widen := v.Vec.FromHalves
		if from == kernel.BFloat {
			codes, widen = codes.Deal(2), fromBFloat
		}
		floats := widen(codes)
		return roundIfAsked(floats[0], k).TruncateToInt().LowerHalves(roundIfAsked(floats[1], k).TruncateToInt())
	}))
}

// truncateToLowerHalf leaves anything in the upper half of each lane.
func truncateToLowerHalf(x v.Vec) v.Vec {
	if x.Program().Target.ConvertsLongs {
		return x.TruncateToLong()
	}
	return x.IsNaN().Drop(x).Truncate().Add(wholeDouble)
}

// saturate reaches the upper half of the unsigned numbers through the negative ones
// with the same bits. The largest integer may be no float, so it is selected.
func saturate(x v.Vec, k *kernel.RangeParams, convert func(v.Vec) v.Vec) v.Vec {
	x = x.IsNaN().Drop(x)
	wrapped := x
	if x.Program().Uses(v.Param(&k.OtherRange)) {
		half := v.Float(math.Ldexp(1, x.Lane().Bits-1))
		wrapped = x.Max(v.Param(&k.Low)).Sub(x.AtLeast(half).Keep(2 * half))
	}
	return x.AtLeast(v.Param(&k.Limit)).Select(v.Param(&k.Largest), convert(wrapped))
}

// toLong, without an instruction for it, speculates that the numbers are small enough
// for one addition of wholeDouble. Else it splits them at 2^32, and adds to each part.
func toLong(x v.Vec, k *kernel.RangeParams, r rounding) v.Vec {
	switch target := x.Program().Target; {
	case target.ConvertsLongs:
		return saturate(x, k, r.toLong)
	case target.Speculates:
		x = x.Max(v.Param(&k.Low)) // takes NaN to zero, or far below
		x.AndNot(v.Lit(1 << 63)).AtLeast(v.Float(1 << 50)).IsRare()
		return r.toWhole(x).Add(wholeDouble).As(v.U64).Sub(x.Like(wholeDouble))
	}
	whole := r.toWhole(x.IsNaN().Drop(x).Max(v.Param(&k.Low)))
	high := whole.Mul(v.Float(1.0 / (1 << 32))).Truncate()
	low := whole.Sub(high.Mul(v.Float(1 << 32)))
	sum := high.Add(wholeDouble).As(v.U64).Shl(32).Add(low.Add(wholeDouble)).Sub(wholeDouble)
	return whole.AtLeast(v.Param(&k.Limit)).Select(v.Param(&k.Largest), sum)
}

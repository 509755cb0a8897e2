package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// The kernels that start from float8 take only scales that are finite and not
// zero. No new NaN can then arise, and they need not look for one.
func scales() []v.Kernel {
	return []v.Kernel{
		kernel("multiplyGroups", 32, func(p *v.Program) {
			x := p.Load(src, v.F32)
			p.Store(dst, settleNaN(x.Mul(p.LoadGroup(second)), x))
		}),
		kernel("divideGroups", 32, func(p *v.Program) {
			x := p.Load(src, v.F32)
			p.Store(dst, settleNaN(x.Div(p.LoadGroup(second)), x))
		}),
		kernel("scaleFloat8ToFloat", 32, func(p *v.Program) {
			scaleFloat8(p, func(next func() v.Vec) { p.Store(dst, next(), next()) })
		}),
		kernel("scaleFloat8ToHalf", 16, func(p *v.Program) {
			scaleFloat8(p, func(next func() v.Vec) {
				p.StoreHalves(dst, next())
				p.StoreHalves(dst, next())
			})
		}),
		kernel("scaleFloat8ToBFloat", 16, func(p *v.Program) {
			scaleFloat8(p, func(next func() v.Vec) {
				p.Store(dst, upperHalves(next, v.Vec.IsRoundedHalves, func(x v.Vec) v.Vec { return x.As(v.U32).Add(v.Lit(0x8000)) }))
			})
		}),
	}
}

// settleNaN replaces a NaN result, whose bits differ between processors, by
// the first argument's with the exponent and the quiet bit set.
func settleNaN(result, first v.Vec) v.Vec {
	return result.IsNaN().Select(first.Or(v.Lit(0x7fc00000)), result)
}

// scaleFloat8 goes through bfloat16, which holds every float8 and widens with
// a zip. storeTwo takes two vectors of products.
func scaleFloat8(p *v.Program, storeTwo func(next func() v.Vec)) {
	for _, short := range decodeFloat8(p, 4) {
		wide := fromBFloat(short)
		storeTwo(func() v.Vec {
			x := wide[0]
			wide = wide[1:]
			return x.Mul(p.LoadGroup(second))
		})
	}
}

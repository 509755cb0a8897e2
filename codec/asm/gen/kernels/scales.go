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
			for _, short := range decodeFloat8(p, 4) {
				for _, x := range fromBFloat(short) {
					p.Store(dst, x.Mul(p.LoadGroup(second)))
				}
			}
		}),
		kernel("scaleFloat8ToHalf", 16, func(p *v.Program) {
			for _, short := range decodeFloat8(p, 2) {
				for _, x := range short.FromHalves() {
					p.StoreHalves(dst, x.Mul(p.LoadGroup(second)))
				}
			}
		}),
		kernel("scaleFloat8ToBFloat", 16, scaleFloat8ToBFloat),
	}
}

// settleNaN replaces a NaN result, whose bits differ between processors, by
// the first argument's with the exponent and the quiet bit set.
func settleNaN(result, first v.Vec) v.Vec {
	return result.IsNaN().Select(first.Or(v.Lit(0x7fc00000)), result)
}

func scaleFloat8ToBFloat(p *v.Program) {
	for _, short := range decodeFloat8(p, 4) {
		wide := fromBFloat(short)
		p.Store(dst, upperHalves(func() v.Vec {
			x := wide[0]
			wide = wide[1:]
			return x.Mul(p.LoadGroup(second)).As(v.U32)
		}, v.Vec.IsRoundedHalves, func(x v.Vec) v.Vec { return x.Add(v.Lit(0x8000)) }))
	}
}

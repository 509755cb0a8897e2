package kernels

import (
	"fmt"
	"math"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// halfToUnorm8 stays in 16-bit lanes where it can look up a line for each sign
// and exponent. The line gives the code in the upper byte. Subtracting one first
// puts Inf with the large numbers, and leaves the NaNs a line of their own.
func halfToUnorm8(p *v.Program) {
	if !p.Target.Permutes {
		storeUnorm(p, 8, func() v.Vec { return p.LoadHalves(src) })
		return
	}
	slopes := v.Lanes(v.U16, func(exponent int) int { return unormLine(exponent)[0] })
	offsets := v.Lanes(v.U16, func(exponent int) int { return unormLine(exponent)[1] })
	next := func() v.Vec {
		x := p.Load(src, v.U16).Sub(v.Lit(1))
		top := x.Shr(10)
		return x.Shl(5).MulHigh(top.Pick(slopes, v.Lit(0))).Add(top.Pick(offsets, v.Lit(0)))
	}
	p.Store(dst, p.Vec(v.U8, v.Lanes(v.U8, func(i int) int { return 2*i + 1 })).Pick(next(), next()))
}

// unormLine searches for a slope and an offset that are exact for every half
// whose bits, less one, have the given exponent.
func unormLine(exponent int) [2]int {
	const nan = 31
	if exponent == nan {
		return [2]int{}
	}
	estimate := 0
	if exponent < 15 {
		estimate = 255 << exponent >> 6
	}
	for slope := max(estimate-2, 0); slope < 1<<16; slope++ {
		least, most := math.MinInt, math.MaxInt
		for mantissa := range 1024 {
			code := int(math.RoundToEven(255 * min(math.Ldexp(float64(1025+mantissa), exponent-25), 1)))
			product := (exponent&1<<15 | mantissa<<5) * slope >> 16
			least, most = max(least, code<<8-product), min(most, code<<8+255-product)
		}
		if least <= most {
			return [2]int{slope, least}
		}
	}
	panic(fmt.Sprint("no exact line to unorm8 for exponent ", exponent))
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The kernels that normalize pictures fuse no product with a sum,
// which the portable forms could not follow.
func init() {
	const pixels = 3 // the operand after the three planes
	define("normalizeThreeBytes", func(p *v.Program, k *kernel.NormalizeBytesParams) { normalizeBytes(p, k, p.LoadTwelves(pixels)...) })
	define("normalizeFourBytes", func(p *v.Program, k *kernel.NormalizeBytesParams) { normalizeBytes(p, k, p.Load(pixels, v.U8)) })
	define("normalizeFloats", func(p *v.Program, k *kernel.NormalizeFloatsParams) {
		x := standardize(p.Load(src, v.F32).Mul(v.Param(&k.Scale)).Div(v.Param(&k.Divisor)), &k.Moments)
		p.Store(dst, x.IsNaN().Select(v.Lit(0x7fc00000), x))
	})
}

// normalizeBytes has four pixels in each segment, so one shuffle both picks a
// channel and widens it.
func normalizeBytes(p *v.Program, k *kernel.NormalizeBytesParams, pixels ...v.Vec) {
	for plane := range 3 {
		for _, x := range pixels {
			code := x.Shuffle(v.Param(&k.Channels[plane])).ToFloat()
			p.Store(plane, standardize(divide(code, v.Param(&k.Divisor.Reciprocal), v.Param(&k.Divisor.Residue)), &k.Moments[plane]))
		}
	}
}

func standardize(x v.Vec, k *kernel.MomentSplats) v.Vec {
	return x.Sub(v.Param(&k.Mean)).Div(v.Param(&k.Deviation))
}

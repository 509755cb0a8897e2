package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The kernels that resample pictures and normalize them fuse no product with a
// sum, which the portable forms could not follow.
func init() {
	const pixels = 3 // the operand after the three planes
	define("normalizeThreeBytes", func(p *v.Program, k *kernel.NormalizeBytesParams) { normalizeBytes(p, k, p.LoadTwelves(pixels)...) })
	define("normalizeFourBytes", func(p *v.Program, k *kernel.NormalizeBytesParams) { normalizeBytes(p, k, p.Load(pixels, v.U8)) })
	define("normalizeFloats", func(p *v.Program, k *kernel.NormalizeFloatsParams) {
		x := standardize(p.Load(src, v.F32).Mul(v.Param(&k.Scale)).Div(v.Param(&k.Divisor)), &k.Moments)
		p.Store(dst, x.IsNaN().Select(v.Lit(0x7fc00000), x))
	})
	define("blendByteRows", func(p *v.Program, k *kernel.BlendParams) {
		blend(p, k, p.LoadWide(second, 8, v.U32).ToFloat(), p.LoadWide(third, 8, v.U32).ToFloat(), v.Param(&k.Weights[0]), v.Param(&k.Weights[1]))
	})
	define("blendFloatRows", func(p *v.Program, k *kernel.BlendParams) {
		blend(p, k, p.Load(second, v.F32), p.Load(third, v.F32), v.Param(&k.Weights[0]), v.Param(&k.Weights[1]))
	})
	define("blendColumns", blendColumns)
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

// blend adds two taps to the sums in the first input, which Keep may clear.
func blend(p *v.Program, k *kernel.BlendParams, a, b v.Vec, aWeight, bWeight v.Arg) {
	p.Store(dst, a.Mul(aWeight).Add(b.Mul(bWeight)).Add(p.Load(src, v.F32).And(v.Param(&k.Keep))))
}

// blendColumns gives each pixel a segment, so that a tap is one plain load for
// all its channels, where planes would need a gather for each.
func blendColumns(p *v.Program, k *kernel.BlendParams) {
	const weightsOperand, offsetsOperand, rowOperand = second, third, third + 1
	weights := p.Load(weightsOperand, v.F32).Deal(2)
	spread := func(lane int) v.Vec {
		var index v.Bytes
		for i := range index {
			index[i] = byte(4*lane + i%4)
		}
		return weights.Shuffle(index)
	}
	for pixel := range 2 {
		taps := p.LoadSegmentsAt(rowOperand, offsetsOperand, v.F32, 2)
		blend(p, k, taps[0], taps[1], spread(2*pixel), spread(2*pixel+1))
	}
}

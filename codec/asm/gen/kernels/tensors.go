package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// tensors are the kernels that resample pictures and normalize them. They fuse
// no product with a sum, which the portable forms could not follow.
func tensors() []v.Kernel {
	const pixels = 3 // the operand after the three planes
	return []v.Kernel{
		kernel("normalizeThreeBytes", 32, func(p *v.Program) { normalizeBytes(p, p.LoadTwelves(pixels)...) }),
		kernel("normalizeFourBytes", 32, func(p *v.Program) { normalizeBytes(p, p.Load(pixels, v.U8)) }),
		kernel("normalizeFloats", 32, func(p *v.Program) {
			x := standardize(p.Load(src, v.F32).Mul(v.Param("Scale")).Div(v.Param("Limit")), 0)
			p.Store(dst, x.IsNaN().Select(v.Lit(0x7fc00000), x))
		}),
		kernel("blendByteRows", 32, func(p *v.Program) {
			blend(p, p.LoadWide(second, 8, v.U32).ToFloat(), p.LoadWide(third, 8, v.U32).ToFloat(), v.Param("Weight", 0), v.Param("Weight", 1))
		}),
		kernel("blendFloatRows", 32, func(p *v.Program) {
			blend(p, p.Load(second, v.F32), p.Load(third, v.F32), v.Param("Weight", 0), v.Param("Weight", 1))
		}),
		kernel("blendColumns", 32, blendColumns),
	}
}

// normalizeBytes has four pixels in each segment, so one shuffle both picks a
// channel and widens it.
func normalizeBytes(p *v.Program, pixels ...v.Vec) {
	for plane := range 3 {
		for _, x := range pixels {
			p.Store(plane, standardize(divide(x.Shuffle(v.Table(plane)).ToFloat(), v.Param("Scale"), v.Param("Residue")), plane))
		}
	}
}

func standardize(x v.Vec, plane int) v.Vec {
	return x.Sub(v.Param("Weight", 2*plane)).Div(v.Param("Weight", 2*plane+1))
}

// blend adds two taps to the sums in the first input, which Keep may clear.
func blend(p *v.Program, a, b v.Vec, aWeight, bWeight v.Arg) {
	p.Store(dst, a.Mul(aWeight).Add(b.Mul(bWeight)).Add(p.Load(src, v.F32).And(v.Param("Keep"))))
}

// blendColumns gives each pixel a segment, so that a tap is one plain load for
// all its channels, where planes would need a gather for each.
func blendColumns(p *v.Program) {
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
		blend(p, taps[0], taps[1], spread(2*pixel), spread(2*pixel+1))
	}
}

package kernel

// QuantizeChannelParams are for [QuantizeChannel].
type QuantizeChannelParams struct {
	Scale     FloatSplat
	Quotients RangeSplats // those that do not saturate
	Zero      Splat
}

// QuantizeChannel turns floats into bytes as ONNX's QuantizeLinear does:
// saturate(round(x/scale) + zero), with ties to even. NaN gives the zero point.
// Unlike [Quantize] it has its terms as parameters, so a plan needs no scales.
func QuantizeChannel(to Integer, scale float32, zero int) Op {
	quotients := Range{float32(int(to.Min()) - zero), float32(int(to.Max()) - zero)}
	return quantizeChannel.with(QuantizeChannelParams{splatFloat(scale), quotients.splats(), splat(32, uint64(uint8(zero)))})
}

var quantizeChannel = declareUnary("quantizeChannel", 8, 32, func(dst, src []byte, p *QuantizeChannelParams) {
	scale, low, high := p.Scale.float(), p.Quotients.Low.float(), p.Quotients.High.float()
	for i := range dst {
		dst[i] = byte(roundSmall(clamp(getFloat(src, i)/scale, low, high))) + byte(p.Zero)
	}
})

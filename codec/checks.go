package codec

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

// checks makes the work of a [Converter]'s methods, for memory on any device.
type checks struct{}

func (checks) Convert(c *Converter, dst, src engine.Memory) (w engine.Work, err error) {
	if !c.isSetUp() {
		return w, errNoConverter
	}
	w.Dst[0].Bytes, w.Src[0].Bytes = dst.Bytes, src.Bytes
	err = c.planned.check(&w, dst.Size, src.Size, dst.Distance(src))
	return w, err
}

func (checks) Dequantize(c *Converter, dst, src engine.Memory, s Scales) (engine.Work, error) {
	return c.scaledWork(multiply, &dst, &src, &s)
}

func (checks) Quantize(c *Converter, dst, src engine.Memory, s Scales) (engine.Work, error) {
	return c.scaledWork(divide, &dst, &src, &s)
}

func (c *Converter) scaledWork(v variant, dst, src *engine.Memory, s *Scales) (w engine.Work, err error) {
	w.Dst[0].Bytes, w.Src[0].Bytes, w.Scales.Grids = dst.Bytes, src.Bytes, s.grids()
	err = c.checkScaled(&w, v, dst, src, s)
	return w, err
}

// OnTier returns c with the kernels of another tier.
func (checks) OnTier(c *Converter, tier asm.Tier) *Converter {
	other := c.planned.conversion
	other.tier = tier
	return &Converter{other.planned()}
}

package codec

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

// checks makes the work of a [Converter]'s methods, for memory on any device.
type checks struct{}

func (checks) Convert(c *Converter, dst, src engine.Memory) (engine.Work, error) {
	if !c.isSetUp() {
		return engine.Work{}, errNoConverter
	}
	return c.planned.check(dst, src)
}

func (checks) Dequantize(c *Converter, dst, src engine.Memory, s Scales) (engine.Work, error) {
	return c.checkScaled(multiply, dst, src, s)
}

func (checks) Quantize(c *Converter, dst, src engine.Memory, s Scales) (engine.Work, error) {
	return c.checkScaled(divide, dst, src, s)
}

// OnTier returns c with the kernels of another tier.
func (checks) OnTier(c *Converter, tier asm.Tier) *Converter {
	other := c.planned.conversion
	other.tier = tier
	return &Converter{other.planned()}
}

package block

import "github.com/bufcast/bufcast/codec/asm"

// OnTier returns d with the kernels of another tier.
func (d Decoder) OnTier(tier asm.Tier) *Decoder {
	d.tier = tier
	return &d
}

// OnTier returns e with the kernels of another tier.
func (e Encoder) OnTier(tier asm.Tier) *Encoder {
	e.tier = tier
	return &e
}

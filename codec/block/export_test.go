package block

import "github.com/bufcast/bufcast/codec/asm"

// OnTier returns d with the kernels of another tier.
func (d Decoder) OnTier(tier asm.Tier) *Decoder {
	d.tier = tier
	return &d
}

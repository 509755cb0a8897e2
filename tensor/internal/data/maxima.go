package data

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// maximaRequest is for the plan that takes each group of F32 or BF16 to its largest
// magnitude in F32. The group's size is a power of two.
type maximaRequest struct {
	from codec.Format
	size int
	tier asm.Tier
}

// plan halves a group until one word is left.
func (m maximaRequest) plan() *engine.Plan {
	p := &engine.Plan{Tier: m.tier}
	x := p.Apply(kernel.LargerOfPairs(m.from.Bits()), p.Source(m.size*m.from.Bits()))
	for p.BitsOf(x) > codec.F32.Bits() {
		x = p.Apply(kernel.LargerOfPairs(codec.F32.Bits()), x)
	}
	p.Finish(x)
	return p
}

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

// plan shrinks a group until one word is left.
func (m maximaRequest) plan() *engine.Plan {
	const wordBits = 8 * wordBytes
	p := &engine.Plan{Tier: m.tier}
	x := p.Source(m.size * m.from.Bits())
	for bits := m.from.Bits(); p.BitsOf(x) > wordBits; bits = wordBits {
		if p.BitsOf(x) >= 4*wordBits {
			x = p.Apply(kernel.LargestOfFour(bits), x)
		} else {
			x = p.Apply(kernel.LargerOfPairs(bits), x)
		}
	}
	p.Finish(x)
	return p
}

package kernel

import "github.com/bufcast/bufcast/internal/race"

// RunAlone is [Op.Run] outside a plan. The operands may stay on the caller's stack,
// and the race detector is told of them. Assembly reads only the length of the
// first, so the caller must see to the others.
func (op *Op) RunAlone(tier int, c Call) uint32 {
	for i := 0; race.Enabled && i < len(op.Kernel.laneBits); i++ {
		if i < op.Kernel.outputs {
			race.Write(c.Operand[i])
		} else {
			race.Read(c.Operand[i])
		}
	}
	return op.Run(tier, hide(&c))
}

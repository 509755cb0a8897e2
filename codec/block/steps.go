package block

import "github.com/bufcast/bufcast/internal/kernel"

type operands = [kernel.MaxOperands][]byte

// step is a call of a kernel that is set up once for all tiles or spans. Other stores
// wait behind streaming ones, so there must be few of them.
type step struct {
	op        *kernel.Op
	call      kernel.Call
	unitBytes int // of the output
	blocks    int // the operand that takes them, if any
}

// runSteps returns the largest of the kernels' results.
func runSteps(tier int, steps []step, blocks []byte, units int) (largest uint32) {
	for i := range steps {
		s := &steps[i]
		s.call.Operand[0] = s.call.Operand[0][:units*s.unitBytes]
		if s.blocks > 0 {
			s.call.Operand[s.blocks] = blocks
		}
		largest = max(largest, s.op.Run(tier, &s.call))
	}
	return largest
}

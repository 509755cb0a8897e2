package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// pipelinedLoop starts each round with the lead of the next, if there is one. Each part keeps
// its own order, which leaves the most registers for constants.
func (f *function) pipelinedLoop(label string, trial *function) {
	whole := f.program
	end := slices.IndexFunc(whole.Instructions, func(in vector.Instruction) bool { return in.Op == "EndLead" })
	carried := whole.Instructions[end].Args
	write := func(instructions []vector.Instruction) {
		part := *whole
		part.Instructions, f.program = instructions, &part
		f.straightRounds(label, 1, 0, trial)
		f.program = whole
	}
	var next, current []reg.Register
	for range carried {
		next = append(next, f.vector())
	}
	writeLead := func() {
		write(whole.Instructions[:end])
		for i, v := range carried {
			f.emitTo(next[i], "VMOVAPS", f.values[v])
		}
		f.flush()
	}

	f.Label(label)
	writeLead()
	f.alignedLabel(label + "_round")
	for _, r := range next {
		current = append(current, f.clone(r))
	}
	f.flush()
	f.LEAQ(operand.Mem{Base: pointerRegisters[0], Disp: trial.offset[0]}, tableRegister)
	f.CMPQ(tableRegister, endRegister)
	f.JAE(operand.LabelRef(label + "_rest"))
	writeLead()
	f.Label(label + "_rest")
	for i, v := range carried {
		f.values[v] = current[i]
	}
	write(whole.Instructions[end+1:])
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label + "_round"))
}

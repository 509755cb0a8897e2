package x86

import (
	"maps"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// stage is a lead, and what follows it up to the next.
type stage struct {
	lead, rest []vector.Instruction
	results    []vector.Value // of the lead
}

func stagesOf(instructions []vector.Instruction) (stages []stage) {
	for _, in := range instructions {
		if in.Op == "StartLead" {
			stages = append(stages, stage{})
			continue
		}
		switch s := &stages[len(stages)-1]; {
		case in.Op == "EndLead":
			s.results = in.Args
		case s.results == nil:
			s.lead = append(s.lead, in)
		default:
			s.rest = append(s.rest, in)
		}
	}
	return stages
}

// pipelinedLoop runs the leads of the next round among the rest of this one. The last round
// has no next, so it repeats its own leads.
func (f *function) pipelinedLoop(label string, trial *function) {
	stages := stagesOf(f.program.Instructions)
	f.Label(label)
	f.startRound()
	for _, s := range stages {
		f.translate(s.lead)
	}
	f.foldLoads()
	f.endRound(label, trial)
	leadBytes := maps.Clone(f.offset)

	f.alignedLabel(label + "_round")
	f.LEAQ(operand.Mem{Base: pointerRegisters[0], Disp: trial.offset[0]}, tableRegister)
	f.CMPQ(tableRegister, endRegister)
	f.JB(operand.LabelRef(label + "_stages"))
	for _, i := range slices.Sorted(maps.Keys(leadBytes)) {
		if leadBytes[i] > 0 {
			f.SUBQ(operand.U32(leadBytes[i]), pointerRegisters[i])
		}
	}
	f.Label(label + "_stages")
	f.startRound()
	// The results and their copies must leave more than half of the registers for the rest.
	if carried := len(stages) * len(stages[0].results); 2*carried < f.registers/2 {
		f.leadFirst(stages)
	} else {
		f.alternate(stages)
	}
	f.foldLoads()
	f.endRound(label, trial)
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label + "_round"))
}

// alternate finishes each stage, and then runs its lead into the registers that have come free.
func (f *function) alternate(stages []stage) {
	for _, s := range stages {
		f.translate(s.rest)
		f.leadAgain(s)
	}
}

// leadFirst runs all leads before the rest. That gives them the most time, but needs copies of their last results.
func (f *function) leadFirst(stages []stage) {
	copies := map[vector.Value]reg.Register{}
	for _, s := range stages {
		for _, v := range s.results {
			copies[v] = f.clone(f.values[v])
		}
		f.leadAgain(s)
	}
	maps.Copy(f.values, copies)
	for _, s := range stages {
		f.translate(s.rest)
	}
}

// leadAgain writes a lead whose results replace those that it last gave.
func (f *function) leadAgain(s stage) {
	last := maps.Clone(f.values)
	f.translate(s.lead)
	for _, v := range s.results {
		f.rename(f.values[v], last[v])
	}
}

// rename makes the code that has not been flushed use another register.
func (f *function) rename(from, to reg.Register) {
	for _, in := range f.code {
		for _, operands := range [][]operand.Op{in.Operands, in.Inputs, in.Outputs} {
			for i, op := range operands {
				if r, ok := op.(reg.Register); ok && r.ID() == from.ID() {
					operands[i] = resize(to, int(r.Size()))
				}
			}
		}
	}
}

// takesMemory has the instructions of leads whose first operand may be in memory.
var takesMemory = []string{"VPSHUFB", "VPSRLVD", "VPAND", "VPOR"}

// foldLoads lets an instruction read a constant that has no register straight from memory.
// The processor then dispatches one instruction for two.
func (f *function) foldLoads() {
	var folded []*ir.Instruction
	for i, in := range f.code {
		if load := f.code[max(i-1, 0)]; isConstantLoad(load) && slices.Contains(takesMemory, in.Opcode) && in.Operands[0] == load.Operands[1] {
			in.Operands[0], in.Inputs[0] = load.Operands[0], load.Operands[0]
			folded = folded[:len(folded)-1]
		}
		folded = append(folded, in)
	}
	f.code = folded
}

func isConstantLoad(in *ir.Instruction) bool {
	from, ok := in.Operands[0].(operand.Mem)
	return ok && in.Opcode == "VMOVUPS" && from.Symbol.Name != ""
}

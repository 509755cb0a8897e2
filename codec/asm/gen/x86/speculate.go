package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// A kernel may speculate that no lane is rare. A round that finds one is done again
// by the general body, and so are the next few, which bounds the cost of failed
// speculation and of mispredicted branches whatever the data.
const generalRounds = 8

// pending is what a round has put off until its speculation is checked.
type pending struct {
	rare        reg.Register
	holdsStores bool
	stores      []func()
}

// recordSpeculative returns nil for a kernel that does not speculate.
func recordSpeculative(k vector.Kernel, target vector.Target) *vector.Program {
	target.Speculates = true
	if p := k.Record(target).Prune(); p.Has("IsRare") {
		return p
	}
	return nil
}

func (f *function) speculativeLoop(label string, s shape, trial *function) {
	f.program = f.speculative
	// In place, a store would destroy what the general body has to read.
	f.pending.holdsStores = trial.offset[0] == trial.offset[1]
	f.rounds(label, s.unroll, s.interleaved, trial)
	f.Label(label + "_left")
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label))
	f.JMP(operand.LabelRef(label + "_done"))

	f.program = f.general
	f.Label(label + "_rare")
	f.MOVL(operand.U32(generalRounds), reg.EAX)
	f.rounds(label+"_general", s.unroll, 0, trial)
	f.DECL(reg.EAX)
	f.JE(operand.LabelRef(label + "_left"))
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label + "_general"))
	f.Label(label + "_done")
}

func (f *function) noteRare(mask reg.Register) {
	switch before := f.pending.rare; {
	case before == nil:
		f.pending.rare = mask
	case f.wide():
		f.pending.rare = f.K()
		f.emitTo(f.pending.rare, "KORQ", mask, before)
	default:
		f.pending.rare = f.emit("VPOR", mask, before)
	}
}

// checkSpeculation jumps to label if the round found a rare lane, and else finishes it.
func (f *function) checkSpeculation(label string) {
	switch rare := f.pending.rare; {
	case rare == nil:
		return
	case f.wide():
		f.KORTESTQ(rare, rare)
	default:
		f.VPMOVMSKB(rare, reg.EAX)
		f.TESTL(reg.EAX, reg.EAX)
	}
	f.JNE(operand.LabelRef(label))
	for _, store := range f.pending.stores {
		store()
	}
	f.flush()
	f.pending = pending{}
}

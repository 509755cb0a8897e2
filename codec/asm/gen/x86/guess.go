package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// A kernel may guess that no lane is rare. A round that finds one is done again
// by the general body, and so are the next few, which bounds the cost of wrong
// guesses and of mispredicted branches whatever the data.
const generalRounds = 8

// guessed is what a round has put off until its guess is checked.
type guessed struct {
	rare        reg.Register
	holdsStores bool
	stores      []func()
}

// recordGuess returns nil for a kernel that does not guess.
func (t Tier) recordGuess(k vector.Kernel, zero string) *vector.Program {
	target := t.target(zero)
	target.Guesses = true
	p := k.RecordFor(target).Prune()
	if !slices.ContainsFunc(p.Instructions, func(in vector.Instruction) bool { return in.Op == "IsRare" }) {
		return nil
	}
	return p
}

// guess makes the body that guesses the current one, if there is one.
func (f *function) guess() {
	if f.guessing != nil {
		f.program = f.guessing
	}
}

func (f *function) guessingLoop(label string, s shape, trial *function) {
	f.guess()
	// In place, a store would destroy what the general body has to read.
	f.guessed.holdsStores = trial.offset[0] == trial.offset[1]
	f.rounds(label, s.unroll, s.weave, trial)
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
	switch before := f.guessed.rare; {
	case before == nil:
		f.guessed.rare = mask
	case f.wide():
		f.guessed.rare = f.K()
		f.emitTo(f.guessed.rare, "KORQ", mask, before)
	default:
		f.guessed.rare = f.emit("VPOR", mask, before)
	}
}

// checkGuess jumps to label if the round found a rare lane, and else finishes it.
func (f *function) checkGuess(label string) {
	switch rare := f.guessed.rare; {
	case rare == nil:
		return
	case f.wide():
		f.KORTESTQ(rare, rare)
	default:
		f.VPMOVMSKB(rare, reg.EAX)
		f.TESTL(reg.EAX, reg.EAX)
	}
	f.JNE(operand.LabelRef(label))
	for _, store := range f.guessed.stores {
		store()
	}
	f.flush()
	f.guessed = guessed{}
}

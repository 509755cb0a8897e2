package x86

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// A masked form takes two operands of any length. Each of its loads and stores
// leaves out the bytes past the operand's end, which then cannot fault.

// maskedSpan is the most bytes of an operand that a round can mask: it compares
// their indexes as bytes.
const maskedSpan = 256

// leftRegisters count the bytes left in each operand, less one.
var leftRegisters = []reg.Register{reg.R8, reg.R9}

func (t Tier) canMask(k vector.Kernel) bool {
	trial := t.start(k, "", "", &literals{})
	trial.body()
	return t.masks && !trial.isBackward(1) && len(trial.offset) == 2 && max(trial.offset[0], trial.offset[1]) <= maskedSpan && !trial.program.Has("LoadInterleaved")
}

func (t Tier) compileMasked(k vector.Kernel, data *literals) *ir.Function {
	f := t.start(k, k.Name+"Masked"+t.Name, "", data)
	for i, left := range leftRegisters {
		f.MOVQ(field("call_Operand", sliceSize*i, callRegister), pointerRegisters[i])
		f.MOVQ(field("call_Operand", sliceSize*i+8, callRegister), left)
		f.DECQ(left)
	}
	f.Label("loop")
	for _, left := range leftRegisters {
		f.MOVL(operand.U32(maskedSpan-1), reg.EAX)
		f.CMPQ(left, reg.RAX)
		f.CMOVQLT(left, reg.RAX)
		f.last = append(f.last, f.emit("VPBROADCASTB", reg.EAX))
		f.flush()
	}
	f.body()
	f.flush()
	for i, left := range leftRegisters {
		f.ADDQ(operand.U32(f.offset[i]), pointerRegisters[i])
		f.SUBQ(operand.U32(f.offset[i]), left)
	}
	f.JGE(operand.LabelRef("loop"))
	f.XORL(reg.EAX, reg.EAX)
	f.finish(reg.EAX)
	return f.assemble()
}

// within returns the mask of the bytes from at on that belong to an operand.
func (f *function) within(index int, at operand.Mem) reg.Register {
	const atMost operand.U8 = 2
	indexes := make([]byte, f.width)
	for i := range indexes {
		indexes[i] = byte(at.Disp + i)
	}
	mask := f.K()
	f.emitTo(mask, "VPCMPUB", atMost, f.last[index], f.constant(f.data.add(indexes)))
	return mask
}

// source returns what an instruction should read for size bytes of an operand.
func (f *function) source(index int, at operand.Mem, size int) operand.Op {
	if f.last == nil {
		return at
	}
	return f.emitSized(size, "VMOVDQU8.Z", at, f.within(index, at))
}

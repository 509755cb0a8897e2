package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func (f *function) loadRunsAt(in vector.Instruction) []reg.Register {
	from := operand.Mem{Base: f.next(in.Table, 0).Base, Index: tableRegister, Scale: 1}
	whole := in.Lane.Bits == 8*kernel.CodeRun
	vs := make([]reg.Register, in.N)
	for range f.width / kernel.CodeRun {
		for way, first := range vs {
			f.emitTo(tableRegister, "MOVWQZX", f.next(in.Operand, 2))
			var run operand.Op = from
			if !whole {
				run = f.emitSized(kernel.CodeRun, f.pick("VBROADCASTF128", "VBROADCASTF32X4"), from)
			}
			switch {
			case first != nil:
				vs[way] = f.emit("VINSERTF64X4", operand.U8(1), run, resize(first, f.width))
			case whole:
				vs[way] = f.emitSized(kernel.CodeRun, "VMOVUPS", from)
			default:
				vs[way] = run.(reg.Register)
			}
		}
	}
	return vs
}

func (f *function) loadAhead(in vector.Instruction) {
	f.emitTo(tableRegister, "MOVWQZX", f.next(in.Operand, 0))
	f.emitInto(tableRegister, "ADDQ", inputAhead)
	for at := 0; at < in.N; at += cacheLine {
		line := []operand.Op{operand.Mem{Base: f.next(in.Table, 0).Base, Index: tableRegister, Scale: 1, Disp: at}}
		f.code = append(f.code, &ir.Instruction{Opcode: "PREFETCHT0", Operands: line, Inputs: line})
	}
}

// mulSub overwrites what it subtracts, or else a copy of that.
func (f *function) mulSub(in vector.Instruction, a []reg.Register) reg.Register {
	result := a[2]
	if !f.usedOnce(in.Args[2]) {
		result = f.clone(result)
	}
	return f.emitInto(result, "VFMSUB231PS", a[1], a[0])
}

// usedOnce reports whether an instruction that takes v may overwrite it.
func (f *function) usedOnce(v vector.Value) bool {
	users := 0
	for _, in := range f.program.Instructions {
		if slices.Contains(in.Args, v) {
			users++
		}
	}
	_, isConstant := f.program.Constants[v]
	return users == 1 && !isConstant
}

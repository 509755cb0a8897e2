package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func (f *function) loadEntry(in vector.Instruction) []reg.Register {
	entry := operand.Mem{Base: f.next(in.Table, 0).Base, Index: tableRegister, Scale: kernel.EntryUnit, Disp: in.Offset}
	f.emitTo(tableRegister, "MOVWQZX", f.next(in.Operand, 0).Offset(2*in.N))
	return []reg.Register{f.emit("VMOVUPS", entry), f.emit("VMOVUPS", entry.Offset(kernel.ColumnEntryBytes/2))}
}

// below returns the address that an instruction with a pitch names.
func (f *function) below(in vector.Instruction) operand.Mem {
	at := f.next(in.Operand, 0).Offset(in.Offset)
	f.emitTo(tableRegister, "IMUL3Q", operand.U8(in.N), field(in.Pitch, 0, paramsRegister))
	return at.Idx(tableRegister, 1)
}

func (f *function) prefetchBelow(in vector.Instruction) {
	at := f.below(in)
	f.emitInto(at.Index, "ADDQ", inputAhead)
	f.emitTo(at, "PREFETCHT1")
}

func (f *function) moveDown(in vector.Instruction) {
	at := f.below(in)
	f.emitInto(at.Base, "ADDQ", at.Index)
}

// unzipSegments takes the even ones for a parity of 0.
func (f *function) unzipSegments(a, b reg.Register, parity int) reg.Register {
	if f.wide() {
		return f.emit("VSHUFI32X4", [...]operand.U8{0x88, 0xdd}[parity], b, a)
	}
	return f.emit("VPERM2I128", [...]operand.U8{0x20, 0x31}[parity], b, a)
}

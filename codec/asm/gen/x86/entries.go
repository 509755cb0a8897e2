package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/internal/kernel"
)

func (f *function) loadEntry(table, offsets, count int) (vs []reg.Register) {
	entry := operand.Mem{Base: f.next(table, 0).Base, Index: tableRegister, Scale: kernel.EntryUnit}
	f.emitTo(tableRegister, "MOVWQZX", f.next(offsets, 2))
	for i := range count {
		vs = append(vs, f.emit("VMOVUPS", entry.Offset(i*f.width)))
	}
	return vs
}

package neon

import (
	"fmt"
	"math/bits"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func (f *function) loadEntry(in vector.Instruction) []*value {
	f.next(in.Table, 0)
	text := fmt.Sprintf("MOVHU @, R10\nADD R10<<%d, R%d, R10\nFMOVQ %d(R10), F{0}\nFMOVQ %d(R10), F{1}",
		bits.TrailingZeros(kernel.EntryUnit), in.Table, in.Offset, in.Offset+kernel.ColumnEntryBytes/2)
	at := &access{operand: in.Operand, offset: f.next(in.Operand, 0) + 2*in.N, size: 2}
	return f.append(&instruction{text: text, access: at, latency: loadLatency + 1}, 2)
}

// below returns an instruction that puts the start of in's row into R10, and goes on with the given
// text. Its access has no size, and only keeps it in order with the others.
func (f *function) below(in vector.Instruction, text string) *instruction {
	seek := fmt.Sprintf("MOVD %s(%s), R10\nMOVD $%d, R11\nMADD R10, R%d, R11, R10\n", in.Pitch, paramsRegister, in.N, in.Operand)
	return &instruction{text: seek + text, args: f.all(in.Args), access: &access{operand: in.Operand}, latency: loadLatency}
}

func (f *function) addressBelow(in vector.Instruction) string {
	return fmt.Sprintf("%d(R10)", f.next(in.Operand, 0)+in.Offset)
}

package neon

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

func (f *function) loadRunsAt(in vector.Instruction) (vs []*value) {
	if in.Lane.Bits == 8*vectorBytes {
		for _, v := range f.loadSegmentsAt(in.Table, in.Operand, in.N) {
			vs = append(vs, v, v)
		}
		return vs
	}
	f.next(in.Table, 0)
	for range in.N {
		at := &access{operand: in.Operand, offset: f.next(in.Operand, 2), size: 2}
		text := fmt.Sprintf("MOVHU @, R10\nADD R%d, R10\nFLDPQ (R10), (F{0}, F{1})", in.Table)
		vs = append(vs, f.append(&instruction{text: text, access: at, latency: loadLatency}, 2)...)
	}
	return vs
}

func (f *function) loadWordAt(in vector.Instruction) []*value {
	at := &access{operand: in.Operand, offset: f.next(in.Operand, 0) + in.N, size: 4}
	return f.append(&instruction{text: "MOVD $@, R10\nVLD1R (R10), [V{0}.S4]", access: at, latency: loadLatency}, 1)
}

package neon

import (
	"fmt"
	"math/bits"

	"github.com/bufcast/bufcast/internal/kernel"
)

// loadEntry takes an even count.
func (f *function) loadEntry(table, offsets, count int) []*value {
	f.next(table, 0)
	text := fmt.Sprintf("MOVHU @, R10\nADD R10<<%d, R%d, R10", bits.TrailingZeros(kernel.EntryUnit), table)
	for i := 0; i < count; i += 2 {
		text += fmt.Sprintf("\nFLDPQ %d(R10), (F{%d}, F{%d})", i*vectorBytes, i, i+1)
	}
	at := &access{operand: offsets, offset: f.next(offsets, 2), size: 2}
	return f.append(&instruction{text: text, access: at, latency: loadLatency + count/2}, count)
}

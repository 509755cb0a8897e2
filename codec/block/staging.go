package block

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Only whole cache lines can be streamed. An output that does not start on one is
// staged: its values go to the scratch, and are streamed from there.

var copyLines = kernel.Copy()

// finishStaged is the direct kernel for the first size bytes of dst. The parts of lines at
// their ends take plain stores, so it prefetches the one that a later call will meet.
func (d *decoding) finishStaged(dst []byte, size int) {
	staged := d.floats[:size]
	d.finish.Operand[0] = staged
	d.direct.Run(int(d.tier), &d.finish)
	if outputAhead < len(dst) {
		asm.Prefetch(dst[outputAhead:][:1])
	}
	start := len(dst) - len(engine.Aligned(dst))
	end := start + size - engine.LineBytes
	copy(dst, staged[:start])
	d.stream.Operand[0], d.stream.Operand[1] = dst[start:end], staged[start:end]
	copyLines.Run(int(d.tier), &d.stream)
	copy(dst[end:], staged[end:])
}

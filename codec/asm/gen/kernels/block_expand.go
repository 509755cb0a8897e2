package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for _, entryBytes := range []int{4, 8} {
		definePlain(fmt.Sprint("lookUpCodebook", entryBytes), func(p *v.Program) { lookUpCodebook(p, entryBytes) })
	}
}

// lookUpCodebook loads 16 bytes for each entry, and keeps their start by zipping.
func lookUpCodebook(p *v.Program, entryBytes int) {
	const entries, signs, codebook, signTable = 1, 2, 3, 4
	p.InCache(dst, entries, signs)
	found := p.LoadSegmentsAt(codebook, entries, unsigned(8*entryBytes), kernel.WindowBytes/entryBytes)
	if entryBytes == 4 {
		found = []v.Vec{found[0].ZipLow(found[1]).As(v.U64), found[2].ZipLow(found[3])}
	}
	levels := found[0].ZipLow(found[1]).As(v.U8)
	negated := loadEights(p, signTable, signs)
	p.Store(dst, levels.Xor(negated).Sub(negated))
}

// loadEights fills a vector with eight bytes of table from each of the next offsets.
func loadEights(p *v.Program, table, offsets int) v.Vec {
	eights := p.LoadSegmentsAt(table, offsets, v.U64, 2)
	return eights[0].ZipLow(eights[1]).As(v.U8)
}

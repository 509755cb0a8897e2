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
	definePlain("unpackTrits", unpackTrits)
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

// unpackTrits takes the even and the odd bytes apart, to the top of 16-bit lanes. One
// product drops the digits above the one wanted, and the upper half of another is that digit.
func unpackTrits(p *v.Program) {
	const offsets, patterns, blocks, rows = src, second, third, kernel.PowerRow + 1
	p.InCache(dst, offsets, patterns)
	for at := 0; at < kernel.RowBytes; at += p.Target.Bytes() {
		row := func(row int) v.Vec { return p.LoadVectorAt(patterns, kernel.PatternAt(at, 0, 1, row, rows), v.U16) }
		x, power := p.LoadSegmentsAt(blocks, offsets, v.U16, 1)[0].Shuffle(row(kernel.IndexRow)), row(kernel.PowerRow)
		even, odd := x.Shl(8).Mul(power), x.And(v.Lit(0xff00)).Mul(power)
		p.Store(dst, even.MulHigh(v.Lit(3)).OrMasked(odd.MulHigh(v.Lit(3<<8)), v.Lit(0xff00)))
	}
	p.LoadNothing(patterns, rows*kernel.RowBytes)
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("dequantizeColumnsToFloat", func(p *v.Program) { dequantizeColumns(p, func(a, b v.Vec) { p.Store(dst, a, b) }) })
	definePlain("dequantizeColumnsToHalf", func(p *v.Program) {
		dequantizeColumns(p, func(a, b v.Vec) {
			p.StoreHalves(dst, a)
			p.StoreHalves(dst, b)
		})
	})
	definePlain("dequantizeColumnsToBFloat", func(p *v.Program) {
		dequantizeColumns(p, func(a, b v.Vec) { p.Store(dst, ordinaryToBFloats(a, b)) })
	})
}

// dequantizeColumns gives each row a lane. A column's terms are then plain loads, however
// many groups there are, and its codes are the same nibble of every word.
func dequantizeColumns(p *v.Program, storeTwo func(a, b v.Vec)) {
	const places, table, inWord = second, third, 8
	p.InCache(dst, src, places)
	words := make([]v.Vec, 4*kernel.ColumnHeight/p.Target.Bytes())
	for i := range words {
		words[i] = p.Load(src, v.U32)
	}
	var values []v.Vec
	for column := range inWord {
		terms := p.LoadEntry(table, places, v.F32, kernel.ColumnEntryBytes)
		for i, code := range words {
			if column > 0 {
				code = code.Shr(4 * column)
			}
			biased := p.Vec(v.F32, v.Float(kernel.ColumnZeroBias)).As(v.U32).OrMasked(code, v.Lit(15))
			values = append(values, biased.As(v.F32).Sub(terms[len(words)+i]).Mul(terms[i]))
		}
		for ; len(values) >= 2; values = values[2:] {
			storeTwo(values[0], values[1])
		}
	}
}

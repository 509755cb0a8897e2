package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("dequantizeColumnsToFloat", func(p *v.Program) {
		dequantizeColumns(p, func(left, right []v.Vec) { p.Store(dst, append(left, right...)...) })
	})
	definePlain("dequantizeColumnsToHalf", func(p *v.Program) {
		dequantizeColumnsToShorts(p, func(left, right v.Vec) v.Vec { return alternateHalves(left.ToHalves(right)) })
	})
	definePlain("dequantizeColumnsToBFloat", func(p *v.Program) {
		dequantizeColumnsToShorts(p, func(left, right v.Vec) v.Vec {
			if p.Target.Segments > 1 && !p.Target.BFloats {
				return joinUpperHalves(roundBySplitting(left), roundBySplitting(right))
			}
			return alternateHalves(ordinaryToBFloats(left, right))
		})
	})
}

// dequantizeColumns gives each row a lane. A column's terms are then plain loads, however
// many groups there are, and its codes are the same nibble of every word.
func dequantizeColumns(p *v.Program, storeTwo func(left, right []v.Vec)) {
	const places, table, inWord = second, third, 8
	p.InCache(dst, src, places)
	words := make([]v.Vec, 4*kernel.ColumnHeight/p.Target.Bytes())
	for i := range words {
		words[i] = p.Load(src, v.U32)
	}
	valuesOf := func(column int) (values []v.Vec) {
		terms := p.LoadEntry(table, places, v.F32, kernel.ColumnEntryBytes)
		for i, code := range words {
			if column > 0 {
				code = code.Shr(4 * column)
			}
			biased := p.Vec(v.F32, v.Float(kernel.ColumnZeroBias)).As(v.U32).OrMasked(code, v.Lit(15))
			values = append(values, biased.As(v.F32).Sub(terms[len(words)+i]).Mul(terms[i]))
		}
		return values
	}
	for column := 0; column < inWord; column += 2 {
		storeTwo(valuesOf(column), valuesOf(column+1))
	}
}

// dequantizeColumnsToShorts joins two columns, since words take fewer steps to transpose.
func dequantizeColumnsToShorts(p *v.Program, join func(left, right v.Vec) v.Vec) {
	dequantizeColumns(p, func(left, right []v.Vec) {
		for i := range left {
			p.Store(dst, join(left[i], right[i]))
		}
	})
}

// alternateHalves takes the shorts of x from its lower and its upper half in turn.
func alternateHalves(x v.Vec) v.Vec {
	if p := x.Program(); p.Target.Permutes {
		return p.Vec(v.U16, v.Lanes(v.U16, func(i int) int { return i/2 + i%2*16 })).Permute(x)
	}
	return x.Deal(2).Shuffle(v.Bytes{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15})
}

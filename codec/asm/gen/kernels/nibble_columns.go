package kernels

import (
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("dequantizeColumnsToFloat", func(p *v.Program, k *kernel.ColumnParams) {
		dequantizeColumns(p, k, kernel.Float, func(next func() v.Vec) v.Vec { return next() })
	})
	define("dequantizeColumnsToHalf", func(p *v.Program, k *kernel.ColumnParams) {
		dequantizeColumns(p, k, kernel.Half, func(next func() v.Vec) v.Vec { return alternateHalves(next().ToHalves(next())) })
	})
	define("dequantizeColumnsToBFloat", func(p *v.Program, k *kernel.ColumnParams) {
		dequantizeColumns(p, k, kernel.BFloat, func(next func() v.Vec) v.Vec {
			if p.Target.Segments > 1 && !p.Target.BFloats {
				return joinUpperHalves(roundBySplitting(next()), roundBySplitting(next()))
			}
			return alternateHalves(ordinaryToBFloats(next(), next()))
		})
	})
}

const (
	entryPlaces, entryTable = second, third // operands
	codesInWord             = 8
)

// dequantizeColumns gives each row a lane. A column's terms are then plain loads, however
// many groups there are, and its codes are the same nibble of every word. Squares of results
// are transposed in registers, so that stores to memory overlap with the arithmetic.
// toWords makes a word for each row, of one column or two.
func dequantizeColumns(p *v.Program, k *kernel.ColumnParams, to kernel.FloatLayout, toWords func(nextColumn func() v.Vec) v.Vec) {
	p.InCache(src, entryPlaces)
	rowBytes := kernel.ColumnWidth * to.Bits() / 8
	for top := 0; top < kernel.ColumnHeight; top += p.Target.Bytes() / 4 {
		nextColumn := columnsOfRows(p, k, top)
		for offset := 0; offset < rowBytes; offset += p.Target.Bytes() {
			transposeWords(p, func() v.Vec { return toWords(nextColumn).As(v.U32) }, func(row int, values v.Vec) {
				p.StoreBelow(dst, top+row, offset, &k.Pitch, values)
			})
		}
	}
	p.LoadNothing(dst, rowBytes)
	p.MoveDown(src, kernel.ColumnWidth/codesInWord, &k.WordsPitch)
	p.LoadNothing(entryPlaces, 2*kernel.ColumnWidth)
}

// columnsOfRows returns a function that gives the values of each column in turn, from a row down.
func columnsOfRows(p *v.Program, k *kernel.ColumnParams, top int) func() v.Vec {
	var words v.Vec
	column := -1
	return func() v.Vec {
		column++
		if column%codesInWord == 0 {
			words = p.LoadBelow(src, column/codesInWord, 4*top, &k.WordsPitch, v.U32)
			if top == 0 {
				p.PrefetchBelow(src, column/codesInWord, &k.WordsPitch)
			}
		}
		terms := p.LoadEntry(entryTable, entryPlaces, column, 4*top, v.F32)
		return biasedNibble(words, column%codesInWord).Sub(terms[1]).Mul(terms[0])
	}
}

// biasedNibble returns one nibble of each word, plus [kernel.ColumnZeroBias], as a float.
func biasedNibble(words v.Vec, nibble int) v.Vec {
	bias := words.Program().Vec(v.F32, v.Float(kernel.ColumnZeroBias)).As(v.U32)
	switch nibble {
	case 0:
		return bias.OrMasked(words, v.Lit(15)).As(v.F32)
	case 7:
		return bias.Or(words.Shr(4 * nibble)).As(v.F32)
	}
	return bias.OrMasked(words.Shr(4*nibble), v.Lit(15)).As(v.F32)
}

// transposeWords takes as many columns as a vector has words, and stores their rows. Zips
// transpose each four within their segments, and then the segments are transposed.
func transposeWords(p *v.Program, nextColumn func() v.Vec, store func(row int, values v.Vec)) {
	const inSegment = 4
	var rows [inSegment][]v.Vec
	for range p.Target.Bytes() / 16 {
		column := func(v.Lane, int) v.Vec {
			p.EndPart() // AVX2 has no registers to mix more
			return nextColumn()
		}
		for i, row := range zipRows(v.U32, column, 0, inSegment) {
			rows[i] = append(rows[i], row.As(v.U32))
		}
		p.EndPart()
	}
	for i, vectors := range rows {
		for left := len(vectors); left > 1; left /= 2 {
			var evens, odds []v.Vec
			for pair := range slices.Chunk(vectors, 2) {
				even, odd := pair[0].UnzipSegments(pair[1])
				evens, odds = append(evens, even), append(odds, odd)
			}
			vectors = slices.Concat(evens, odds)
		}
		for segment, values := range vectors {
			store(segment*inSegment+i, values)
		}
		p.EndPart()
	}
}

// alternateHalves takes the shorts of x from its lower and its upper half in turn.
func alternateHalves(x v.Vec) v.Vec {
	if p := x.Program(); p.Target.Permutes {
		return p.Vec(v.U16, v.Lanes(v.U16, func(i int) int { return i/2 + i%2*16 })).Permute(x)
	}
	return x.Deal(2).Shuffle(v.Bytes{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15})
}

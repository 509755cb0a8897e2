package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The kernels for luma and chroma keep bytes as Deal(4) leaves them, so that
// nothing between a load and a store crosses a segment.
func init() {
	define("decodeSemiPlanar", func(p *v.Program, k *kernel.DecodeParams) { decodeRows(p, k, 1, pairTerms(k, loadDealt(p, 2))) })
	define("decodeSemiPlanarRows", func(p *v.Program, k *kernel.DecodeParams) { decodeRows(p, k, 2, pairTerms(k, loadDealt(p, 4))) })
	define("decodePlanar", func(p *v.Program, k *kernel.DecodeParams) { decodeRows(p, k, 1, planarTerms(p, k, 2)) })
	define("decodePlanarRows", func(p *v.Program, k *kernel.DecodeParams) { decodeRows(p, k, 2, planarTerms(p, k, 4)) })
	define("decodePacked", func(p *v.Program, k *kernel.DecodeParams) {
		luma, chroma := loadSorted(p, src, &k.Sort)
		terms := pairTerms(k, chroma)
		storeColours(p, dst, withOffset(k, scaleLuma(k, bytesOf(luma))), terms, terms)
	})
	define("decodeFullChroma", func(p *v.Program, k *kernel.DecodeParams) {
		a, b := bytesOf(loadDealt(p, second).Xor(v.Lit(0x8080))), bytesOf(loadDealt(p, third).Xor(v.Lit(0x8080)))
		storeColours(p, dst, withOffset(k, scaleLuma(k, bytesOf(loadDealt(p, src)))), chromaTerms(k, a[0], b[0]), chromaTerms(k, a[1], b[1]))
	})
	define("decodeGray", decodeGray)
	define("decodeWords", func(p *v.Program, k *kernel.DecodeParams) {
		a, b := loadSorted(p, second, &k.A)
		terms := wordTerms(k, raiseWords(a, &k.Word), raiseWords(b, &k.Word))
		decodeWords(p, k, terms, terms)
	})
	define("decodePlanarWords", func(p *v.Program, k *kernel.DecodeParams) {
		terms := wordTerms(k, raiseWords(loadDealt(p, second), &k.Word), raiseWords(loadDealt(p, third), &k.Word))
		decodeWords(p, k, terms, terms)
	})
	define("decodeFullWords", func(p *v.Program, k *kernel.DecodeParams) {
		a, b := loadWords(p, k, second), loadWords(p, k, third)
		decodeWords(p, k, wordTerms(k, a[0], b[0]), wordTerms(k, a[1], b[1]))
	})
}

func loadDealt(p *v.Program, operand int) v.Vec { return p.Load(operand, v.U16).Deal(4) }

// loadSorted reads two vectors and returns the halves that a table sorts their
// segments into, as loadDealt would give them.
func loadSorted(p *v.Program, operand int, sort *kernel.Table) (low, high v.Vec) {
	next := func() v.Vec { return p.Load(operand, v.U64).Deal(2).Shuffle(v.Param(sort)) }
	a, b := next(), next()
	return a.ZipLow(b).As(v.U16), a.ZipHigh(b).As(v.U16)
}

// bytesOf returns the even and the odd bytes, at the top of 16-bit lanes.
func bytesOf(x v.Vec) [2]v.Vec { return [2]v.Vec{x.Shl(8), x.And(v.Lit(0xff00))} }

func scaleLuma(k *kernel.DecodeParams, y [2]v.Vec) [2]v.Vec {
	return [2]v.Vec{y[0].MulHigh(v.Param(&k.Luma)).As(v.I16), y[1].MulHigh(v.Param(&k.Luma)).As(v.I16)}
}

func withOffset(k *kernel.DecodeParams, y [2]v.Vec) [2]v.Vec {
	return [2]v.Vec{y[0].Add(v.Param(&k.Offset)), y[1].Add(v.Param(&k.Offset))}
}

// chromaTerms returns what signed chroma, at the top of each lane, adds to each
// colour, in 64ths of a code.
func chromaTerms(k *kernel.DecodeParams, a, b v.Vec) [3]v.Vec {
	term := func(x v.Vec, weight *kernel.Splat) v.Vec { return x.As(v.I16).MulRound(v.Param(weight)) }
	return [3]v.Vec{term(a, &k.First), term(a, &k.MiddleA).Add(term(b, &k.MiddleB)), term(b, &k.Last)}
}

func pairTerms(k *kernel.DecodeParams, pairs v.Vec) [3]v.Vec {
	centred := pairs.Xor(v.Lit(0x8080))
	return chromaTerms(k, centred.Shuffle(v.Param(&k.A)), centred.Shuffle(v.Param(&k.B)))
}

func planarTerms(p *v.Program, k *kernel.DecodeParams, first int) [3]v.Vec {
	next := func(operand int) v.Vec { return p.LoadWide(operand, 8, v.U16).Deal(4).Shl(8).Xor(v.Lit(0x8000)) }
	return chromaTerms(k, next(first), next(first+1))
}

// decodeRows adds the offset to whichever has fewer vectors, luma or the terms.
func decodeRows(p *v.Program, k *kernel.DecodeParams, rows int, terms [3]v.Vec) {
	for i := 0; i < len(terms) && rows > 1; i++ {
		terms[i] = terms[i].Add(v.Param(&k.Offset))
	}
	for row := range rows {
		luma := scaleLuma(k, bytesOf(loadDealt(p, rows+row)))
		if rows == 1 {
			luma = withOffset(k, luma)
		}
		storeColours(p, row, luma, terms, terms)
	}
}

// decodeGray packs the even and the odd pixels into the halves of each segment, from
// which four shuffles spread them.
func decodeGray(p *v.Program, k *kernel.DecodeParams) {
	luma := withOffset(k, scaleLuma(k, bytesOf(loadDealt(p, src))))
	grays := luma[0].Shr(6).PackUnsigned(luma[1].Shr(6))
	for quarter := range 4 {
		var spread v.Bytes
		for i := range spread {
			pixel := 4*quarter + i/4
			spread[i] = byte(pixel%2*8 + pixel/2)
		}
		p.Store(dst, grays.Shuffle(spread).As(v.U32).Or(v.Lit(0xff000000)))
	}
}

// loadWords returns the even and the odd samples of two vectors, at the top of their lanes.
func loadWords(p *v.Program, k *kernel.DecodeParams, operand int) [2]v.Vec {
	even, odd := loadSorted(p, operand, &k.Sort)
	return [2]v.Vec{raiseWords(even, &k.Word), raiseWords(odd, &k.Word)}
}

func wordTerms(k *kernel.DecodeParams, a, b v.Vec) [3]v.Vec {
	return chromaTerms(k, a.Xor(v.Lit(0x8000)), b.Xor(v.Lit(0x8000)))
}

func decodeWords(p *v.Program, k *kernel.DecodeParams, evenTerms, oddTerms [3]v.Vec) {
	storeColours(p, dst, withOffset(k, scaleLuma(k, loadWords(p, k, src))), evenTerms, oddTerms)
}

// storeColours works on even and odd pixels apart, so that the two can share
// their chroma terms without a shuffle.
func storeColours(p *v.Program, operand int, luma [2]v.Vec, evenTerms, oddTerms [3]v.Vec) {
	zipHalves := v.Bytes{0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15}
	var colours [3]v.Vec
	for i := range colours {
		colours[i] = luma[0].AddSat(evenTerms[i]).Shr(6).PackUnsigned(luma[1].AddSat(oddTerms[i]).Shr(6)).Shuffle(zipHalves)
	}
	front, back := colours[0].Zip(colours[1]), colours[2].Zip(v.Lit(0xff))
	for i := range front {
		p.Store(operand, front[i].Zip(back[i])...)
	}
}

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
		luma, chroma := loadSorted(p, k, src)
		terms := pairTerms(k, chroma)
		storeColours(p, dst, withOffset(k, scaleLuma(k, bytesOf(luma))), terms, terms)
	})
	define("decodeFullChroma", func(p *v.Program, k *kernel.DecodeParams) {
		a, b := bytesOf(loadDealt(p, second).Xor(v.Lit(0x8080))), bytesOf(loadDealt(p, third).Xor(v.Lit(0x8080)))
		storeColours(p, dst, withOffset(k, scaleLuma(k, bytesOf(loadDealt(p, src)))), chromaTerms(k, a[0], b[0]), chromaTerms(k, a[1], b[1]))
	})
	define("decodeWords", decodeWords)
	define("encodePacked", func(p *v.Program, k *kernel.EncodeParams) {
		luma, chroma := encodeRows(p, k, src)
		for _, pixels := range luma[0].Zip(chroma) {
			p.Store(dst, pixels.Shuffle(v.Param(&k.Order)).Collect(2))
		}
	})
	define("encodeOneRow", func(p *v.Program, k *kernel.EncodeParams) { p.Store(1, encodeLuma(p, k, 2)) })
	define("encodeTwoRows", func(p *v.Program, k *kernel.EncodeParams) { p.Store(2, encodeLuma(p, k, 3, 4)) })
	define("encodePlanarRows", func(p *v.Program, k *kernel.EncodeParams) {
		next := func() v.Vec { return encodeLuma(p, k, 4, 5).Shuffle(v.Param(&k.Order)).As(v.U64) }
		a, b := next(), next()
		p.Store(2, a.ZipLow(b).Collect(2))
		p.Store(3, a.ZipHigh(b).Collect(2))
	})
	definePlain("clampColours", func(p *v.Program) {
		for i := range 3 {
			p.Store(i, clampToUnit(p.Load(3+i, v.F32)))
		}
	})
	define("mixColours", mixColours)
	definePlain("meanOfTwo", func(p *v.Program) { p.Store(dst, p.Load(src, v.U8).Average(p.Load(second, v.U8))) })
	define("meanOfFour", meanOfFour)
}

func loadDealt(p *v.Program, operand int) v.Vec { return p.Load(operand, v.U16).Deal(4) }

// loadSorted reads two vectors and returns the halves that k.Sort sorts their
// segments into, as loadDealt would give them.
func loadSorted(p *v.Program, k *kernel.DecodeParams, operand int) (low, high v.Vec) {
	next := func() v.Vec { return p.Load(operand, v.U64).Deal(2).Shuffle(v.Param(&k.Sort)) }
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

func decodeWords(p *v.Program, k *kernel.DecodeParams) {
	next := func(operand int) [2]v.Vec {
		even, odd := loadSorted(p, k, operand)
		return [2]v.Vec{even.And(v.Param(&k.Mask)), odd.And(v.Param(&k.Mask))}
	}
	chroma := next(second)
	a, b := chroma[0].Xor(v.Lit(0x8000)), chroma[1].Xor(v.Lit(0x8000))
	terms := chromaTerms(k, a, b)
	storeColours(p, dst, withOffset(k, scaleLuma(k, next(src))), terms, terms)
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

// encodeLuma stores the luma of each row and returns their chroma, in order.
func encodeLuma(p *v.Program, k *kernel.EncodeParams, rows ...int) v.Vec {
	luma, chroma := encodeRows(p, k, rows...)
	for i, y := range luma {
		p.Store(i, y.Collect(4))
	}
	return chroma.Collect(4)
}

// encodeRows gets 15-bit weights from byte multiplies: small factors set the
// ratio of two neighbouring bytes, and a word scales their sum. That gives gray
// in 32nds of a code. Chroma is then red and blue less gray, as it is defined.
func encodeRows(p *v.Program, k *kernel.EncodeParams, rows ...int) (luma []v.Vec, chroma v.Vec) {
	swapWords := v.Bytes{2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13}
	weigh := func(pixels v.Vec) v.Vec {
		return pixels.MulAddBytes(v.Param(&k.Ratio)).MulAddPairs(v.Param(&k.Share)).Shr(16)
	}
	lumaWords := make([][2]v.Vec, len(rows))
	var chromaWords [2]v.Vec
	for half := range 2 {
		var grays, colours v.Vec
		for r, row := range rows {
			a, b := p.Load(row, v.U64), p.Load(row, v.U64)
			gray := weigh(a).PackSigned(weigh(b))
			colour := a.Shuffle(v.Param(&k.Colours)).ZipLow(b.Shuffle(v.Param(&k.Colours))).MulAddBytes(v.Lit(32))
			lumaWords[r][half] = gray.As(v.U16).Add(v.Param(&k.Offset)).MulHigh(v.Param(&k.Scale))
			if r > 0 {
				gray, colour = gray.Add(grays), colour.Add(colours)
			}
			grays, colours = gray, colour
		}
		difference := colours.Sub(grays).Sub(grays.Shuffle(swapWords))
		chromaWords[half] = difference.MulHigh(v.Param(&k.Chroma)).MulRound(v.Lit(1024 / len(rows)))
	}
	for _, words := range lumaWords {
		luma = append(luma, words[0].PackUnsigned(words[1]))
	}
	return luma, chromaWords[0].PackSigned(chromaWords[1]).Xor(v.Lit(0x80)).As(v.U8)
}

func clampToUnit(x v.Vec) v.Vec { return x.Max(v.Float(0)).Min(v.Float(1)) }

func mixColours(p *v.Program, k *kernel.MixParams) {
	sum := p.Vec(v.F32, v.Param(&k.Offset))
	for i := range 3 {
		sum = sum.Add(p.Load(src+i, v.F32).Mul(v.Param(&k.Weights[i])))
	}
	p.Store(dst, clampToUnit(sum))
}

// meanOfFour adds the rows as words, and neighbours with a multiply-add that
// also changes the depth.
func meanOfFour(p *v.Program, k *kernel.MeanParams) {
	next := func(operand int) v.Vec { return p.Load(operand, v.U16).ShrBy(&k.FromShift) }
	mean := narrow(16, func() v.Vec {
		return next(src).Add(next(second)).As(v.I16).MulAddPairs(v.Param(&k.Scale)).Add(v.Param(&k.Offset)).Shr(14)
	})
	p.Store(dst, mean.Min(v.Param(&k.Largest)).ShlBy(&k.ToShift))
}

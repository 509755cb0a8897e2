package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// yuvs are the kernels for luma and chroma. They keep bytes as Deal(4) leaves
// them, so that nothing between a load and a store crosses a segment.
func yuvs() []v.Kernel {
	return []v.Kernel{
		kernel("decodeSemiPlanar", 32, func(p *v.Program) { decodeRows(p, 1, pairTerms(loadDealt(p, 2))) }),
		kernel("decodeSemiPlanarRows", 32, func(p *v.Program) { decodeRows(p, 2, pairTerms(loadDealt(p, 4))) }),
		kernel("decodePlanar", 32, func(p *v.Program) { decodeRows(p, 1, planarTerms(p, 2)) }),
		kernel("decodePlanarRows", 32, func(p *v.Program) { decodeRows(p, 2, planarTerms(p, 4)) }),
		kernel("decodePacked", 32, func(p *v.Program) {
			luma, chroma := loadSorted(p, src)
			terms := pairTerms(chroma)
			storeColours(p, dst, withOffset(scaleLuma(bytesOf(luma))), terms, terms)
		}),
		kernel("decodeFullChroma", 32, func(p *v.Program) {
			a, b := bytesOf(loadDealt(p, second).Xor(v.Lit(0x8080))), bytesOf(loadDealt(p, third).Xor(v.Lit(0x8080)))
			storeColours(p, dst, withOffset(scaleLuma(bytesOf(loadDealt(p, src)))), chromaTerms(a[0], b[0]), chromaTerms(a[1], b[1]))
		}),
		kernel("decodeWords", 32, decodeWords),
		kernel("encodePacked", 16, func(p *v.Program) {
			luma, chroma := encodeRows(p, src)
			for _, pixels := range luma[0].Zip(chroma) {
				p.Store(dst, pixels.Shuffle(v.Table(1)).Collect(2))
			}
		}),
		kernel("encodeOneRow", 8, func(p *v.Program) { p.Store(1, encodeLuma(p, 2)) }),
		kernel("encodeTwoRows", 8, func(p *v.Program) { p.Store(2, encodeLuma(p, 3, 4)) }),
		kernel("encodePlanarRows", 16, func(p *v.Program) {
			next := func() v.Vec { return encodeLuma(p, 4, 5).Shuffle(v.Table(2)).As(v.U64) }
			a, b := next(), next()
			p.Store(2, a.ZipLow(b).Collect(2))
			p.Store(3, a.ZipHigh(b).Collect(2))
		}),
		kernel("clampColours", 32, func(p *v.Program) {
			for i := range 3 {
				p.Store(i, clampToUnit(p.Load(3+i, v.F32)))
			}
		}),
		kernel("mixColours", 32, mixColours),
		kernel("meanOfTwo", 8, func(p *v.Program) { p.Store(dst, p.Load(src, v.U8).Average(p.Load(second, v.U8))) }),
		kernel("meanOfFour", 16, meanOfFour),
	}
}

func loadDealt(p *v.Program, operand int) v.Vec { return p.Load(operand, v.U16).Deal(4) }

// loadSorted reads two vectors and returns the halves that Table(2) sorts their
// segments into, as loadDealt would give them.
func loadSorted(p *v.Program, operand int) (low, high v.Vec) {
	next := func() v.Vec { return p.Load(operand, v.U64).Deal(2).Shuffle(v.Table(2)) }
	a, b := next(), next()
	return a.ZipLow(b).As(v.U16), a.ZipHigh(b).As(v.U16)
}

// bytesOf returns the even and the odd bytes, at the top of 16-bit lanes.
func bytesOf(x v.Vec) [2]v.Vec { return [2]v.Vec{x.Shl(8), x.And(v.Lit(0xff00))} }

func scaleLuma(y [2]v.Vec) [2]v.Vec {
	return [2]v.Vec{y[0].MulHigh(v.Param("Weight", 0)).As(v.I16), y[1].MulHigh(v.Param("Weight", 0)).As(v.I16)}
}

func withOffset(y [2]v.Vec) [2]v.Vec {
	return [2]v.Vec{y[0].Add(v.Param("Offset")), y[1].Add(v.Param("Offset"))}
}

// chromaTerms returns what signed chroma, at the top of each lane, adds to each
// colour, in 64ths of a code.
func chromaTerms(a, b v.Vec) [3]v.Vec {
	term := func(x v.Vec, i int) v.Vec { return x.As(v.I16).MulRound(v.Param("Weight", i)) }
	return [3]v.Vec{term(a, 1), term(a, 2).Add(term(b, 3)), term(b, 4)}
}

func pairTerms(pairs v.Vec) [3]v.Vec {
	centred := pairs.Xor(v.Lit(0x8080))
	return chromaTerms(centred.Shuffle(v.Table(0)), centred.Shuffle(v.Table(1)))
}

func planarTerms(p *v.Program, first int) [3]v.Vec {
	next := func(operand int) v.Vec { return p.LoadWide(operand, 8, v.U16).Deal(4).Shl(8).Xor(v.Lit(0x8000)) }
	return chromaTerms(next(first), next(first+1))
}

// decodeRows adds the offset to whichever has fewer vectors, luma or the terms.
func decodeRows(p *v.Program, rows int, terms [3]v.Vec) {
	for i := 0; i < len(terms) && rows > 1; i++ {
		terms[i] = terms[i].Add(v.Param("Offset"))
	}
	for row := range rows {
		luma := scaleLuma(bytesOf(loadDealt(p, rows+row)))
		if rows == 1 {
			luma = withOffset(luma)
		}
		storeColours(p, row, luma, terms, terms)
	}
}

func decodeWords(p *v.Program) {
	next := func(operand int) [2]v.Vec {
		even, odd := loadSorted(p, operand)
		return [2]v.Vec{even.And(v.Param("Mask")), odd.And(v.Param("Mask"))}
	}
	chroma := next(second)
	a, b := chroma[0].Xor(v.Lit(0x8000)), chroma[1].Xor(v.Lit(0x8000))
	terms := chromaTerms(a, b)
	storeColours(p, dst, withOffset(scaleLuma(next(src))), terms, terms)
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
func encodeLuma(p *v.Program, rows ...int) v.Vec {
	luma, chroma := encodeRows(p, rows...)
	for i, y := range luma {
		p.Store(i, y.Collect(4))
	}
	return chroma.Collect(4)
}

// encodeRows gets 15-bit weights from byte multiplies: small factors set the
// ratio of two neighbouring bytes, and a word scales their sum. That gives gray
// in 32nds of a code. Chroma is then red and blue less gray, as it is defined.
func encodeRows(p *v.Program, rows ...int) (luma []v.Vec, chroma v.Vec) {
	swapWords := v.Bytes{2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13}
	weigh := func(pixels v.Vec) v.Vec {
		return pixels.MulAddBytes(v.Param("Weight", 0)).MulAddPairs(v.Param("Weight", 1)).Shr(16)
	}
	lumaWords := make([][2]v.Vec, len(rows))
	var chromaWords [2]v.Vec
	for half := range 2 {
		var grays, colours v.Vec
		for r, row := range rows {
			a, b := p.Load(row, v.U64), p.Load(row, v.U64)
			gray := weigh(a).PackSigned(weigh(b))
			colour := a.Shuffle(v.Table(0)).ZipLow(b.Shuffle(v.Table(0))).MulAddBytes(v.Lit(32))
			lumaWords[r][half] = gray.As(v.U16).Add(v.Param("Offset")).MulHigh(v.Param("Scale"))
			if r > 0 {
				gray, colour = gray.Add(grays), colour.Add(colours)
			}
			grays, colours = gray, colour
		}
		difference := colours.Sub(grays).Sub(grays.Shuffle(swapWords))
		chromaWords[half] = difference.MulHigh(v.Param("Weight", 2)).MulRound(v.Lit(1024 / len(rows)))
	}
	for _, words := range lumaWords {
		luma = append(luma, words[0].PackUnsigned(words[1]))
	}
	return luma, chromaWords[0].PackSigned(chromaWords[1]).Xor(v.Lit(0x80)).As(v.U8)
}

func clampToUnit(x v.Vec) v.Vec { return x.Max(v.Float(0)).Min(v.Float(1)) }

func mixColours(p *v.Program) {
	sum := p.Vec(v.F32, v.Param("Offset"))
	for i := range 3 {
		sum = sum.Add(p.Load(src+i, v.F32).Mul(v.Param("Weight", i)))
	}
	p.Store(dst, clampToUnit(sum))
}

// meanOfFour adds the rows as words, and neighbours with a multiply-add that
// also changes the depth.
func meanOfFour(p *v.Program) {
	next := func(operand int) v.Vec { return p.Load(operand, v.U16).ShrBy("Shift") }
	mean := narrow(16, func() v.Vec {
		return next(src).Add(next(second)).As(v.I16).MulAddPairs(v.Param("Scale")).Add(v.Param("Offset")).Shr(14)
	})
	p.Store(dst, mean.Min(v.Param("High")).ShlBy("PutShift"))
}

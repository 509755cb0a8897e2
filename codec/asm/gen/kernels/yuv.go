package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// yuvs are the kernels for luma and chroma. They keep bytes as Deal(4) leaves
// them, so that nothing between a load and a store crosses a segment.
func yuvs() []v.Kernel {
	return []v.Kernel{
		kernel("decodeSemiPlanar", 32, func(p *v.Program) {
			decodePairs(p, p.Load(src, v.U16).Deal(4), p.Load(second, v.U16).Deal(4))
		}),
		kernel("decodePacked", 32, func(p *v.Program) {
			next := func() v.Vec { return p.Load(src, v.U64).Deal(2).Shuffle(v.Table(2)) }
			a, b := next(), next()
			decodePairs(p, a.ZipLow(b).As(v.U16), a.ZipHigh(b).As(v.U16))
		}),
		kernel("decodePlanar", 32, func(p *v.Program) {
			next := func(operand int) v.Vec { return p.LoadWide(operand, 8, v.U16).Deal(4).Shl(8).Xor(v.Lit(0x8000)) }
			terms := chromaTerms(next(second), next(third))
			storeColours(p, p.Load(src, v.U16).Deal(4), terms, terms)
		}),
		kernel("decodeFullChroma", 32, func(p *v.Program) {
			next := func(operand int) v.Vec { return p.Load(operand, v.U16).Deal(4).Xor(v.Lit(0x8080)) }
			a, b := next(second), next(third)
			even, odd := chromaTerms(a.Shl(8), b.Shl(8)), chromaTerms(a.And(highByte), b.And(highByte))
			storeColours(p, p.Load(src, v.U16).Deal(4), even, odd)
		}),
		kernel("encodePacked", 16, func(p *v.Program) {
			luma, chroma := encodeRows(p, src)
			for _, pixels := range luma[0].Zip(chroma) {
				p.Store(dst, pixels.Shuffle(v.Table(0)).Collect(2))
			}
		}),
		kernel("encodeOneRow", 8, func(p *v.Program) { encodePlanes(p, 2) }),
		kernel("encodeTwoRows", 8, func(p *v.Program) { encodePlanes(p, 3, 4) }),
		kernel("mixColours", 32, mixColours),
		kernel("meanOfTwo", 8, func(p *v.Program) { p.Store(dst, p.Load(src, v.U8).Average(p.Load(second, v.U8))) }),
		kernel("meanOfFour", 16, meanOfFour),
	}
}

const highByte = v.Lit(0xff00)

// decodePairs takes, in each lane, the luma and the chroma of two pixels.
func decodePairs(p *v.Program, luma, chroma v.Vec) {
	centred := chroma.Xor(v.Lit(0x8080))
	terms := chromaTerms(centred.Shuffle(v.Table(0)), centred.Shuffle(v.Table(1)))
	storeColours(p, luma, terms, terms)
}

// chromaTerms returns what signed chroma, in the high byte of each lane, adds
// to each colour, in 64ths of a code.
func chromaTerms(a, b v.Vec) [3]v.Vec {
	term := func(x v.Vec, i int) v.Vec { return x.As(v.I16).MulRound(v.Param("Weight", i)) }
	return [3]v.Vec{term(a, 1), term(a, 2).Add(term(b, 3)), term(b, 4)}
}

// storeColours works on even and odd pixels apart, so that the two can share
// their chroma terms without a shuffle.
func storeColours(p *v.Program, luma v.Vec, evenTerms, oddTerms [3]v.Vec) {
	scale := func(y v.Vec) v.Vec { return y.MulHigh(v.Param("Weight", 0)).As(v.I16).Add(v.Param("Offset")) }
	even, odd := scale(luma.Shl(8)), scale(luma.And(highByte))
	var colours [3]v.Vec
	for i := range colours {
		colours[i] = even.AddSat(evenTerms[i]).Shr(6).PackUnsigned(odd.AddSat(oddTerms[i]).Shr(6)).Shuffle(zipHalves)
	}
	front, back := colours[0].Zip(colours[1]), colours[2].Zip(v.Lit(0xff))
	for i := range front {
		p.Store(dst, front[i].Zip(back[i])...)
	}
}

var zipHalves = v.Bytes{0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15}

func encodePlanes(p *v.Program, rows ...int) {
	luma, chroma := encodeRows(p, rows...)
	for i, y := range luma {
		p.Store(i, y.Shuffle(v.Bytes{0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15}).Collect(4))
	}
	p.Store(len(rows), chroma.Collect(4))
}

// encodeRows widens pixels once, for luma and chroma both. It takes each four
// in the order 0, 2, 1, 3, so that adding the halves of a segment adds
// neighbours, and returns their luma in that order.
func encodeRows(p *v.Program, rows ...int) (luma []v.Vec, chroma v.Vec) {
	const z = 0x80
	widen := [2]v.Bytes{{0, z, 1, z, 8, z, 9, z, 4, z, 5, z, 12, z, 13, z}, {2, z, 3, z, 10, z, 11, z, 6, z, 7, z, 14, z, 15, z}}
	weigh := func(words [2]v.Vec, output int, bias v.Arg, shift int) v.Vec {
		return words[0].MulAddPairs(v.Param("Weight", 2*output)).Add(words[1].MulAddPairs(v.Param("Weight", 2*output+1))).Add(bias).Shr(shift)
	}
	lumaWords := make([][2]v.Vec, len(rows))
	var chromaWords [2]v.Vec
	for half := range 2 {
		var columns [2][2]v.Vec
		for r, row := range rows {
			var y [2]v.Vec
			for i := range y {
				pixels := p.Load(row, v.I16)
				words := [2]v.Vec{pixels.Shuffle(widen[0]), pixels.Shuffle(widen[1])}
				y[i] = weigh(words, 0, v.Param("Offset"), 15)
				if r > 0 {
					words = [2]v.Vec{words[0].Add(columns[i][0]), words[1].Add(columns[i][1])}
				}
				columns[i] = words
			}
			lumaWords[r][half] = y[0].PackSigned(y[1])
		}
		var sums [2]v.Vec
		for i := range sums {
			left, right := columns[0][i].As(v.U64), columns[1][i]
			sums[i] = left.ZipLow(right).As(v.I16).Add(left.ZipHigh(right))
		}
		shift := 15 + len(rows)
		centre := v.Lit(257 << (shift - 1))
		chromaWords[half] = weigh(sums, 1, centre, shift).PackSigned(weigh(sums, 2, centre, shift))
	}
	for _, words := range lumaWords {
		luma = append(luma, words[0].PackUnsigned(words[1]))
	}
	return luma, chromaWords[0].PackUnsigned(chromaWords[1]).Shuffle(v.Bytes{0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15})
}

func mixColours(p *v.Program) {
	unit := func(x v.Vec) v.Vec { return x.Max(v.Float(0)).Min(v.Float(1)) }
	sum := p.Vec(v.F32, v.Param("Offset"))
	for i := range 3 {
		sum = sum.Add(unit(p.Load(src+i, v.F32)).Mul(v.Param("Weight", i)))
	}
	p.Store(dst, unit(sum))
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

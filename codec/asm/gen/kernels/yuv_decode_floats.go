package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// These kernels work on even and odd pixels apart, which can then share their chroma
// without a shuffle. The chain from a sample to a pixel is long, so they take each step
// on all their vectors before the next, which keeps the processor's units busy.
func init() {
	for name, load := range map[string]func(p *v.Program, first int) (luma, cb, cr []v.Vec){
		"Planar": func(p *v.Program, first int) (luma, cb, cr []v.Vec) {
			return evenAndOdd(loadRounds(p, first, 8, v.U16)), loadRounds(p, first+1, 8, v.U32), loadRounds(p, first+2, 8, v.U32)
		},
		"Words": func(p *v.Program, first int) (luma, cb, cr []v.Vec) {
			luma, cb = evenAndOdd(loadRounds(p, first, 16, v.U16)), loadRounds(p, first+1, 16, v.U16)
			return luma, cb, each(cb, upperHalves)
		},
		"PlanarWords": func(p *v.Program, first int) (luma, cb, cr []v.Vec) {
			return evenAndOdd(loadRounds(p, first, 16, v.U16)), loadRounds(p, first+1, 16, v.U32), loadRounds(p, first+2, 16, v.U32)
		},
		"FullWords": func(p *v.Program, first int) (luma, cb, cr []v.Vec) {
			next := func(operand int) []v.Vec { return evenAndOdd(loadRounds(p, operand, 16, v.U16)) }
			return next(first), next(first + 1), next(first + 2)
		},
	} {
		define("floatsOf"+name, func(p *v.Program, k *kernel.FloatDecodeParams) {
			luma, cb, cr := load(p, 3)
			storeFloats(p, sumColours(k, luma, cb, cr))
		})
		define("tensOf"+name, func(p *v.Program, k *kernel.FloatDecodeParams) {
			luma, cb, cr := load(p, src)
			storeTens(p, k, sumColours(k, luma, cb, cr))
		})
	}
}

func each(xs []v.Vec, step func(v.Vec) v.Vec) (results []v.Vec) {
	for _, x := range xs {
		results = append(results, step(x))
	}
	return results
}

// loadRounds reads samples of the given bits into lanes, of two vectors where there are
// registers for them. Otherwise it deals one, for the zip that puts even and odd pixels in turn.
func loadRounds(p *v.Program, operand, bits int, lane v.Lane) []v.Vec {
	next := func() v.Vec {
		if bits == lane.Bits {
			return p.Load(operand, v.U32)
		}
		return p.LoadWide(operand, bits, lane).As(v.U32)
	}
	if p.Target.Permutes {
		return []v.Vec{next(), next()}
	}
	return []v.Vec{next().Deal(2)}
}

func upperHalves(words v.Vec) v.Vec { return words.Shr(16) }

// evenAndOdd puts each of two words at the bottom of a lane, in vectors that take turns.
func evenAndOdd(words []v.Vec) (both []v.Vec) {
	for _, w := range words {
		both = append(both, w, upperHalves(w))
	}
	return both
}

// fractions divides samples by the largest code. It leaves them where they lie in their
// words, and the divisor makes up for that.
func fractions(k *kernel.FloatDecodeParams, words []v.Vec) []v.Vec {
	codes := each(each(words, func(w v.Vec) v.Vec { return w.And(v.Param(&k.Mask)) }), v.Vec.ToFloat)
	return each(codes, func(code v.Vec) v.Vec {
		return divide(code, v.Param(&k.Divisor.Reciprocal), v.Param(&k.Divisor.Residue))
	})
}

func times(xs []v.Vec, weight v.Arg) []v.Vec {
	return each(xs, func(x v.Vec) v.Vec { return x.Mul(weight) })
}

// sumColours returns R, G and B. It takes chroma for each vector of luma, or for each two.
func sumColours(k *kernel.FloatDecodeParams, luma, cb, cr []v.Vec) [3][]v.Vec {
	luma = times(fractions(k, luma), v.Param(&k.Luma))
	cb, cr = fractions(k, cb), fractions(k, cr)
	colour := func(index int, terms ...[]v.Vec) []v.Vec {
		sums := each(luma, func(y v.Vec) v.Vec { return y.Add(v.Param(&k.Offsets[index])) })
		for _, term := range terms {
			for i := range sums {
				sums[i] = sums[i].Add(term[i*len(term)/len(sums)])
			}
		}
		return sums
	}
	red := colour(0, times(cr, v.Param(&k.RedV)))
	blue := colour(2, times(cb, v.Param(&k.BlueU)))
	green := colour(1, times(cb, v.Param(&k.GreenU)), times(cr, v.Param(&k.GreenV)))
	return [3][]v.Vec{red, green, blue}
}

func storeFloats(p *v.Program, colours [3][]v.Vec) {
	for operand, sums := range colours {
		sums = each(sums, clampToUnit)
		for i := 0; i < len(sums); i += 2 {
			if !p.Target.Permutes {
				p.Store(operand, sums[i].As(v.U32).Zip(sums[i+1])...)
				continue
			}
			for first := 0; first < 16; first += 8 {
				inTurn := v.Lanes(v.U32, func(lane int) int { return lane%2*16 + first + lane/2 })
				p.Store(operand, p.Vec(v.U32, inTurn).Pick(sums[i], sums[i+1]))
			}
		}
	}
}

// storeTens clamps colours after it has rounded them, and joins them, in 16-bit lanes,
// which hold twice as many.
func storeTens(p *v.Program, k *kernel.FloatDecodeParams, colours [3][]v.Vec) {
	codes := func(sums []v.Vec) (words []v.Vec) {
		rounded := each(times(sums, v.Float(1023)), v.Vec.RoundToInt)
		for i := 0; i < len(rounded); i += 2 {
			words = append(words, rounded[i].PackUnsigned(rounded[i+1]))
		}
		return each(words, func(w v.Vec) v.Vec { return w.Min(v.Lit(1023)) })
	}
	red, blue, green := codes(colours[0]), codes(colours[2]), codes(colours[1])
	for i := range green {
		first, last := blue[i], red[i]
		if p.Uses(v.Param(&k.RedFirst)) {
			difference := first.Xor(last)
			first, last = first.XorMasked(difference, v.Param(&k.RedFirst)), last.XorMasked(difference, v.Param(&k.RedFirst))
		}
		storeHalves(p, first.Or(green[i].Shl(10)), last.Shl(4).Or(v.Lit(0xc000)).Or(green[i].Shr(6)))
	}
}

// storeHalves joins the halves of pixels. Each segment has four even pixels and then four odd.
func storeHalves(p *v.Program, low, high v.Vec) {
	if !p.Target.Permutes {
		inTurn := v.Bytes{0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15}
		p.Store(dst, low.Shuffle(inTurn).Zip(high.Shuffle(inTurn))...)
		return
	}
	for first := 0; first < 32; first += 16 {
		places := v.Lanes(v.U16, func(i int) int {
			pixel := first + i/2
			return i%2*32 + pixel/8*8 + pixel%2*4 + pixel%8/2
		})
		p.Store(dst, p.Vec(v.U16, places).Pick(low, high))
	}
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	defineMerging("meanOfTwo", 2, false, func(p *v.Program, _ *struct{}, first int) v.Vec {
		return p.Load(first, v.U8).Average(p.Load(first+1, v.U8))
	})
	defineMerging("meanOfFourBytes", 2, true, meanOfFourBytes)
	defineMerging("shiftWords", 1, false, func(p *v.Program, k *kernel.ShiftParams, first int) v.Vec { return shiftToWords(p, k, first) })
	defineMerging("shiftToBytes", 1, true, func(p *v.Program, k *kernel.ShiftParams, first int) v.Vec { return shiftToBytes(p, k, first) })
	define("meanOfWords", func(p *v.Program, k *kernel.ShiftParams) { p.Store(dst, shiftToWords(p, k, src, second)) })
	define("meanToBytes", func(p *v.Program, k *kernel.ShiftParams) { p.Store(dst, shiftToBytes(p, k, src, second).Collect(2)) })
	define("shiftWordsFromPairs", func(p *v.Program, k *kernel.ShiftParams) {
		p.OnlyMoves()
		for i, words := range p.LoadInterleaved(2, v.U16, 2) {
			p.Store(i, placeWords(k, raiseWords(words, &k.From).AddSat(v.Param(&k.Half))))
		}
	})
	define("meanOfFour", meanOfFour)
	define("widenSamples", func(p *v.Program, k *kernel.WidenParams) { p.Store(dst, p.LoadWide(src, 8, v.U16).ShlBy(&k.Shift)) })
}

// defineMerging defines a kernel that stores what next makes of the inputs from the
// first on, and its twin that interleaves the results of two sets of inputs. If next
// packs two vectors into one, that is already in the order which a zip needs.
func defineMerging[P any](name string, inputs int, packs bool, next func(p *v.Program, k *P, first int) v.Vec) {
	define(name, func(p *v.Program, k *P) {
		samples := next(p, k, src)
		if packs {
			samples = samples.Collect(2)
		}
		p.Store(dst, samples)
	})
	define(name+"ToPairs", func(p *v.Program, k *P) {
		p.OnlyMoves()
		a, b := next(p, k, src), next(p, k, src+inputs)
		if !packs {
			a, b = a.Deal(2), b.Deal(2)
		}
		p.Store(dst, a.Zip(b)...)
	})
}

// raiseWords moves samples to the top of their lanes, and clears the bits below.
func raiseWords(words v.Vec, k *kernel.WordReader) v.Vec {
	return words.ShlBy(&k.Up).And(v.Param(&k.Mask))
}

// roundedSamples works at the top of the lanes, where the bits below a sample keep
// a mean exact, and a saturating addition both rounds and clamps.
func roundedSamples(p *v.Program, k *kernel.ShiftParams, rows []int) v.Vec {
	samples := raiseWords(p.Load(rows[0], v.U16), &k.From)
	if len(rows) == 2 {
		samples = samples.Average(raiseWords(p.Load(rows[1], v.U16), &k.From))
	}
	return samples.AddSat(v.Param(&k.Half))
}

func placeWords(k *kernel.ShiftParams, rounded v.Vec) v.Vec {
	return rounded.And(v.Param(&k.To.Mask)).ShrBy(&k.To.Up)
}

func shiftToWords(p *v.Program, k *kernel.ShiftParams, rows ...int) v.Vec {
	return placeWords(k, roundedSamples(p, k, rows))
}

func shiftToBytes(p *v.Program, k *kernel.ShiftParams, rows ...int) v.Vec {
	return roundedSamples(p, k, rows).Shr(8).PackUnsigned(roundedSamples(p, k, rows).Shr(8))
}

// meanOfFourBytes adds neighbours by multiplying them by 1, and divides by 4 with
// the multiplication that rounds.
func meanOfFourBytes(p *v.Program, _ *struct{}, first int) v.Vec {
	pairs := func(operand int) v.Vec { return p.Load(operand, v.U8).MulAddBytes(v.Lit(1)) }
	next := func() v.Vec { return pairs(first).Add(pairs(first + 1)).MulRound(v.Lit(1 << 13)) }
	return next().PackUnsigned(next())
}

// meanOfFour makes its words signed, so that a multiply-add can sum neighbours.
func meanOfFour(p *v.Program, k *kernel.MeanParams) {
	pairs := func(operand int) v.Vec {
		return p.Load(operand, v.U16).ShrBy(&k.FromShift).And(v.Param(&k.Mask)).Xor(v.Lit(0x8000)).As(v.I16).MulAddPairs(v.Lit(1))
	}
	mean := narrow(16, func() v.Vec {
		return pairs(src).Add(pairs(second)).Sub(v.Param(&k.Zero)).ToFloat().Mul(v.Param(&k.Slope)).Add(v.Param(&k.Offset)).TruncateToInt()
	})
	p.Store(dst, mean.Min(v.Param(&k.Largest)).ShlBy(&k.ToShift))
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("meanOfTwo", func(p *v.Program) { p.Store(dst, p.Load(src, v.U8).Average(p.Load(second, v.U8))) })
	definePlain("meanOfFourBytes", meanOfFourBytes)
	define("meanOfFour", meanOfFour)
	for i, names := range [][2]string{{"shiftWords", "shiftToBytes"}, {"meanOfWords", "meanToBytes"}} {
		define(names[0], func(p *v.Program, k *kernel.ShiftParams) {
			p.Store(dst, roundedSamples(p, k, 1+i).And(v.Param(&k.To.Mask)).ShrBy(&k.To.Up))
		})
		define(names[1], func(p *v.Program, k *kernel.ShiftParams) {
			p.Store(dst, roundedSamples(p, k, 1+i).Shr(8).PackUnsigned(roundedSamples(p, k, 1+i).Shr(8)).Collect(2))
		})
	}
	define("widenSamples", func(p *v.Program, k *kernel.WidenParams) { p.Store(dst, p.LoadWide(src, 8, v.U16).ShlBy(&k.Shift)) })
}

// raiseWords moves samples to the top of their lanes, and clears the bits below.
func raiseWords(words v.Vec, k *kernel.WordReader) v.Vec {
	return words.ShlBy(&k.Up).And(v.Param(&k.Mask))
}

// roundedSamples works at the top of the lanes, where the bits below a sample keep
// a mean exact, and a saturating addition both rounds and clamps.
func roundedSamples(p *v.Program, k *kernel.ShiftParams, inputs int) v.Vec {
	samples := raiseWords(p.Load(src, v.U16), &k.From)
	if inputs == 2 {
		samples = samples.Average(raiseWords(p.Load(second, v.U16), &k.From))
	}
	return samples.AddSat(v.Param(&k.Half))
}

// meanOfFourBytes adds neighbours by multiplying them by 1, and divides by 4 with
// the multiplication that rounds.
func meanOfFourBytes(p *v.Program) {
	pairs := func(operand int) v.Vec { return p.Load(operand, v.U8).MulAddBytes(v.Lit(1)) }
	next := func() v.Vec { return pairs(src).Add(pairs(second)).MulRound(v.Lit(1 << 13)) }
	p.Store(dst, next().PackUnsigned(next()).Collect(2))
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

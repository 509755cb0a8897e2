package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// This file finishes the kernels of block_codes.go that scale each code by itself.

// scaler returns what gives level·scale + bias for a group of the step.
func (s codeStep) scaler(group int) func(levels v.Vec) v.Vec {
	return s.scalerOf(func(factor int) v.Vec {
		operand, index := s.factorAt(factor, group)
		return s.p.LoadWordAt(operand, 4*index, v.F32)
	})
}

func (s codeStep) scalerOf(load func(factor int) v.Vec) func(levels v.Vec) v.Vec {
	scale := load(codeScales)
	if !s.hasBiases {
		return func(levels v.Vec) v.Vec { return levels.Mul(scale) }
	}
	bias := load(codeBiases)
	return func(levels v.Vec) v.Vec { return levels.MulAdd(scale, bias) }
}

// raisedLevels returns the levels plus 128, dealt as floatsOfLevels wants them.
func (s codeStep) raisedLevels(fields [][]v.Vec) []v.Vec {
	raised := fields[0]
	if !s.Shape.AreLevels() {
		raised = s.combine(fields, &s.k.RaisedLevels)
	}
	for i := range raised {
		if s.Shape.AreLevels() {
			raised[i] = raised[i].Xor(v.Lit(0x80))
		}
		if !s.p.Target.Permutes {
			raised[i] = raised[i].Deal(4)
		}
	}
	return raised
}

func (s codeStep) storeInOrder(raised []v.Vec) {
	var scale func(v.Vec) v.Vec
	lanes := 0
	next := func(levels v.Vec) v.Vec {
		if lanes%kernel.GroupSize == 0 {
			scale = s.scaler(lanes / kernel.GroupSize)
		}
		lanes += s.p.Target.Bytes() / 4
		return scale(levels)
	}
	for _, levels := range raised {
		quarter := floatsOfLevels(levels)
		s.storeTwo(next(quarter(0)), next(quarter(1)))
		s.storeTwo(next(quarter(2)), next(quarter(3)))
	}
}

func (s codeStep) storeTwo(a, b v.Vec) {
	switch s.To {
	case kernel.Float:
		s.p.Store(dst, a, b)
	case kernel.Half:
		s.p.StoreHalves(dst, a)
		s.p.StoreHalves(dst, b)
	default:
		s.p.Store(dst, ordinaryToBFloats(a, b))
	}
}

// floatsOfLevels gives each quarter of bytes that have 128 added. It makes a byte the
// end of the mantissa of 2^23, and subtracts.
func floatsOfLevels(raised v.Vec) func(quarter int) v.Vec {
	const twoToThe23 = 0x4b000000
	p := raised.Program()
	finish := func(x v.Vec) v.Vec { return x.As(v.F32).Sub(v.Float(1<<23 + 128)) }
	if p.Target.Permutes {
		return func(quarter int) v.Vec {
			index := v.Lanes(v.U8, func(i int) int {
				if i%4 == 0 {
					return 16*quarter + i/4
				}
				return 64 + i%4
			})
			return finish(p.Vec(v.U8, index).Pick(raised, p.Vec(v.U32, v.Lit(twoToThe23))))
		}
	}
	words := raised.Zip(v.Lit(0))
	return func(quarter int) v.Vec {
		if quarter%2 == 0 {
			return finish(words[quarter/2].ZipLow(v.Lit(twoToThe23 >> 16)))
		}
		return finish(words[quarter/2].ZipHigh(v.Lit(twoToThe23 >> 16)))
	}
}

func (s codeStep) dealtLevels(fields [][]v.Vec) []v.Vec {
	levels := fields[0][0]
	switch {
	case s.addsFields():
		levels = levels.Add(fields[1][0])
	case !s.Shape.AreLevels():
		levels = s.combine(fields, &s.k.Levels)[0]
	}
	return []v.Vec{s.dealInHalves(levels)}
}

// storeEvensAndOdds is for AVX2, whose shuffles are the first to run out. It computes the
// even and the odd values of a group apart, so that a shift and an OR put them in order.
//
// One shuffle widens a level. If it can be negative, it goes to the top of its lane, and
// the rounding takes the factor of 2^24 out again.
func (s codeStep) storeEvensAndOdds(levels []v.Vec) {
	place, round := 3, roundEnlarged
	if s.hasBiases {
		place, round = 0, roundBySplitting
	}
	scale := s.scaler(0)
	for group := range 2 {
		if group > 0 && !s.biasesAmongScales() {
			scale = s.scaler(group)
		}
		values := func(parity int) v.Vec {
			var index v.Bytes
			for i := range index {
				if index[i] = 0x80; i%4 == place {
					index[i] = byte(8*group + i/4*2 + parity)
				}
			}
			return round(scale(levels[0].Shuffle(index).ToFloat()))
		}
		s.p.Store(dst, joinUpperHalves(values(0), values(1)))
	}
}

// roundBySplitting rounds floats to the 8 bits of a bfloat16, as Dekker splits a number:
// x·2^16 − x has room for only that many bits of x. Ties go to even, and zeros keep their sign.
func roundBySplitting(x v.Vec) v.Vec {
	return x.MulSub(v.Float(0x1p16), x.MulSub(v.Float(0x1p16), x))
}

// roundEnlarged is roundBySplitting of x/2^24. Adding a zero clears the sign of one.
func roundEnlarged(x v.Vec) v.Vec {
	return x.MulSub(v.Float(0x1p-8), x.MulAdd(v.Float(0x1p-8-0x1p-24), v.Float(0)))
}

// joinUpperHalves alternates the bfloat16s of two vectors of rounded floats.
func joinUpperHalves(evens, odds v.Vec) v.Vec { return evens.As(v.U32).Shr(16).Or(odds) }

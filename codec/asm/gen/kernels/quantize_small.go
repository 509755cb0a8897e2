package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("quantizeHints", quantizeHints)
	for floatName, float := range map[string]kernel.FloatLayout{"Float": kernel.Float, "Half": kernel.Half, "BFloat": kernel.BFloat} {
		for intName, bits := range map[string]int{"Nibble": 4, "Byte": 8, "Short": 16} {
			define("dequantize"+intName+"To"+floatName, func(p *v.Program, k *kernel.MagicParams) { dequantizeSmallInt(p, k, float, bits) })
		}
		for intName, to := range map[string]kernel.Integer{"Byte": {Bits: 8}, "SignedByte": {Bits: 8, Signed: true}, "Short": {Bits: 16}} {
			define("quantize"+floatName+"To"+intName, func(p *v.Program, k *kernel.CodeParams) { quantizeToSmallInt(p, k, to, float) })
		}
	}
}

// hasPlainTerms asks for a second loop only where vectors are wide. With narrow
// ones, a group's terms serve several already.
func hasPlainTerms(p *v.Program, anyTerms *uint64) bool {
	return p.Target.Segments > 1 && !p.Uses(v.Param(anyTerms))
}

// loadCell fills a vector from an operand's next cell, and moves past it.
func loadCell(p *v.Program, operand int) (cell v.Vec) {
	for range 4 * kernel.GroupSize / p.Target.Bytes() {
		cell = p.LoadGroup(operand)
	}
	return cell
}

// blockTerm loads a term for a whole block.
func blockTerm(p *v.Program, operand int) v.Vec {
	term := loadCell(p, operand)
	p.LoadNothing(operand, 4*(kernel.BlockLanes/kernel.GroupSize-1))
	return term
}

// dequantizeSmallInt needs no conversion: a subtraction from a magic float leaves
// the code. A whole zero point goes into the same subtraction. Finite terms can
// give no NaN.
func dequantizeSmallInt(p *v.Program, k *kernel.MagicParams, to kernel.FloatLayout, bits int) {
	value := func(x v.Vec) v.Vec { return dequantize(x.Sub(v.Param(&k.Magic)), kernel.FloatForGroup) }
	lanes, plain := kernel.GroupSize, hasPlainTerms(p, &k.AnyTerms)
	// Where all lanes have the same terms, packing can undo the order that zips leave.
	zipped := plain && to == kernel.BFloat && !p.Target.Permutes
	if plain {
		zero, scale := blockTerm(p, zeros).Add(v.Param(&k.Magic)), blockTerm(p, scales)
		value, lanes = func(x v.Vec) v.Vec { return x.Sub(zero).Mul(scale) }, kernel.BlockLanes
	}
	if zipped && bits == 8 {
		dequantizeEvensAndOdds(p, k, value)
		return
	}
	for lanes > 0 {
		for x := loadMagicFloats(p, k, bits, zipped); len(x) > 0; x, lanes = x[2:], lanes-p.Target.Bytes()/2 {
			switch a, b := value(x[0].As(v.F32)), value(x[1].As(v.F32)); to {
			case kernel.Float:
				p.Store(dst, a, b)
			case kernel.Half:
				p.StoreHalves(dst, a)
				p.StoreHalves(dst, b)
			case kernel.BFloat:
				if plain && !zipped {
					p.Store(dst, ordinaryToBFloats(a, b))
					continue
				}
				halves := roundToUpperHalves(a, b)
				if !zipped {
					halves = inOrder(halves)
				}
				p.Store(dst, halves)
			}
		}
	}
}

// dequantizeEvensAndOdds takes a block of bytes with plain terms to bfloat16. With the even
// values in one vector and the odd in another, no shuffle follows the rounding.
func dequantizeEvensAndOdds(p *v.Program, k *kernel.MagicParams, value func(v.Vec) v.Vec) {
	const step = 16
	for at := 0; at < kernel.BlockLanes; at += step {
		codes := p.LoadAt(src, at)
		rounded := func(first int) v.Vec {
			x := codes.Shuffle(v.Lanes(v.U32, func(i int) int { return 0x80808000 | (2*i+first)%step }))
			return roundBySplitting(value(x.Xor(v.Param(&k.Magic)).As(v.F32)))
		}
		p.Store(dst, joinUpperHalves(rounded(0), rounded(1)))
	}
	p.LoadNothing(src, kernel.BlockLanes)
}

// loadMagicFloats flips the sign bits of a vector of codes, and puts each under the
// exponent of 2^23. If zipped, each two results are in the order of a zip of shorts.
func loadMagicFloats(p *v.Program, k *kernel.MagicParams, bits int, zipped bool) (floats []v.Vec) {
	const exponent = 0x4b00
	var x v.Vec
	if bits == 4 {
		pairs := p.LoadWide(src, 8, v.U16)
		x, bits = pairs.Or(pairs.Shl(4)).And(v.Lit(0x0f0f)).As(v.U8), 8
	} else {
		x = p.Load(src, unsigned(bits))
	}
	x, ways := x.Xor(v.Param(&k.Sign)), 32/bits
	if p.Target.Permutes {
		for way := range ways {
			index := v.Lanes(x.Lane(), func(i int) int {
				if i%ways == 0 {
					return 16*way + i/ways
				}
				return 16*ways + i
			})
			floats = append(floats, x.Like(index).Pick(x, p.Vec(v.U32, v.Lit(exponent<<16))))
		}
		return floats
	}
	if zipped {
		ways /= 2
	}
	if ways > 1 {
		x = x.Deal(ways)
	}
	shorts := []v.Vec{x}
	if bits == 8 {
		shorts = shorts[0].Zip(v.Lit(0))
	}
	for _, short := range shorts {
		floats = append(floats, short.Zip(v.Lit(exponent))...)
	}
	return floats
}

// quantizeToSmallInt limits codes from above while they are floats. From below, it
// moves the smallest code to zero, and lets the unsigned pack saturate.
func quantizeToSmallInt(p *v.Program, k *kernel.CodeParams, to kernel.Integer, from kernel.FloatLayout) {
	bits, rounds := to.Bits, 1
	if hasPlainTerms(p, &k.AnyTerms) {
		rounds = kernel.BlockLanes * bits / 8 / p.Target.Bytes()
		if p.Target.Speculates {
			quantizePlain(p, k, to, from, rounds)
			return
		}
	}
	// The mask hides the hints that stand in for the biases of plain terms.
	divide := func(x v.Vec) v.Vec {
		return x.Sub(p.LoadGroup(biases).And(v.Param(&k.AnyTerms))).Div(p.LoadGroup(scales))
	}
	two := func() (a, b v.Vec) {
		x := loadTwoFloats(p, from)
		a, b = divide(x[0]), divide(x[1])
		if p.Target.Speculates {
			a.EitherIsNaN(b).IsRare()
		} else {
			a, b = a.IsNaN().Drop(a), b.IsNaN().Drop(b)
		}
		code := func(q v.Vec) v.Vec { return q.Round().Add(p.LoadGroup(zeros)).Min(v.Param(&k.High)).TruncateToInt() }
		return code(a), code(b)
	}
	shorts := func() v.Vec {
		a, b := two()
		return a.PackSigned(b).Sub(v.Param(&k.Low))
	}
	for range rounds {
		if bits == 8 {
			p.Store(dst, shorts().PackUnsigned(shorts()).Add(v.Param(&k.LowCode)).Collect(4))
			continue
		}
		a, b := two()
		p.Store(dst, a.Sub(v.Param(&k.Low)).PackUnsigned(b.Sub(v.Param(&k.Low))).Add(v.Param(&k.LowCode)).Collect(2))
	}
}

// quantizeHints works out every kind of hint in every lane, and keeps the one that belongs there.
func quantizeHints(p *v.Program, k *kernel.HintParams) {
	scale, zero := p.Load(src, v.F32), p.Load(second, v.F32)
	reciprocal, negated := scale.Like(v.Float(1)).Div(scale), scale.Xor(v.Lit(1<<31))
	isUnlucky := scale.As(v.U32).And(v.Lit(kernel.UnluckyScale)).Equal(v.Lit(kernel.UnluckyScale))
	lost := reciprocal.MulAdd(negated, v.Float(1)).Mul(reciprocal).Or(isUnlucky.Ones())
	correction := negated.XorMasked(negated.Xor(lost), v.Param(&k.Short))
	offset := zero.TruncateToInt().Sub(v.Param(&k.Low)).And(v.Param(&k.Mask)).Mul(v.Param(&k.Repeat))
	hints := scale
	for cell, hint := range []v.Vec{reciprocal, correction, offset} {
		var mask v.Bytes
		copy(mask[4*cell:], "\xff\xff\xff\xff")
		hints = hints.XorMasked(scale.Xor(hint), mask)
	}
	p.Store(dst, hints)
}

// quantizePlain spares the divider most of its work. A product with the reciprocal,
// corrected once by its remainder, is the correctly rounded quotient (Brisebarre,
// Muller and Raina, "Accelerating correctly rounded floating-point division when the
// divisor is known in advance", 2004). Short floats need one step less: see
// [kernel.UnluckyScale]. NaN and huge quotients convert to the lowest integer, and are
// left to the general loop. So is a block that the end of the data cuts short of its
// hints, since its divisor is then zero.
func quantizePlain(p *v.Program, k *kernel.CodeParams, to kernel.Integer, from kernel.FloatLayout, rounds int) {
	const hints = biases
	reciprocal, correction, offset, scale := loadCell(p, hints), loadCell(p, hints), loadCell(p, hints), loadCell(p, hints)
	p.LoadNothing(scales, 4*kernel.BlockLanes/kernel.GroupSize)
	p.LoadNothing(zeros, 4*kernel.BlockLanes/kernel.GroupSize)
	vectors := 0
	round := func(x v.Vec) v.Vec {
		vectors++
		switch {
		case vectors%4 == 0: // the divider works beside the multipliers
			return x.Div(scale).RoundToInt()
		case from != kernel.Float:
			return x.MulAdd(reciprocal, x.Mul(correction)).RoundToInt()
		}
		estimate := x.Mul(reciprocal)
		return estimate.MulAdd(correction, x).MulAdd(reciprocal, estimate).RoundToInt()
	}
	// Packing undoes the order in which a zip leaves bfloat16.
	two := func() (a, b v.Vec) {
		if from == kernel.BFloat {
			x := fromBFloat(p.Load(src, v.U16))
			return round(x[0]), round(x[1])
		}
		x := loadTwoFloats(p, from)
		return round(x[0]), round(x[1])
	}
	var lowest []v.Vec
	if to.Bits == 8 {
		pack := v.Vec.PackUnsigned
		if to.Signed {
			pack = v.Vec.PackSigned
		}
		ways := map[bool]int{false: 4, true: 2}[from == kernel.BFloat]
		shorts := func() v.Vec {
			a, b := two()
			lowest = append(lowest, a.PackSigned(b))
			return lowest[len(lowest)-1].AddSat(offset)
		}
		for range rounds {
			p.Store(dst, pack(shorts(), shorts()).Collect(ways))
		}
		smallest(lowest).Equal(v.Lit(0x8000)).IsRare()
		return
	}
	for range rounds {
		a, b := two()
		a, b = a.Add(offset), b.Add(offset) // a sum that wraps is very low too
		lowest = append(lowest, a.Min(b))
		codes := a.PackUnsigned(b).Add(v.Param(&k.LowCode))
		if from != kernel.BFloat {
			codes = codes.Collect(2)
		}
		p.Store(dst, codes)
	}
	offset.As(v.I32).Like(v.Lit(0xc0000000)).Greater(smallest(lowest)).IsRare()
}

func smallest(all []v.Vec) v.Vec {
	if len(all) == 1 {
		return all[0]
	}
	return all[0].Min(smallest(all[1:]))
}

func loadTwoFloats(p *v.Program, from kernel.FloatLayout) []v.Vec {
	switch from {
	case kernel.Float:
		return []v.Vec{p.Load(src, v.F32), p.Load(src, v.F32)}
	case kernel.Half:
		return []v.Vec{p.LoadHalves(src), p.LoadHalves(src)}
	}
	return fromBFloat(p.Load(src, v.U16).Deal(2))
}

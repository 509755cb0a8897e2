package kernel

import "math"

// The small floats of pixels all have a half's five exponent bits. A field of
// 16 bits is a half, and a narrower one has no sign.

// HalfFieldParams are for [SmallFloatToFloat].
type HalfFieldParams struct {
	From   FieldReader
	ToHalf uint64 // the shift that makes the field a half
}

// UFloatParams are for [FloatToSmallFloat] to a field without a sign.
type UFloatParams struct {
	Dropped         uint64 // how many bits of a float's mantissa
	DroppedExponent Splat  // the same number, as a step of a float's exponent
	NaN             Splat
	To              FieldWriter
}

// SmallFloatToFloat reads a float field of 16, 11 or 10 bits.
func SmallFloatToFloat(from Field) Op {
	return halfFieldToFloat.with(HalfFieldParams{from.reader(), uint64(max(15-from.Bits, 0))})
}

var halfFieldToFloat = declareUnary("halfFieldToFloat", 32, 32, func(dst, src []byte, p *HalfFieldParams) {
	for i := range len(dst) / 4 {
		put32(dst, i, WidenHalf(uint16(p.From.read(src, i)<<p.ToHalf)))
	}
})

// FloatToSmallFloat writes a float field of 16, 11 or 10 bits. In the last two
// a negative number gives 0, and NaN the top mantissa bit alone.
func FloatToSmallFloat(to Place) Op {
	if to.Bits == 16 {
		return floatToHalfField.with(to.writer())
	}
	mantissa := to.Bits - Half.ExponentBits
	dropped := uint64(23 - mantissa)
	return floatToUFloatField.with(UFloatParams{dropped, splat(32, dropped<<23), splat(32, 0x3f<<(mantissa-1)), to.writer()})
}

var floatToHalfField = declareBinary("floatToHalfField", 32, 32, 32, func(dst, src, rest []byte, to *FieldWriter) {
	for i := range len(dst) / 4 {
		to.write(dst, rest, i, uint32(NarrowToHalf(get32(src, i))))
	}
})

var floatToUFloatField = declareBinary("floatToUFloatField", 32, 32, 32, func(dst, src, rest []byte, p *UFloatParams) {
	const smallestNormal = (127 - 14) << 23
	for i := range len(dst) / 4 {
		code := uint32(p.NaN)
		if !isNaN(get32(src, i)) {
			x := clamp(getFloat(src, i), 0, 1<<16)
			exponent := max(math.Float32bits(x)&floatInf, smallestNormal)
			magic := exponent + uint32(p.DroppedExponent)
			code = math.Float32bits(x+math.Float32frombits(magic)) - magic + (exponent-smallestNormal)>>p.Dropped
		}
		p.To.write(dst, rest, i, code)
	}
})

// SharedExponentToFloat reads the nine bits at shift as a multiple of 2^(E−24),
// where E is the word's top five bits.
func SharedExponentToFloat(shift int) Op {
	return sharedExponentToFloat.with(Field{shift, Integer{Bits: 9}}.reader())
}

var sharedExponentToFloat = declareUnary("sharedExponentToFloat", 32, 32, func(dst, src []byte, mantissa *FieldReader) {
	for i := range len(dst) / 4 {
		putFloat(dst, i, float32(mantissa.read(src, i))*math.Float32frombits((get32(src, i)>>27+127-24)<<23))
	}
})

// FloatToSharedExponent makes such words from three planes, by Vulkan's rules.
var FloatToSharedExponent = withoutParams(declare("floatToSharedExponent", []int{32}, []int{32, 32, 32}, func(c *Call, _ *none) {
	for i := range len(c.Operand[0]) / 4 {
		var channels [3]float32
		var largest uint32
		for j := range channels {
			channels[j] = clamp(getFloat(c.Operand[1+j], i), 0, 65408)
			largest = max(largest, math.Float32bits(channels[j]))
		}
		exponent := max((largest+1<<14)>>23, 111) - 111
		word, twice := exponent<<27, math.Float32frombits((127+25-exponent)<<23)
		for j, x := range channels {
			word |= (uint32(x*twice) + 1) >> 1 << (9 * j)
		}
		put32(c.Operand[0], i, word)
	}
}))

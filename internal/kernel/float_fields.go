package kernel

import "math"

// The small floats of pixels all have a half's five exponent bits. A field of
// 16 bits is a half, and a narrower one has no sign.

// SmallFloatToFloat reads a float field of 16, 11 or 10 bits.
func SmallFloatToFloat(from Field) Op {
	return Op{halfFieldToFloat, Params{PutShift: uint64(max(15-from.Bits, 0))}}.from(from)
}

func halfFieldToFloatGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		put32(c.Operand[0], i, WidenHalf(uint16(p.take(c, i)<<p.PutShift)))
	}
	return 0
}

// FloatToSmallFloat writes a float field of 16, 11 or 10 bits. In the last two
// a negative number gives 0, and NaN the top mantissa bit alone.
func FloatToSmallFloat(to Place) Op {
	if to.Bits == 16 {
		return Op{Kernel: floatToHalfField}.to(to)
	}
	mantissa := to.Bits - Half.ExponentBits
	dropped := uint64(23 - mantissa)
	return Op{floatToUFloatField, Params{
		Shift: dropped, Offset: repeat(32, dropped<<23), Limit: repeat(32, 0x3f<<(mantissa-1)),
	}}.to(to)
}

func floatToHalfFieldGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		p.put(c, i, uint32(NarrowToHalf(get32(c.Operand[1], i))))
	}
	return 0
}

func floatToUFloatFieldGo(c *Call, p *Params) uint32 {
	const smallestNormal = (127 - 14) << 23
	for i := range words(c) {
		code := uint32(p.Limit)
		if !isNaN(get32(c.Operand[1], i)) {
			x := clamp(getFloat(c.Operand[1], i), 0, 1<<16)
			exponent := max(math.Float32bits(x)&floatInf, smallestNormal)
			magic := exponent + uint32(p.Offset)
			code = math.Float32bits(x+math.Float32frombits(magic)) - magic + (exponent-smallestNormal)>>p.Shift
		}
		p.put(c, i, code)
	}
	return 0
}

// SharedExponentToFloat reads the nine bits at shift as a multiple of 2^(E−24),
// where E is the word's top five bits.
func SharedExponentToFloat(shift int) Op {
	return Op{sharedExponentToFloat, Params{Shift: uint64(shift)}}
}

func sharedExponentToFloatGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		word := get32(c.Operand[1], i)
		putFloat(c.Operand[0], i, float32(word>>p.Shift&0x1ff)*math.Float32frombits((word>>27+127-24)<<23))
	}
	return 0
}

// FloatToSharedExponent makes such words from three planes, by Vulkan's rules.
func FloatToSharedExponent() Op { return Op{Kernel: floatToSharedExponent} }

func floatToSharedExponentGo(c *Call, _ *Params) uint32 {
	for i := range words(c) {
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
	return 0
}

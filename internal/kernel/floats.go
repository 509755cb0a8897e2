package kernel

import "math"

// In the names of kernels a half is a binary16, a float a binary32, a double a
// binary64, and a short either kind of 16-bit float. Conversions between them
// round to nearest even, and give a quiet NaN that keeps the payload's top bits.

// ConvertFloat returns the conversion between two of [Half], [BFloat] and
// [Float], other than from BFloat to Float, which is a shuffle.
func ConvertFloat(to, from FloatLayout) Op {
	switch {
	case from == Half && to == Float:
		return Op{Kernel: halfToFloat}
	case from == Half:
		return Op{Kernel: halfToBFloat}
	case from == BFloat:
		return Op{Kernel: bfloatToHalf}
	case to == Half:
		return Op{Kernel: floatToHalf}
	}
	return Op{Kernel: floatToBFloat}
}

// FloatToDouble widens exactly.
func FloatToDouble() Op { return Op{Kernel: floatToDouble} }

// DoubleToFloat narrows. With forNarrower it rounds to odd at 13 bits, so that
// rounding the result to 11 bits or fewer is as good as rounding once.
func DoubleToFloat(forNarrower bool) Op {
	op := Op{Kernel: doubleToFloat}
	if forNarrower {
		op.Params.Mask = ones(52 - 12)
	}
	return op
}

// ExponentToFloat reads each byte as 2^(byte−127), and 0xff as NaN.
func ExponentToFloat() Op { return Op{Kernel: exponentToFloat} }

// Limit turns ±Inf into the largest finite number, in floats of 16, 32 or 64
// bits whose +Inf has the given code.
func Limit(bits int, inf uint64) Op {
	return Op{limit16.sized(16, bits), Params{Limit: repeat(bits, inf<<1)}}
}

const (
	floatSign  = 1 << 31
	floatInf   = 0x7f800000
	floatQuiet = 0x00400000
)

func isNaN(float uint32) bool { return float&^floatSign > floatInf }

// WidenHalf returns the bits of the float that equals a half.
func WidenHalf(h uint16) uint32 {
	sign, shifted := uint32(h&0x8000)<<16, uint32(h&0x7fff)<<13
	switch {
	case shifted > 0x7c00<<13:
		return sign | floatInf | floatQuiet | shifted
	case shifted == 0x7c00<<13:
		return sign | floatInf
	case shifted < 0x0400<<13:
		return sign | math.Float32bits(float32(h&0x3ff)*0x1p-24)
	}
	return sign | (shifted + (127-15)<<23)
}

// NarrowToHalf rounds the bits of a float to a half.
func NarrowToHalf(x uint32) uint16 {
	sign, magnitude := uint16(x>>16)&0x8000, x&^floatSign
	switch {
	case magnitude > floatInf:
		return sign | 0x7e00 | uint16(x>>13)&0x3ff
	case magnitude < (127-14)<<23:
		// The last bit of 0.5 is worth that of a subnormal half.
		return sign | uint16(math.Float32bits(math.Float32frombits(magnitude)+0.5))
	}
	return sign | uint16(min((magnitude-(127-15)<<23+0xfff+x>>13&1)>>13, 0x7c00))
}

// NarrowToBFloat rounds the bits of a float to a bfloat16.
func NarrowToBFloat(x uint32) uint16 {
	if isNaN(x) {
		return uint16((x | floatQuiet) >> 16)
	}
	return uint16((x + 0x7fff + x>>16&1) >> 16)
}

func roundToOdd(x, mask uint64) uint64 { return (x | (x&mask + mask)) &^ mask }

// halfToFloatGo widens four normal numbers at once, by moving their fields.
func halfToFloatGo(c *Call, _ *Params) uint32 {
	const fours, twos = 0x0001000100010001, 0x0000000100000001
	widen := func(x uint64) uint64 {
		x = x&0xffff | x&0xffff0000<<16
		return x&(0x8000*twos)<<16 + x&(0x7fff*twos)<<13 + (127-15)<<23*twos
	}
	src := chunksOf[[8]byte](c.Operand[1])
	dst := chunksOf[[16]byte](c.Operand[0])[:len(src)]
	for i := range src {
		// Adding one to the exponent leaves its upper bits zero only at both ends.
		x := le.Uint64(src[i][:])
		if ((x&(0x7c00*fours)+0x0400*fours)&(0x7800*fours)+0x7800*fours)&(0x8000*fours) == 0x8000*fours {
			le.PutUint64(dst[i][:], widen(x))
			le.PutUint64(dst[i][8:], widen(x>>32))
			continue
		}
		for j := range 4 {
			put32(dst[i][:], j, WidenHalf(uint16(x>>(16*j))))
		}
	}
	return 0
}

func floatToHalfGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 4 {
		put16(dst, i, NarrowToHalf(get32(src, i)))
	}
	return 0
}

func floatToBFloatGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 4 {
		put16(dst, i, NarrowToBFloat(get32(src, i)))
	}
	return 0
}

func halfToBFloatGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 2 {
		put16(dst, i, NarrowToBFloat(WidenHalf(get16(src, i))))
	}
	return 0
}

func bfloatToHalfGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 2 {
		put16(dst, i, NarrowToHalf(uint32(get16(src, i))<<16))
	}
	return 0
}

// The two conversions below spell NaNs out, because some processors drop payloads.

func floatToDoubleGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 4 {
		if x := get32(src, i); isNaN(x) {
			put64(dst, i, uint64(x&floatSign)<<32|0x7ff8<<48|uint64(x<<9)<<20)
		} else {
			put64(dst, i, math.Float64bits(float64(math.Float32frombits(x))))
		}
	}
	return 0
}

func doubleToFloatGo(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 8 {
		if x := roundToOdd(get64(src, i), p.Mask); x<<1 > 0x7ff<<53 {
			put32(dst, i, uint32(x>>32)&floatSign|floatInf|floatQuiet|uint32(x<<12>>41))
		} else {
			putFloat(dst, i, float32(math.Float64frombits(x)))
		}
	}
	return 0
}

func exponentToFloatGo(c *Call, _ *Params) uint32 {
	for i, code := range c.Operand[1] {
		x := uint32(code) << 23
		if code == 0 || code == 0xff {
			x |= floatQuiet
		}
		put32(c.Operand[0], i, x)
	}
	return 0
}

func limitGo[T lane](c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range lanesIn[T](src) {
		x := get[T](src, i)
		if x<<1 == T(p.Limit) {
			x--
		}
		put(dst, i, x)
	}
	return 0
}

package kernel

import "math"

// In the names of kernels a half is a binary16, a float a binary32, a double a
// binary64, and a short either kind of 16-bit float. Conversions between them
// round to nearest even, and give a quiet NaN that keeps the payload's top bits.

// NarrowParams are for [DoubleToFloat].
type NarrowParams struct{ OddMask uint64 } // the low bits that rounding to odd removes

// LimitParams are for [Limit].
type LimitParams struct{ TwiceInf Splat } // doubling a code drops its sign

var (
	convertFloat = map[[2]FloatLayout]declared[none]{
		{Float, Half}:   declareUnary("halfToFloat", 32, 16, halfToFloatGo),
		{Half, Float}:   declareUnary("floatToHalf", 16, 32, floatToHalfGo),
		{BFloat, Float}: declareUnary("floatToBFloat", 16, 32, floatToBFloatGo),
		{BFloat, Half}:  declareUnary("halfToBFloat", 16, 16, halfToBFloatGo),
		{Half, BFloat}:  declareUnary("bfloatToHalf", 16, 16, bfloatToHalfGo),
	}
	limit = map[int]declared[LimitParams]{
		16: declareUnary("limit16", 16, 16, limitGo[uint16]),
		32: declareUnary("limit32", 32, 32, limitGo[uint32]),
		64: declareUnary("limit64", 64, 64, limitGo[uint64]),
	}
)

// ConvertFloat returns the conversion between two of [Half], [BFloat] and
// [Float], other than from BFloat to Float, which is a shuffle.
func ConvertFloat(to, from FloatLayout) Op {
	return convertFloat[[2]FloatLayout{to, from}].with(none{})
}

// DoubleToFloat narrows. With forNarrower it rounds to odd at 13 bits, so that
// rounding the result to 11 bits or fewer is as good as rounding once.
func DoubleToFloat(forNarrower bool) Op { return doubleToFloat.with(newNarrowParams(forNarrower)) }

func newNarrowParams(forNarrower bool) NarrowParams {
	if forNarrower {
		return NarrowParams{OddMask: ones(52 - 12)}
	}
	return NarrowParams{}
}

// Limit turns ±Inf into the largest finite number, in floats of 16, 32 or 64
// bits whose +Inf has the given code.
func Limit(bits int, inf uint64) Op {
	return limit[bits].with(LimitParams{TwiceInf: splat(bits, inf<<1)})
}

const (
	floatSign  = 1 << 31
	floatInf   = 0x7f800000
	floatQuiet = 0x00400000
)

func isNaN(float uint32) bool { return float&^floatSign > floatInf }

// WidenHalf returns the bits of the float that equals a half.
func WidenHalf(h uint16) uint32 {
	x := uint32(int16(h)) << 13 & (floatSign | 0x7fff<<13)
	if (h+0x0400)&0x7800 != 0 { // the exponent is at neither end
		return x + (127-15)<<23
	}
	if h&0x7c00 == 0 {
		return x&floatSign | math.Float32bits(float32(h&0x3ff)*0x1p-24)
	}
	return x | floatInf | min(x<<9, 1)*floatQuiet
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
func halfToFloatGo(floats, halves []byte, _ *none) {
	const fours, twos = 0x0001000100010001, 0x0000000100000001
	widen := func(x uint64) uint64 {
		x = x&0xffff | x&0xffff0000<<16
		return x&(0x8000*twos)<<16 + x&(0x7fff*twos)<<13 + (127-15)<<23*twos
	}
	src := chunksOf[[8]byte](halves)
	dst := chunksOf[[16]byte](floats)[:len(src)]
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
}

func floatToHalfGo(dst, src []byte, _ *none) {
	for i := range len(src) / 4 {
		put16(dst, i, NarrowToHalf(get32(src, i)))
	}
}

func floatToBFloatGo(dst, src []byte, _ *none) {
	for i, word := range chunksOf[[4]byte](src) {
		put16(dst, i, NarrowToBFloat(le.Uint32(word[:])))
	}
}

func halfToBFloatGo(dst, src []byte, _ *none) {
	for i := range len(src) / 2 {
		put16(dst, i, NarrowToBFloat(WidenHalf(get16(src, i))))
	}
}

func bfloatToHalfGo(dst, src []byte, _ *none) {
	for i := range len(src) / 2 {
		put16(dst, i, NarrowToHalf(uint32(get16(src, i))<<16))
	}
}

// The two conversions below spell NaNs out, because some processors drop payloads.

// FloatToDouble widens exactly.
var FloatToDouble = withoutParams(declareUnary("floatToDouble", 64, 32, func(dst, src []byte, _ *none) {
	for i := range len(src) / 4 {
		if x := get32(src, i); isNaN(x) {
			put64(dst, i, uint64(x&floatSign)<<32|0x7ff8<<48|uint64(x<<9)<<20)
		} else {
			put64(dst, i, math.Float64bits(float64(math.Float32frombits(x))))
		}
	}
}))

var doubleToFloat = declareUnary("doubleToFloat", 32, 64, func(dst, src []byte, p *NarrowParams) {
	for i := range len(src) / 8 {
		if x := roundToOdd(get64(src, i), p.OddMask); x<<1 > 0x7ff<<53 {
			put32(dst, i, uint32(x>>32)&floatSign|floatInf|floatQuiet|uint32(x<<12>>41))
		} else {
			putFloat(dst, i, float32(math.Float64frombits(x)))
		}
	}
})

// ExponentToFloat reads each byte as 2^(byte−127), and 0xff as NaN.
var ExponentToFloat = withoutParams(declareUnary("exponentToFloat", 32, 8, func(dst, src []byte, _ *none) {
	for i, code := range src {
		x := uint32(code) << 23
		if code == 0 || code == 0xff {
			x |= floatQuiet
		}
		put32(dst, i, x)
	}
}))

func limitGo[T lane](dst, src []byte, p *LimitParams) {
	for i := range lanesIn[T](src) {
		x := get[T](src, i)
		if x<<1 == T(p.TwiceInf) {
			x--
		}
		put(dst, i, x)
	}
}

package kernel

import (
	"math"
	"math/bits"
)

// The kernels here choose the scales of short groups, and give the codes of e2m1 or e4m3fn.

// FactorParams are for [Float8Below].
type FactorParams struct{ Factor FloatSplat }

// ScaleCodeParams are for [ScaleOfCode].
type ScaleCodeParams struct {
	Next                  Splat
	Factor, First, Second FloatSplat
}

// ExponentParams are for [ExponentOfScale].
type ExponentParams struct{ OfCodes Splat }

// How e4m3fn relates to float32.
const (
	LargestE4M3Code = 0x7e   // of 448
	E4M3Step        = 0x1p-9 // between the codes below 16
	E4M3DroppedBits = 20
	E4M3Rebias      = (127 - 7) << 3 // what a normal code lacks of the bits that are left
)

// Float8Below multiplies floats by a factor, and gives the last code of e4m3fn that is
// not above the product's magnitude, but never 0.
func Float8Below(factor float32) Op { return float8Below.with(FactorParams{splatFloat(factor)}) }

var float8Below = declareUnary("float8Below", 8, 32, func(dst, src []byte, p *FactorParams) {
	for i := range dst {
		product := math.Float32bits(getFloat(src, i)*p.Factor.float()) & math.MaxInt32
		if magnitude := math.Float32frombits(product); magnitude < 8*E4M3Step {
			dst[i] = max(byte(magnitude/E4M3Step), 1)
		} else {
			dst[i] = byte(min(product>>E4M3DroppedBits-E4M3Rebias, LargestE4M3Code))
		}
	}
})

// ScaleOfCode adds next to each byte, and reads the sum as an e4m3 that has no sign, and whose
// exponent goes on. It gives that value·factor/first/second as a float.
func ScaleOfCode(next byte, factor, first, second float32) Op {
	return scaleOfCode.with(ScaleCodeParams{splat(32, uint64(next)), splatFloat(factor), splatFloat(first), splatFloat(second)})
}

var scaleOfCode = declareUnary("scaleOfCode", 32, 8, func(dst, src []byte, p *ScaleCodeParams) {
	for i, code := range src {
		putFloat(dst, i, valueOfScaleCode(uint32(code)+uint32(p.Next))*p.Factor.float()/p.First.float()/p.Second.float())
	}
})

func valueOfScaleCode(code uint32) float32 {
	if code < 8 {
		return float32(code) * E4M3Step
	}
	return math.Float32frombits((code + E4M3Rebias) << E4M3DroppedBits)
}

// How [ExponentOfScale] reads a float. E8M0 shares its biased exponents.
const (
	ExponentCarry   = 1<<21 - 1 // raises the exponent if the mantissa is above 1.75
	ExponentOfOne   = 127
	HighestExponent = 254
)

// ExponentOfScale takes the magnitudes of floats. It gives the smallest E8M0 that leaves
// no quotient above 1.75·2^ofCodes, and 1 for a zero.
func ExponentOfScale(ofCodes byte) Op {
	return exponentOfScale.with(ExponentParams{splat(32, uint64(ofCodes))})
}

var exponentOfScale = declareUnary("exponentOfScale", 8, 32, func(dst, src []byte, p *ExponentParams) {
	for i := range dst {
		magnitude := get32(src, i) & math.MaxInt32
		dst[i] = byte(max(int32(min((magnitude+ExponentCarry)>>23, HighestExponent))-int32(uint32(p.OfCodes)), 0))
		if magnitude == 0 {
			dst[i] = ExponentOfOne
		}
	}
})

// groupQuotient divides a float or a bfloat16 by the scale of its group.
func groupQuotient[T uint16 | uint32](src, scales []byte, i int) float32 {
	shift := 32 - bits.Len32(uint32(^T(0)))
	return math.Float32frombits(uint32(get[T](src, i))<<shift) / getFloat(scales, i/GroupSize)
}

// DivideToSteps divides floats or bfloat16s by the scales in its second input, and rounds
// to signed bytes with ties to even. It saturates. The code of a NaN is not defined.
func DivideToSteps(from FloatLayout) Op { return divideToSteps[from].with(none{}) }

var divideToSteps = map[FloatLayout]declared[none]{
	Float:  declareDivideToSteps[uint32]("divideFloatToSteps", Float),
	BFloat: declareDivideToSteps[uint16]("divideBFloatToSteps", BFloat),
}

func declareDivideToSteps[T uint16 | uint32](name string, from FloatLayout) declared[none] {
	const whole = 3 << 22 // a sum with it is rounded, and ends in the integer
	return declareBinary(name, 8, from.Bits(), GroupBits, func(dst, src, scales []byte, _ *none) {
		for i := range dst {
			quotient := groupQuotient[T](src, scales, i)
			dst[i] = byte(math.Float32bits(min(max(quotient, math.MinInt8), math.MaxInt8) + whole))
		}
	})
}

// DivideToE4M3 divides floats or bfloat16s by the scales in its second input, and rounds
// to e4m3fn with ties to even. It saturates. The code of a NaN is not defined.
func DivideToE4M3(from FloatLayout) Op {
	return divideToE4M3[from].with(NewFloat8Encoder(FloatLayout{4, 3, 7, TopCodeIsNaN}, BFloat, true))
}

var divideToE4M3 = map[FloatLayout]declared[Float8Encoder]{
	Float:  declareDivideToE4M3[uint32]("divideFloatToE4M3", Float),
	BFloat: declareDivideToE4M3[uint16]("divideBFloatToE4M3", BFloat),
}

func declareDivideToE4M3[T uint16 | uint32](name string, from FloatLayout) declared[Float8Encoder] {
	return declareBinary(name, 8, from.Bits(), GroupBits, func(dst, src, scales []byte, p *Float8Encoder) {
		for i := range dst {
			dst[i] = p.Narrow(OddBFloat(math.Float32bits(groupQuotient[T](src, scales, i))))
		}
	})
}

// DivideToE2M1 divides floats or bfloat16s by the scales in its second input, and rounds
// to e2m1 with ties to even. It saturates, and packs two codes into a byte, the first in
// the low half. The code of a NaN is not defined.
func DivideToE2M1(from FloatLayout) Op { return divideToE2M1[from].with(none{}) }

var divideToE2M1 = map[FloatLayout]declared[none]{
	Float:  declareDivideToE2M1[uint32]("divideFloatToE2M1", Float),
	BFloat: declareDivideToE2M1[uint16]("divideBFloatToE2M1", BFloat),
}

func declareDivideToE2M1[T uint16 | uint32](name string, from FloatLayout) declared[none] {
	return declareBinary(name, 8, 2*from.Bits(), 2*GroupBits, func(dst, src, scales []byte, _ *none) {
		code := func(i int) byte {
			return e2m1Of(groupQuotient[T](src, scales, i))
		}
		for i := range dst {
			dst[i] = code(2*i) | code(2*i+1)<<4
		}
	})
}

// e2m1Of counts the midpoints between codes that a magnitude passes. A tie passes only
// to an even code.
func e2m1Of(x float32) byte {
	m := math.Float32frombits(math.Float32bits(x) & math.MaxInt32)
	passed := bit(m > 0.25) + bit(m >= 0.75) + bit(m > 1.25) + bit(m >= 1.75) + bit(m > 2.5) + bit(m >= 3.5) + bit(m > 5)
	return passed | byte(math.Float32bits(x)>>31<<3)
}

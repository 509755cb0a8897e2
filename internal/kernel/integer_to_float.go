package kernel

import "math"

// BiasParams are for [IntegerToFloat] where a float, or for ints a double, is exact.
type BiasParams struct {
	Sign uint64 // the sign bit, or zero
	// Bias is the float or double whose last bit is worth one, with Sign in its
	// mantissa. An exclusive or with its bits adds an integer to it.
	Bias Splat
}

// IntParams are for [IntegerToFloat] from ints to anything but doubles.
type IntParams struct {
	Unsigned    uint64
	Sign        Splat // of the upper half
	ExactOffset Splat // added to a number that a float holds, it leaves 24 bits
}

// LongParams are for [IntegerToFloat] from longs, and for [LongToFloat].
type LongParams struct {
	Unsigned    uint64
	ExactOffset uint64 // added to a number that a double holds, it leaves 53 bits
	// Vector code makes a double of the upper half with an exclusive or, and
	// subtracts what that and the lower half's exponent have added.
	UpperBits, Excess uint64
	Narrow            NarrowParams
}

// floatAndLane is a float and the bits of an integer's lane.
type floatAndLane struct {
	float FloatLayout
	bits  int
}

var (
	smallIntToFloat = map[floatAndLane]declared[BiasParams]{
		{Half, 8}:    declareUnary("byteToHalf", 16, 8, smallIntToHalfGo[uint8]),
		{BFloat, 8}:  declareUnary("byteToBFloat", 16, 8, smallIntToBFloatGo[uint8]),
		{Float, 8}:   declareUnary("byteToFloat", 32, 8, smallIntToFloatGo[uint8]),
		{Double, 8}:  declareUnary("byteToDouble", 64, 8, smallIntToDoubleGo[uint8]),
		{Half, 16}:   declareUnary("shortToHalf", 16, 16, smallIntToHalfGo[uint16]),
		{BFloat, 16}: declareUnary("shortToBFloat", 16, 16, smallIntToBFloatGo[uint16]),
		{Float, 16}:  declareUnary("shortToFloat", 32, 16, smallIntToFloatGo[uint16]),
		{Double, 16}: declareUnary("shortToDouble", 64, 16, smallIntToDoubleGo[uint16]),
		{Double, 32}: declareUnary("intToDouble", 64, 32, smallIntToDoubleGo[uint32]),
	}
	intToFloat = map[FloatLayout]declared[IntParams]{
		Half:   declareUnary("intToHalf", 16, 32, intToHalfGo),
		BFloat: declareUnary("intToBFloat", 16, 32, intToBFloatGo),
		Float:  declareUnary("intToFloat", 32, 32, intToFloatGo),
	}
)

// IntegerToFloat rounds integers to [Half], [BFloat], [Float] or [Double], once.
// Integers of 24 or 64 bits go only to Double.
func IntegerToFloat(to FloatLayout, from Integer) Op {
	switch k := smallIntToFloat[floatAndLane{to, from.laneBits()}]; {
	case from.Bits == 64:
		return longToDouble.with(newLongParams(from.Signed))
	case to == Double:
		return k.with(BiasParams{from.sign(), Splat(math.Float64bits(0x1p52) | from.sign())})
	case from.Bits <= 16:
		return k.with(BiasParams{from.sign(), splatBits(0x1p23) | splat(32, from.sign())})
	}
	return intToFloat[to].with(IntParams{uint64(bit(!from.Signed)), splat(32, from.sign()>>16), splat(32, from.sign()>>8)})
}

// LongToFloat rounds longs to floats. With forNarrower it rounds to odd, as
// [DoubleToFloat] does.
func LongToFloat(signed, forNarrower bool) Op {
	p := newLongParams(signed)
	p.Narrow = newNarrowParams(forNarrower)
	return longToFloat.with(p)
}

func newLongParams(signed bool) LongParams {
	upper := math.Float64bits(0x1p84)
	if signed {
		return LongParams{ExactOffset: 1 << 52, UpperBits: upper | 1<<31, Excess: math.Float64bits(0x1p84 + 0x1p63 + 0x1p52)}
	}
	return LongParams{Unsigned: 1, UpperBits: upper, Excess: math.Float64bits(0x1p84 + 0x1p52)}
}

// extendSign takes an integer with zeros above it, and its sign bit or zero.
func extendSign(x, sign uint64) int64 { return int64(x^sign) - int64(sign) }

func (p *BiasParams) float(x uint64) uint32 {
	return math.Float32bits(float32(int32(extendSign(x, p.Sign))))
}

func smallIntToHalfGo[T lane](dst, src []byte, p *BiasParams) {
	for i := range len(dst) / 2 {
		put16(dst, i, NarrowToHalf(p.float(uint64(get[T](src, i)))))
	}
}

func smallIntToBFloatGo[T lane](dst, src []byte, p *BiasParams) {
	for i := range len(dst) / 2 {
		put16(dst, i, NarrowToBFloat(p.float(uint64(get[T](src, i)))))
	}
}

func smallIntToFloatGo[T lane](dst, src []byte, p *BiasParams) {
	for i := range len(dst) / 4 {
		put32(dst, i, p.float(uint64(get[T](src, i))))
	}
}

func smallIntToDoubleGo[T lane](dst, src []byte, p *BiasParams) {
	for i := range len(dst) / 8 {
		put64(dst, i, math.Float64bits(float64(extendSign(uint64(get[T](src, i)), p.Sign))))
	}
}

func (p *IntParams) float(x uint32) uint32 {
	return math.Float32bits(float32(float64(extendSign(uint64(x), uint64(uint32(p.Sign)<<16)))))
}

// intToHalfGo rounds twice only what overflows a half anyway.
func intToHalfGo(dst, src []byte, p *IntParams) {
	for i := range len(src) / 4 {
		put16(dst, i, NarrowToHalf(p.float(get32(src, i))))
	}
}

func intToBFloatGo(dst, src []byte, p *IntParams) {
	for i := range len(src) / 4 {
		x := get32(src, i)
		if (x+uint32(p.ExactOffset))>>24 != 0 {
			x = uint32(roundToOdd(uint64(x), ones(32-24)))
		}
		put16(dst, i, NarrowToBFloat(p.float(x)))
	}
}

func intToFloatGo(dst, src []byte, p *IntParams) {
	for i := range len(src) / 4 {
		put32(dst, i, p.float(get32(src, i)))
	}
}

func (p *LongParams) double(x uint64) uint64 {
	if p.Unsigned != 0 {
		return math.Float64bits(float64(x))
	}
	return math.Float64bits(float64(int64(x)))
}

var longToDouble = declareUnary("longToDouble", 64, 64, func(dst, src []byte, p *LongParams) {
	for i := range len(src) / 8 {
		put64(dst, i, p.double(get64(src, i)))
	}
})

var longToFloat = declareUnary("longToFloat", 32, 64, func(dst, src []byte, p *LongParams) {
	for i := range len(src) / 8 {
		x := get64(src, i)
		if (x+p.ExactOffset)>>53 != 0 {
			x = roundToOdd(x, ones(64-53))
		}
		putFloat(dst, i, float32(math.Float64frombits(roundToOdd(p.double(x), p.Narrow.OddMask))))
	}
})

package kernel

import "math"

// BoundsParams are for [FloatToInteger] where the smallest and the largest integer
// are exact as floats, or from doubles as doubles.
type BoundsParams struct {
	Low, High Splat
	Rounder   Splat // adding and subtracting it rounds to nearest; zero to truncate
	// For bytes, the bounds as codes of a 16-bit source, plus its [FloatLayout.NaNs].
	LiftedLow, LiftedHigh Splat
}

// RangeParams are for [FloatToInteger] to wider integers. Its numbers are floats for
// ints, and doubles for longs.
type RangeParams struct {
	Low, Limit Splat  // the smallest integer, and the first number to give Largest
	Largest    Splat  // an integer, since it may be no float
	OtherRange uint64 // not zero unless the range is that of a signed lane
}

var (
	floatToSmallInt = map[floatAndLane]declared[BoundsParams]{
		{Half, 8}:    declareUnary("halfToByte", 8, 16, halfToSmallIntGo[uint8]),
		{Half, 16}:   declareUnary("halfToShort", 16, 16, halfToSmallIntGo[uint16]),
		{BFloat, 8}:  declareUnary("bfloatToByte", 8, 16, bfloatToSmallIntGo[uint8]),
		{BFloat, 16}: declareUnary("bfloatToShort", 16, 16, bfloatToSmallIntGo[uint16]),
		{Float, 8}:   declareUnary("floatToByte", 8, 32, floatToSmallIntGo[uint8]),
		{Float, 16}:  declareUnary("floatToShort", 16, 32, floatToSmallIntGo[uint16]),
		{Double, 8}:  declareUnary("doubleToByte", 8, 64, doubleToSmallIntGo[uint8]),
		{Double, 16}: declareUnary("doubleToShort", 16, 64, doubleToSmallIntGo[uint16]),
		{Double, 32}: declareUnary("doubleToInt", 32, 64, doubleToSmallIntGo[uint32]),
	}
	truncateToWideInt, roundToWideInt = declareToWideInts("truncate", false), declareToWideInts("round", true)
)

func declareToWideInts(verb string, nearest bool) map[floatAndLane]declared[RangeParams] {
	return map[floatAndLane]declared[RangeParams]{
		{Half, 32}:   declareUnary(verb+"HalfToInt", 32, 16, func(dst, src []byte, p *RangeParams) { shortFloatToIntGo(dst, src, p, nearest, true) }),
		{BFloat, 32}: declareUnary(verb+"BFloatToInt", 32, 16, func(dst, src []byte, p *RangeParams) { shortFloatToIntGo(dst, src, p, nearest, false) }),
		{Float, 32}:  declareUnary(verb+"FloatToInt", 32, 32, func(dst, src []byte, p *RangeParams) { floatToIntGo(dst, src, p, nearest) }),
		{Float, 64}:  declareUnary(verb+"FloatToLong", 64, 32, func(dst, src []byte, p *RangeParams) { floatToLongGo(dst, src, p, nearest) }),
		{Double, 64}: declareUnary(verb+"DoubleToLong", 64, 64, func(dst, src []byte, p *RangeParams) { doubleToLongGo(dst, src, p, nearest) }),
	}
}

// FloatToInteger converts [Float] or [Double] to any integer, and [Half] or [BFloat]
// to one of up to 32 bits. It saturates, and rounds to nearest, ties to even, or else
// toward zero. NaN gives 0.
func FloatToInteger(to Integer, from FloatLayout, nearest bool) Op {
	key, number, rounder := floatAndLane{from, to.laneBits()}, splatBits, float64(3<<22)
	if from == Double || to.Bits == 64 {
		number, rounder = func(x float64) Splat { return Splat(math.Float64bits(x)) }, 3<<51
	}
	low, high := number(float64(to.Min())), number(to.Beyond()-1)
	if k, ok := floatToSmallInt[key]; ok {
		p := BoundsParams{Low: low, High: high, Rounder: number(rounder * float64(bit(nearest)))}
		if from.Bits() == 16 {
			p.LiftedLow = splat(16, from.Sign()+from.Round(float64(-to.Min()))+from.NaNs())
			p.LiftedHigh = splat(16, from.Round(float64(to.Max()))+from.NaNs())
		}
		return k.with(p)
	}
	p := RangeParams{Low: low, Limit: high, Largest: splat(key.bits, to.Max()), OtherRange: uint64(bit(to != Integer{key.bits, true}))}
	if nearest {
		return roundToWideInt[key].with(p)
	}
	return truncateToWideInt[key].with(p)
}

func (p *BoundsParams) integer(x float32) int32 {
	rounder := FloatSplat(p.Rounder).float()
	return int32(float32(clamp(x, FloatSplat(p.Low).float(), FloatSplat(p.High).float())+rounder) - rounder)
}

func halfToSmallIntGo[T lane](dst, src []byte, p *BoundsParams) {
	for i := range len(src) / 2 {
		put(dst, i, T(p.integer(math.Float32frombits(WidenHalf(get16(src, i))))))
	}
}

func bfloatToSmallIntGo[T lane](dst, src []byte, p *BoundsParams) {
	for i := range len(src) / 2 {
		put(dst, i, T(p.integer(math.Float32frombits(uint32(get16(src, i))<<16))))
	}
}

func floatToSmallIntGo[T lane](dst, src []byte, p *BoundsParams) {
	for i := range len(src) / 4 {
		put(dst, i, T(p.integer(getFloat(src, i))))
	}
}

func doubleToSmallIntGo[T lane](dst, src []byte, p *BoundsParams) {
	low, high, rounder := p.Low.double(), p.High.double(), p.Rounder.double()
	for i := range len(src) / 8 {
		put(dst, i, T(int64(float64(clamp(math.Float64frombits(get64(src, i)), low, high)+rounder)-rounder)))
	}
}

func (p *RangeParams) integer(float uint32, nearest bool) uint32 {
	low, limit := FloatSplat(p.Low).float(), FloatSplat(p.Limit).float()
	return uint32(toInteger(float64(math.Float32frombits(float)), float64(low), float64(limit), p.Largest, nearest))
}

func shortFloatToIntGo(dst, src []byte, p *RangeParams, nearest, isHalf bool) {
	for i := range len(src) / 2 {
		float := uint32(get16(src, i)) << 16
		if isHalf {
			float = WidenHalf(get16(src, i))
		}
		put32(dst, i, p.integer(float, nearest))
	}
}

func floatToIntGo(dst, src []byte, p *RangeParams, nearest bool) {
	for i := range len(src) / 4 {
		put32(dst, i, p.integer(get32(src, i), nearest))
	}
}

func floatToLongGo(dst, src []byte, p *RangeParams, nearest bool) {
	for i := range len(src) / 4 {
		put64(dst, i, toInteger(float64(getFloat(src, i)), p.Low.double(), p.Limit.double(), p.Largest, nearest))
	}
}

func doubleToLongGo(dst, src []byte, p *RangeParams, nearest bool) {
	for i := range len(src) / 8 {
		put64(dst, i, toInteger(math.Float64frombits(get64(src, i)), p.Low.double(), p.Limit.double(), p.Largest, nearest))
	}
}

func toInteger(x, low, limit float64, largest Splat, nearest bool) uint64 {
	if nearest {
		x = math.RoundToEven(x)
	}
	switch {
	case x >= limit:
		return uint64(largest)
	case x > 0:
		return uint64(x)
	case x > low:
		return uint64(int64(x))
	case x <= low:
		return uint64(int64(low))
	}
	return 0 // for NaN
}

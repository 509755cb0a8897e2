package kernel

import "math"

// In the names of kernels an int is a lane of 32 bits and a long one of 64. A
// narrower integer lies in the low bits of its lane, with zeros above.

// Integer is a width and a signedness.
type Integer struct {
	Bits   int
	Signed bool
}

// sign returns the sign bit, or 0 if there is none.
func (t Integer) sign() uint64 {
	if t.Signed {
		return 1 << (t.Bits - 1)
	}
	return 0
}

// Min returns the smallest value.
func (t Integer) Min() int64 { return -int64(t.sign()) }

// Max returns the largest value.
func (t Integer) Max() uint64 { return ones(t.Bits) - t.sign() }

// Beyond returns the largest value plus one.
func (t Integer) Beyond() float64 { return 2 * float64(t.Max()/2+1) }

// ClampParams saturate an integer to another type.
type ClampParams struct {
	// Flip is the sign bit of the source and that of the lane. With it flipped,
	// numbers of either kind compare as signed lanes.
	Flip      Splat
	Low, High Splat // flipped too
}

func newClamp(laneBits int, to, from Integer) ClampParams {
	flip := from.sign() ^ 1<<(laneBits-1)
	return ClampParams{
		Flip: splat(laneBits, flip),
		Low:  splat(laneBits, uint64(max(to.Min(), from.Min()))+flip),
		High: splat(laneBits, min(to.Max(), from.Max())+flip),
	}
}

// SignParams are for [IntToFloat], which extends the upper half of a lane, and
// for [SmallIntToFloat].
type SignParams struct{ Sign Splat } // the sign bit, or zero

// RangeParams are for [FloatToInt] and [DoubleToLong].
type RangeParams struct {
	Low, Limit Splat // floats: the smallest integer, and the first to give Largest
	Largest    Splat // an integer, since it may be no float
}

// LongParams are for [LongToDouble].
type LongParams struct {
	Sign        uint64
	ExactOffset uint64 // added to a number that a double holds, it leaves 53 bits
	OddMask     uint64 // the low bits that rounding to odd removes from any other
	// Vector code makes a double of the upper half with an exclusive or, and
	// subtracts what that and the lower half's exponent have added.
	UpperBits, Excess uint64
}

// NonZeroParams are for [NonZero].
type NonZeroParams struct{ Mask Splat }

var (
	smallIntToFloat = map[int]declared[SignParams]{
		8:  declareUnary("byteToFloat", 32, 8, smallIntToFloatGo[uint8]),
		16: declareUnary("shortToFloat", 32, 16, smallIntToFloatGo[uint16]),
	}
	floatToInt = map[bool]declared[RangeParams]{
		false: declareUnary("truncateToInt", 32, 32, func(dst, src []byte, p *RangeParams) { floatToIntGo(dst, src, p, false) }),
		true:  declareUnary("roundToInt", 32, 32, func(dst, src []byte, p *RangeParams) { floatToIntGo(dst, src, p, true) }),
	}
	doubleToLong = map[bool]declared[RangeParams]{
		false: declareUnary("truncateToLong", 64, 64, func(dst, src []byte, p *RangeParams) { doubleToLongGo(dst, src, p, false) }),
		true:  declareUnary("roundToLong", 64, 64, func(dst, src []byte, p *RangeParams) { doubleToLongGo(dst, src, p, true) }),
	}
	nonZero = map[int]declared[NonZeroParams]{
		8:  declareUnary("nonZero8", 8, 8, nonZeroGo[uint8]),
		16: declareUnary("nonZero16", 16, 16, nonZeroGo[uint16]),
		32: declareUnary("nonZero32", 32, 32, nonZeroGo[uint32]),
		64: declareUnary("nonZero64", 64, 64, nonZeroGo[uint64]),
	}
)

// ClampLong converts between integers in longs, saturating.
func ClampLong(to, from Integer) Op { return clampLong.with(newClamp(64, to, from)) }

// IntToFloat rounds integers of 32 bits to floats.
func IntToFloat(signed bool) Op {
	return intToFloat.with(SignParams{splat(32, Integer{16, signed}.sign())})
}

// SmallIntToFloat widens integers of 8 or 16 bits, which lie side by side, to floats.
func SmallIntToFloat(from Integer) Op {
	return smallIntToFloat[from.Bits].with(SignParams{splat(32, from.sign())})
}

// FloatToInt converts floats to integers of up to 32 bits, saturating. It rounds
// to nearest, ties to even, or else toward zero. NaN gives 0. A negative result
// has its sign extended to the lane.
func FloatToInt(to Integer, nearest bool) Op {
	low, limit := splatFloat(float32(to.Min())), splatFloat(float32(to.Max()))
	return floatToInt[nearest].with(RangeParams{Low: Splat(low), Limit: Splat(limit), Largest: splat(32, to.Max())})
}

// DoubleToLong is [FloatToInt] for doubles and longs.
func DoubleToLong(to Integer, nearest bool) Op {
	low, limit := math.Float64bits(float64(to.Min())), math.Float64bits(to.Beyond())
	return doubleToLong[nearest].with(RangeParams{Low: Splat(low), Limit: Splat(limit), Largest: Splat(to.Max())})
}

// LongToDouble rounds integers in longs to doubles. With forNarrower it rounds
// to odd, as [DoubleToFloat] does.
func LongToDouble(from Integer, forNarrower bool) Op {
	p := LongParams{Sign: from.sign(), UpperBits: math.Float64bits(0x1p84), Excess: math.Float64bits(0x1p84 + 0x1p52)}
	if from.Signed {
		p.UpperBits |= 1 << 31
		p.Excess, p.ExactOffset = math.Float64bits(0x1p84+0x1p63+0x1p52), 1<<52
	}
	if forNarrower {
		p.OddMask = ones(64 - 53)
	}
	return longToDouble.with(p)
}

// NonZero gives 1 in the lanes, of 8 to 64 bits, that share a bit with mask, else 0.
func NonZero(bits int, mask uint64) Op { return nonZero[bits].with(NonZeroParams{splat(bits, mask)}) }

var clampLong = declareUnary("clampLong", 64, 64, func(dst, src []byte, p *ClampParams) {
	flip := uint64(p.Flip)
	for i := range len(src) / 8 {
		put64(dst, i, uint64(min(max(int64(get64(src, i)^flip), int64(p.Low)), int64(p.High)))-flip)
	}
})

var intToFloat = declareUnary("intToFloat", 32, 32, func(dst, src []byte, p *SignParams) {
	sign := uint32(p.Sign) << 16
	for i := range len(src) / 4 {
		putFloat(dst, i, float32(float64(int64(get32(src, i)^sign)-int64(sign))))
	}
})

func smallIntToFloatGo[T uint8 | uint16](dst, src []byte, p *SignParams) {
	sign := int32(p.Sign)
	for i := range len(dst) / 4 {
		putFloat(dst, i, float32(int32(get[T](src, i))^sign-sign))
	}
}

func floatToIntGo(dst, src []byte, p *RangeParams, nearest bool) {
	low, limit := FloatSplat(p.Low).float(), FloatSplat(p.Limit).float()
	for i := range len(src) / 4 {
		put32(dst, i, uint32(toInteger(float64(getFloat(src, i)), float64(low), float64(limit), p.Largest, nearest)))
	}
}

func doubleToLongGo(dst, src []byte, p *RangeParams, nearest bool) {
	low, limit := math.Float64frombits(uint64(p.Low)), math.Float64frombits(uint64(p.Limit))
	for i := range len(src) / 8 {
		put64(dst, i, toInteger(math.Float64frombits(get64(src, i)), low, limit, p.Largest, nearest))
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

var longToDouble = declareUnary("longToDouble", 64, 64, func(dst, src []byte, p *LongParams) {
	for i := range len(src) / 8 {
		x := (get64(src, i) ^ p.Sign) - p.Sign
		if (x+p.ExactOffset)>>53 != 0 {
			x = roundToOdd(x, p.OddMask)
		}
		if p.Sign != 0 {
			put64(dst, i, math.Float64bits(float64(int64(x))))
		} else {
			put64(dst, i, math.Float64bits(float64(x)))
		}
	}
})

func nonZeroGo[T lane](dst, src []byte, p *NonZeroParams) {
	for i := range lanesIn[T](src) {
		put(dst, i, min(get[T](src, i)&T(p.Mask), 1))
	}
}

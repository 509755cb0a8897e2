package kernel

import "math"

// The kernels here go between floats and integers of up to 16 bits in one step.
//
// They may be told that their terms are plain. Plain terms are the same for each
// block of [BlockLanes] elements, and the biases change nothing. The magnitudes of
// the scales lie from 1/[PlainScale] to PlainScale, and the zero points are whole
// numbers from the integer's Min to its Beyond. Quantizing then takes
// [QuantizeHints] in place of the biases.

// PlainScale keeps a reciprocal and a remainder far from the ends of float32.
const PlainScale = 0x1p60

// CodeParams are for [QuantizeToSmallInt].
type CodeParams struct {
	High FloatSplat
	// Low is the smallest code in lanes of twice the size of a code, and LowCode
	// in lanes of that size.
	Low, LowCode Splat
	AnyTerms     uint64 // zero if they are plain, and else all ones
}

// MagicParams are for [DequantizeSmallInt]. A code whose sign bit is flipped, put
// under the exponent of 2^23, is the float Magic plus the code.
type MagicParams struct {
	Sign     Splat // in bytes, or in shorts for a code that fills one
	Magic    FloatSplat
	AnyTerms uint64 // zero if they are plain
}

// DequantizeSmallInt widens integers of 4, 8 or 16 bits to floats, and does
// [Dequantize] for groups and [ConvertFloat]. Its terms must be finite.
func DequantizeSmallInt(to FloatLayout, from Integer, plain bool) Op {
	p := MagicParams{splat(max(from.Bits, 8), from.sign()), splatFloat(float32(1<<23 + from.sign())), uint64(bit(!plain))}
	return dequantizeSmallInt[smallPair{to, from.Bits}].with(p)
}

// QuantizeToSmallInt widens to floats, does [Quantize] for groups with both of its
// options, and saturates to integers of 8 or 16 bits.
func QuantizeToSmallInt(to Integer, from FloatLayout, plain bool) Op {
	bits, low := to.Bits, uint64(to.Min())
	p := CodeParams{splatFloat(float32(to.Max())), splat(2*bits, low), splat(bits, low), -uint64(bit(!plain))}
	if to.Signed && bits == 8 {
		return quantizeToSignedByte[from].with(p)
	}
	return quantizeToSmallInt[smallPair{from, bits}].with(p)
}

// smallPair is a float, and the bits of an integer.
type smallPair struct {
	float FloatLayout
	bits  int
}

var dequantizeSmallInt = map[smallPair]declared[MagicParams]{
	{Float, 4}:   declareDequantize[uint8]("dequantizeNibbleToFloat", Float, 4),
	{Half, 4}:    declareDequantize[uint8]("dequantizeNibbleToHalf", Half, 4),
	{BFloat, 4}:  declareDequantize[uint8]("dequantizeNibbleToBFloat", BFloat, 4),
	{Float, 8}:   declareDequantize[uint8]("dequantizeByteToFloat", Float, 8),
	{Half, 8}:    declareDequantize[uint8]("dequantizeByteToHalf", Half, 8),
	{BFloat, 8}:  declareDequantize[uint8]("dequantizeByteToBFloat", BFloat, 8),
	{Float, 16}:  declareDequantize[uint16]("dequantizeShortToFloat", Float, 16),
	{Half, 16}:   declareDequantize[uint16]("dequantizeShortToHalf", Half, 16),
	{BFloat, 16}: declareDequantize[uint16]("dequantizeShortToBFloat", BFloat, 16),
}

func declareDequantize[T uint8 | uint16](name string, to FloatLayout, bits int) declared[MagicParams] {
	isFloat, isHalf := to == Float, to == Half
	return declareTerms(name, to.Bits(), bits, FloatForGroup, func(c *Call, p *MagicParams) {
		dst, src, sign := c.Operand[0], c.Operand[1], int32(uint16(p.Magic))
		for group := range 8 * len(src) / bits / GroupSize {
			t := floatTerms(c, group)
			for i := group * GroupSize; i < (group+1)*GroupSize; i++ {
				var code int32
				if bits == 4 {
					code = int32(src[i/2] >> (i & 1 * 4) & 15)
				} else {
					code = int32(get[T](src, i))
				}
				switch x := math.Float32bits(t.dequantize(float32(code ^ sign - sign))); {
				case isFloat:
					put32(dst, i, x)
				case isHalf:
					put16(dst, i, NarrowToHalf(x))
				default:
					put16(dst, i, NarrowToBFloat(x))
				}
			}
		}
	})
}

var quantizeToSmallInt = map[smallPair]declared[CodeParams]{
	{Float, 8}:   declareQuantize[uint8]("quantizeFloatToByte", 8, Float),
	{Half, 8}:    declareQuantize[uint8]("quantizeHalfToByte", 8, Half),
	{BFloat, 8}:  declareQuantize[uint8]("quantizeBFloatToByte", 8, BFloat),
	{Float, 16}:  declareQuantize[uint16]("quantizeFloatToShort", 16, Float),
	{Half, 16}:   declareQuantize[uint16]("quantizeHalfToShort", 16, Half),
	{BFloat, 16}: declareQuantize[uint16]("quantizeBFloatToShort", 16, BFloat),
}

// quantizeToSignedByte is apart because the right pack spares its short loop an addition.
var quantizeToSignedByte = map[FloatLayout]declared[CodeParams]{
	Float:  declareQuantize[uint8]("quantizeFloatToSignedByte", 8, Float),
	Half:   declareQuantize[uint8]("quantizeHalfToSignedByte", 8, Half),
	BFloat: declareQuantize[uint8]("quantizeBFloatToSignedByte", 8, BFloat),
}

func declareQuantize[T uint8 | uint16](name string, bits int, from FloatLayout) declared[CodeParams] {
	isFloat, isHalf := from == Float, from == Half
	return declareTerms(name, bits, from.Bits(), FloatForGroup, func(c *Call, p *CodeParams) {
		dst, src, low, high := c.Operand[0], c.Operand[1], float32(int16(p.Low)), p.High.float()
		for group := range lanesIn[T](dst) / GroupSize {
			t := floatTerms(c, group)
			if p.AnyTerms == 0 {
				t.bias = 0
			}
			for i := group * GroupSize; i < (group+1)*GroupSize; i++ {
				var x uint32
				switch {
				case isFloat:
					x = get32(src, i)
				case isHalf:
					x = WidenHalf(get16(src, i))
				default:
					x = uint32(get16(src, i)) << 16
				}
				code := high // also for NaN, which only a zero point that is not finite can give
				if y := t.quantize(math.Float32frombits(x), &QuantizeParams{1, 1}); y < high {
					code = max(y, low)
				}
				put(dst, i, T(int32(code)))
			}
		}
	})
}

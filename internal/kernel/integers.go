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

// clampParams adds the sign bit of from and that of the lane, after which
// numbers of either kind compare as signed lanes.
func clampParams(laneBits int, to, from Integer) Params {
	flip := from.sign() ^ 1<<(laneBits-1)
	return Params{
		Flip: repeat(laneBits, flip),
		Low:  repeat(laneBits, uint64(max(to.Min(), from.Min()))+flip),
		High: repeat(laneBits, min(to.Max(), from.Max())+flip),
	}
}

// ClampLong converts between integers in longs, saturating.
func ClampLong(to, from Integer) Op { return Op{clampLong, clampParams(64, to, from)} }

// IntToFloat rounds integers of 32 bits to floats.
func IntToFloat(signed bool) Op {
	return Op{intToFloat, Params{Flip: repeat(32, Integer{16, signed}.sign())}}
}

// SmallIntToFloat widens integers of 8 or 16 bits, which lie side by side, to floats.
func SmallIntToFloat(from Integer) Op {
	return Op{byteToFloat.sized(8, from.Bits), Params{Flip: repeat(32, from.sign())}}
}

// FloatToInt converts floats to integers of up to 32 bits, saturating. It rounds
// to nearest, ties to even, or else toward zero. NaN gives 0. A negative result
// has its sign extended to the lane.
func FloatToInt(to Integer, nearest bool) Op {
	return Op{truncateToInt + Kernel(bit(nearest)), Params{
		Low: repeatFloat(float32(to.Min())), Limit: repeatFloat(float32(to.Max())), High: repeat(32, to.Max()),
	}}
}

// LongToDouble rounds integers in longs to doubles. With forNarrower it rounds
// to odd, as [DoubleToFloat] does.
func LongToDouble(from Integer, forNarrower bool) Op {
	p := Params{Flip: from.sign(), High: math.Float64bits(0x1p84), Offset: math.Float64bits(0x1p84 + 0x1p52)}
	if from.Signed {
		p.High |= 1 << 31
		p.Offset, p.Limit = math.Float64bits(0x1p84+0x1p63+0x1p52), 1<<52
	}
	if forNarrower {
		p.Mask = ones(64 - 53)
	}
	return Op{longToDouble, p}
}

// DoubleToLong is [FloatToInt] for doubles and longs.
func DoubleToLong(to Integer, nearest bool) Op {
	return Op{truncateToLong + Kernel(bit(nearest)), Params{Low: math.Float64bits(float64(to.Min())), Limit: math.Float64bits(to.Beyond()), High: to.Max()}}
}

// NonZero gives 1 in the lanes, of 8 to 64 bits, that share a bit with mask, else 0.
func NonZero(bits int, mask uint64) Op {
	return Op{nonZero8.sized(8, bits), Params{Mask: repeat(bits, mask)}}
}

func intToFloatGo(c *Call, p *Params) uint32 {
	dst, src, sign := c.Operand[0], c.Operand[1], uint32(p.Flip)<<16
	for i := range len(src) / 4 {
		putFloat(dst, i, float32(float64(int64(get32(src, i)^sign)-int64(sign))))
	}
	return 0
}

func smallIntToFloatGo[T uint8 | uint16](c *Call, p *Params) uint32 {
	dst, src, sign := c.Operand[0], c.Operand[1], int32(p.Flip)
	for i := range len(dst) / 4 {
		putFloat(dst, i, float32(int32(get[T](src, i))^sign-sign))
	}
	return 0
}

func floatToIntGo(round func(float64) float64) form {
	return func(c *Call, p *Params) uint32 {
		dst, src := c.Operand[0], c.Operand[1]
		for i := range len(src) / 4 {
			switch x := getFloat(src, i); {
			case math.IsNaN(float64(x)):
				put32(dst, i, 0)
			case x >= asFloat(p.Limit):
				put32(dst, i, uint32(p.High))
			default:
				put32(dst, i, uint32(int64(round(float64(max(x, asFloat(p.Low)))))))
			}
		}
		return 0
	}
}

func clampLongGo(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 8 {
		put64(dst, i, uint64(min(max(int64(get64(src, i)^p.Flip), int64(p.Low)), int64(p.High)))-p.Flip)
	}
	return 0
}

func longToDoubleGo(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 8 {
		x := (get64(src, i) ^ p.Flip) - p.Flip
		if (x+p.Limit)>>53 != 0 {
			x = roundToOdd(x, p.Mask)
		}
		if p.Flip != 0 {
			put64(dst, i, math.Float64bits(float64(int64(x))))
		} else {
			put64(dst, i, math.Float64bits(float64(x)))
		}
	}
	return 0
}

func doubleToLongGo(round func(float64) float64) form {
	return func(c *Call, p *Params) uint32 {
		dst, src := c.Operand[0], c.Operand[1]
		for i := range len(src) / 8 {
			switch x := round(math.Float64frombits(get64(src, i))); {
			case math.IsNaN(x):
				put64(dst, i, 0)
			case x >= math.Float64frombits(p.Limit):
				put64(dst, i, p.High)
			case x > 0:
				put64(dst, i, uint64(x))
			default:
				put64(dst, i, uint64(int64(max(x, math.Float64frombits(p.Low)))))
			}
		}
		return 0
	}
}

func nonZeroGo[T lane](c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range lanesIn[T](src) {
		put(dst, i, min(get[T](src, i)&T(p.Mask), 1))
	}
	return 0
}

package kernel

import "math"

// A buffer of scales holds one float for each group of elements.
const (
	GroupSize = 16
	GroupBits = 32 / GroupSize // for each element
)

// MultiplyGroups multiplies floats by the scales in its second input.
func MultiplyGroups() Op { return Op{Kernel: multiplyGroups} }

// DivideGroups divides floats by the scales in its second input.
func DivideGroups() Op { return Op{Kernel: divideGroups} }

// ScaleFloat8 is [DecodeFloat8], [MultiplyGroups] and [ConvertFloat] in one
// kernel. Its scales must be finite and not zero.
func ScaleFloat8(to, from FloatLayout) Op {
	op := Op{scaleFloat8ToFloat, DecodeFloat8(BFloat, from).Params}
	switch to {
	case Half:
		op.Kernel = scaleFloat8ToHalf
	case BFloat:
		op.Kernel = scaleFloat8ToBFloat
	}
	return op
}

// settleNaN gives a NaN result the sign and payload of the first argument,
// because processors disagree on them.
func settleNaN(result float32, first uint32) uint32 {
	if x := math.Float32bits(result); !isNaN(x) {
		return x
	}
	return first | floatInf | floatQuiet
}

func multiply(x uint32, by float32) uint32 { return settleNaN(math.Float32frombits(x)*by, x) }

func divide(x uint32, by float32) uint32 { return settleNaN(math.Float32frombits(x)/by, x) }

func multiplyGroupsGo(c *Call, _ *Params) uint32 {
	dst, src, scales := c.Operand[0], c.Operand[1], c.Operand[2]
	for i := range len(src) / 4 {
		put32(dst, i, multiply(get32(src, i), getFloat(scales, i/GroupSize)))
	}
	return 0
}

func divideGroupsGo(c *Call, _ *Params) uint32 {
	dst, src, scales := c.Operand[0], c.Operand[1], c.Operand[2]
	for i := range len(src) / 4 {
		put32(dst, i, divide(get32(src, i), getFloat(scales, i/GroupSize)))
	}
	return 0
}

func scaleFloat8ToFloatGo(c *Call, p *Params) uint32 {
	dst, scales := c.Operand[0], c.Operand[2]
	for i, code := range c.Operand[1] {
		put32(dst, i, multiply(uint32(p.WidenFloat8(code))<<16, getFloat(scales, i/GroupSize)))
	}
	return 0
}

func scaleFloat8ToHalfGo(c *Call, p *Params) uint32 {
	dst, scales := c.Operand[0], c.Operand[2]
	for i, code := range c.Operand[1] {
		put16(dst, i, NarrowToHalf(multiply(uint32(p.WidenFloat8(code))<<16, getFloat(scales, i/GroupSize))))
	}
	return 0
}

func scaleFloat8ToBFloatGo(c *Call, p *Params) uint32 {
	dst, scales := c.Operand[0], c.Operand[2]
	for i, code := range c.Operand[1] {
		put16(dst, i, NarrowToBFloat(multiply(uint32(p.WidenFloat8(code))<<16, getFloat(scales, i/GroupSize))))
	}
	return 0
}

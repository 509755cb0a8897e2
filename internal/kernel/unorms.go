package kernel

import "math"

// These kernels take any number of interleaved channels, and round as
// [FieldToFloat] and [FloatToField] do.

// UnormToFloat widens unorm8 to [Half] or [Float], or unorm16 to Float.
func UnormToFloat(to FloatLayout, bits int) Op {
	if to == Half {
		return Op{Kernel: unorm8ToHalf}
	}
	return Op{Kernel: unorm8ToFloat.sized(8, bits)}
}

// FloatToUnorm is the reverse of [UnormToFloat].
func FloatToUnorm(bits int, from FloatLayout) Op {
	if from == Half {
		return Op{Kernel: halfToUnorm8}
	}
	return Op{Kernel: floatToUnorm8.sized(8, bits)}
}

// NarrowUnorm converts unorm16 to unorm8.
func NarrowUnorm() Op { return Op{Kernel: unorm16ToUnorm8} }

func toUnorm(x, largest float32) uint32 { return roundSmall(float32(clamp(x, 0, 1) * largest)) }

func unormToFloatGo[T uint8 | uint16](c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range words(c) {
		putFloat(dst, i, float32(get[T](src, i))/float32(^T(0)))
	}
	return 0
}

func floatToUnormGo[T uint8 | uint16](c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range len(src) / 4 {
		put(dst, i, T(toUnorm(getFloat(src, i), float32(^T(0)))))
	}
	return 0
}

func unorm8ToHalfGo(c *Call, _ *Params) uint32 {
	for i, code := range c.Operand[1] {
		put16(c.Operand[0], i, NarrowToHalf(math.Float32bits(float32(code)/255)))
	}
	return 0
}

func halfToUnorm8Go(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range dst {
		dst[i] = byte(toUnorm(math.Float32frombits(WidenHalf(get16(src, i))), 255))
	}
	return 0
}

func unorm16ToUnorm8Go(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range dst {
		dst[i] = byte((uint32(get16(src, i)) + 128) / 257)
	}
	return 0
}

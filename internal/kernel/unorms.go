package kernel

import "math"

// These kernels take any number of interleaved channels, and round as
// [FieldToFloat] and [FloatToField] do.

var (
	unormToFloat = map[int]declared[none]{
		8:  declareUnary("unorm8ToFloat", 32, 8, unormToFloatGo[uint8]),
		16: declareUnary("unorm16ToFloat", 32, 16, unormToFloatGo[uint16]),
	}
	floatToUnorm = map[int]declared[none]{
		8:  declareUnary("floatToUnorm8", 8, 32, floatToUnormGo[uint8]),
		16: declareUnary("floatToUnorm16", 16, 32, floatToUnormGo[uint16]),
	}
)

// UnormToFloat widens unorm8 to [Half] or [Float], or unorm16 to Float.
func UnormToFloat(to FloatLayout, bits int) Op {
	if to == Half {
		return unorm8ToHalf.with(none{})
	}
	return unormToFloat[bits].with(none{})
}

// FloatToUnorm is the reverse of [UnormToFloat].
func FloatToUnorm(bits int, from FloatLayout) Op {
	if from == Half {
		return halfToUnorm8.with(none{})
	}
	return floatToUnorm[bits].with(none{})
}

func toUnorm(x, largest float32) uint32 { return roundSmall(float32(clamp(x, 0, 1) * largest)) }

func unormToFloatGo[T uint8 | uint16](dst, src []byte, _ *none) {
	for i := range len(dst) / 4 {
		putFloat(dst, i, float32(get[T](src, i))/float32(^T(0)))
	}
}

func floatToUnormGo[T uint8 | uint16](dst, src []byte, _ *none) {
	for i := range len(src) / 4 {
		put(dst, i, T(toUnorm(getFloat(src, i), float32(^T(0)))))
	}
}

var unorm8ToHalf = declareUnary("unorm8ToHalf", 16, 8, func(dst, src []byte, _ *none) {
	for i, code := range src {
		put16(dst, i, NarrowToHalf(math.Float32bits(float32(code)/255)))
	}
})

var halfToUnorm8 = declareUnary("halfToUnorm8", 8, 16, func(dst, src []byte, _ *none) {
	for i := range dst {
		dst[i] = byte(toUnorm(math.Float32frombits(WidenHalf(get16(src, i))), 255))
	}
})

// NarrowUnorm converts unorm16 to unorm8.
var NarrowUnorm = withoutParams(declareUnary("unorm16ToUnorm8", 8, 16, func(dst, src []byte, _ *none) {
	for i := range dst {
		dst[i] = byte((uint32(get16(src, i)) + 128) / 257)
	}
}))

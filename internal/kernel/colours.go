package kernel

// Luma weights three float planes, R, G and B, as BT.601 does. A gray keeps its bits.
var Luma = withoutParams(declare("luma", []int{32}, []int{32, 32, 32}, func(c *Call, _ *none) {
	dst, r, g, b := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	for i := range len(c.Operand[0]) / 4 {
		y := get32(g, i)
		if y != get32(r, i) || y != get32(b, i) {
			y = settleNaN(weighColours(getFloat(r, i), getFloat(g, i), getFloat(b, i)), y)
		}
		put32(dst, i, y)
	}
}))

const redWeight, greenWeight, blueWeight = 0.299, 0.587, 0.114

func weighColours(r, g, b float32) float32 {
	return float32(r*redWeight) + float32(g*greenWeight) + float32(b*blueWeight)
}

// MultiplyAlpha multiplies a float plane by a second.
var MultiplyAlpha = withoutParams(declareBinary("multiplyAlpha", 32, 32, 32, func(dst, src, alphas []byte, _ *none) {
	for i := range len(dst) / 4 {
		put32(dst, i, multiply(get32(src, i), getFloat(alphas, i)))
	}
}))

// DivideAlpha divides a float plane by a second, and gives 0 where that is 0.
var DivideAlpha = withoutParams(declareBinary("divideAlpha", 32, 32, 32, func(dst, src, alphas []byte, _ *none) {
	for i := range len(dst) / 4 {
		var x uint32
		if alpha := getFloat(alphas, i); alpha != 0 {
			x = divide(get32(src, i), alpha)
		}
		put32(dst, i, x)
	}
}))

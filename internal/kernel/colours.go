package kernel

// Luma weights three float planes, R, G and B, as BT.601 does. A gray keeps its bits.
func Luma() Op { return Op{Kernel: luma} }

// MultiplyAlpha multiplies a float plane by a second.
func MultiplyAlpha() Op { return Op{Kernel: multiplyAlpha} }

// DivideAlpha divides a float plane by a second, and gives 0 where that is 0.
func DivideAlpha() Op { return Op{Kernel: divideAlpha} }

func lumaGo(c *Call, _ *Params) uint32 {
	dst, r, g, b := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	for i := range words(c) {
		y := get32(g, i)
		if y != get32(r, i) || y != get32(b, i) {
			y = settleNaN(float32(getFloat(r, i)*0.299)+float32(getFloat(g, i)*0.587)+float32(getFloat(b, i)*0.114), y)
		}
		put32(dst, i, y)
	}
	return 0
}

func multiplyAlphaGo(c *Call, _ *Params) uint32 {
	for i := range words(c) {
		put32(c.Operand[0], i, multiply(get32(c.Operand[1], i), getFloat(c.Operand[2], i)))
	}
	return 0
}

func divideAlphaGo(c *Call, _ *Params) uint32 {
	for i := range words(c) {
		var x uint32
		if alpha := getFloat(c.Operand[2], i); alpha != 0 {
			x = divide(get32(c.Operand[1], i), alpha)
		}
		put32(c.Operand[0], i, x)
	}
	return 0
}

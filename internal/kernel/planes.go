package kernel

// Split deals lanes of 8, 16 or 32 bits to 2 to 4 planes.
func Split(ways, laneBits int) Op {
	return Op{Kernel: (split2x8 + 3*Kernel(ways-2)).sized(8, laneBits)}
}

// Merge interleaves the lanes, of 8, 16 or 32 bits, of 2 to 4 planes.
func Merge(ways, laneBits int) Op {
	return Op{Kernel: (merge2x8 + 3*Kernel(ways-2)).sized(8, laneBits)}
}

func splitGo[T lane](ways int) form {
	return func(c *Call, _ *Params) uint32 {
		src := c.Operand[ways]
		for way, plane := range c.Operand[:ways] {
			for i := range lanesIn[T](plane) {
				put(plane, i, get[T](src, i*ways+way))
			}
		}
		return 0
	}
}

func mergeGo[T lane](ways int) form {
	return func(c *Call, _ *Params) uint32 {
		dst := c.Operand[0]
		for way, plane := range c.Operand[1 : 1+ways] {
			for i := range lanesIn[T](plane) {
				put(dst, i*ways+way, get[T](plane, i))
			}
		}
		return 0
	}
}

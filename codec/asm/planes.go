package asm

// Split deals the lanes of in, which have 8, 16 or 32 bits, to 2 to 4 planes.
func (p *Plan) Split(in Buffer, ways, laneBits int) [4]Buffer {
	first := p.Apply(Op{Kernel: (split2x8 + 3*Kernel(ways-2)).sized(8, laneBits)}, in)
	var planes [4]Buffer
	for i := range ways {
		planes[i] = first + Buffer(i)
	}
	return planes
}

// Merge interleaves the lanes, of 8, 16 or 32 bits, of 2 to 4 planes.
func (p *Plan) Merge(laneBits int, planes ...Buffer) Buffer {
	return p.Apply(Op{Kernel: (merge2x8 + 3*Kernel(len(planes)-2)).sized(8, laneBits)}, planes...)
}

func splitGo[T lane](ways int) form {
	return func(c *call, _ *Params) uint32 {
		src := c.operand[ways]
		for way, plane := range c.operand[:ways] {
			for i := range lanesIn[T](plane) {
				put(plane, i, get[T](src, i*ways+way))
			}
		}
		return 0
	}
}

func mergeGo[T lane](ways int) form {
	return func(c *call, _ *Params) uint32 {
		dst := c.operand[0]
		for way, plane := range c.operand[1 : 1+ways] {
			for i := range lanesIn[T](plane) {
				put(dst, i*ways+way, get[T](plane, i))
			}
		}
		return 0
	}
}

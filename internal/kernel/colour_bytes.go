package kernel

// The kernels here do the work of [Luma], [MultiplyAlpha] and [DivideAlpha] on
// pixels of four unorm8 bytes, in one step. Their tables pick bytes into lanes.

// BT.601's weights in 15 bits. They add up to 1, so a gray stays as it is.
const lumaRed, lumaGreen, lumaBlue = 9798, 19235, 3735

// LumaOfBytes gives one byte from the bytes r, g and b of each four.
func LumaOfBytes(r, g, b int) Op {
	op := Op{Kernel: lumaOfBytes}
	pickByte(&op.Params.Table[0], 0, r)
	pickByte(&op.Params.Table[0], 1, b)
	pickByte(&op.Params.Table[1], 0, g)
	pickByte(&op.Params.Table[1], 1, g)
	return op
}

// pickByte makes a 16-bit lane of every word take one byte of that word, or
// zero for noByte.
func pickByte(table *[16]byte, lane, from int) { pickBytes(table, lane, from, noByte) }

func byteOf(word uint32, index byte) uint32 { return word >> (8 * index & 31) & 0xff }

func lumaOfBytesGo(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	r, g, b := p.Table[0][0], p.Table[1][0], p.Table[0][2]
	for i := range dst {
		word := get32(src, i)
		dst[i] = byte((lumaRed*byteOf(word, r) + lumaGreen*byteOf(word, g) + lumaBlue*byteOf(word, b) + 1<<14) >> 15)
	}
	return 0
}

// MultiplyAlphaBytes makes byte i of each four from the source's byte from[i],
// times the source's byte alpha, exactly rounded. Alpha itself is copied. from
// must name each byte once.
func MultiplyAlphaBytes(from [4]int, alpha int) Op {
	op := Op{Kernel: multiplyAlphaBytes}
	p := &op.Params
	for i, source := range from {
		pair, lane := i%2, i/2
		pickByte(&p.Table[pair], lane, source)
		pickByte(&p.Table[2+pair], lane, alpha)
		if source == alpha {
			setLane(&p.Factor[pair], lane, 0xff)
		}
	}
	p.Shift = uint64(8 * alpha)
	return op
}

// The portable form multiplies all four bytes at once, in 16 bits each.
func multiplyAlphaBytesGo(c *Call, p *Params) uint32 {
	const lows, halves = 0x00ff00ff00ff00ff, 0x0080008000800080
	dst, src := c.Operand[0], c.Operand[1]
	b0, b1, b2, b3, shift := p.Table[0][0], p.Table[1][0], p.Table[0][2], p.Table[1][2], p.Shift&31
	inOrder := [4]byte{b0, b1, b2, b3} == [4]byte{0, 1, 2, 3}
	for i := range len(src) / 4 {
		word := get32(src, i)
		wide := uint64(word | 0xff<<shift)
		wide = (wide|wide<<24)&lows*uint64(word>>shift&0xff) + halves
		wide = (wide + wide>>8&lows) >> 8 & lows
		if word = uint32(wide | wide>>24); !inOrder {
			word = byteOf(word, b0) | byteOf(word, b1)<<8 | byteOf(word, b2)<<16 | byteOf(word, b3)<<24
		}
		put32(dst, i, word)
	}
	return 0
}

// DivideAlphaBytes is [MultiplyAlphaBytes] with a division, in float32. It
// saturates, and gives 0 where alpha is 0.
func DivideAlphaBytes(from [4]int, alpha int) Op {
	op := Op{Kernel: divideAlphaBytes}
	p := &op.Params
	pick := func(input, source int) {
		pickByte(&p.Table[input], 0, source)
		pickByte(&p.Table[input], 1, noByte)
	}
	pick(3, alpha)
	// The kernel makes three colours and then alpha, and Table[4] orders them.
	colours := 0
	for i, source := range from {
		made := 3
		if source != alpha {
			made, colours = colours, colours+1
			pick(made, source)
		}
		for word := 0; word < 16; word += 4 {
			p.Table[4][word+i] = byte(word + made)
		}
	}
	return op
}

func divideAlphaBytesGo(c *Call, p *Params) uint32 {
	dst, src, order := c.Operand[0], c.Operand[1], [4]byte(p.Table[4][:])
	for i := range len(src) / 4 {
		word := get32(src, i)
		alpha, made := byteOf(word, p.Table[3][0]), uint32(0)
		if alpha != 0 {
			scale := 255 / float32(alpha)
			colour := func(j int) uint32 { return min(roundSmall(float32(float32(byteOf(word, p.Table[j][0]))*scale)), 255) }
			made = colour(0) | colour(1)<<8 | colour(2)<<16 | alpha<<24
		}
		put32(dst, i, byteOf(made, order[0])|byteOf(made, order[1])<<8|byteOf(made, order[2])<<16|byteOf(made, order[3])<<24)
	}
	return 0
}

package kernel

import "slices"

// The kernels here do the work of [Luma], [MultiplyAlpha] and [DivideAlpha] on
// pixels of four unorm8 bytes, in one step. Their tables pick bytes into lanes.

// BT.601's weights in 15 bits. They add up to 1, so a gray stays as it is.
const lumaRed, lumaGreen, lumaBlue = 9798, 19235, 3735

// LumaParams are for [LumaOfBytes].
type LumaParams struct{ RedBlue, Green Table }

// MultiplyAlphaParams are for [MultiplyAlphaBytes]. Each array has an element for
// the even bytes of the result and one for the odd.
type MultiplyAlphaParams struct {
	Bytes      [2]Table
	Alpha      Table
	Opaque     [2]Splat // 255 in the lane of alpha itself
	AlphaShift uint64
}

// DivideAlphaParams are for [DivideAlphaBytes], which makes three colours and then
// alpha, and then orders them.
type DivideAlphaParams struct {
	Colours      [3]Table
	Alpha, Order Table
}

// LumaOfBytes gives one byte from the bytes r, g and b of each four.
func LumaOfBytes(r, g, b int) Op {
	return lumaOfBytes.with(LumaParams{RedBlue: pickPair(r, b), Green: pickPair(g, g)})
}

// pickPair makes each 16-bit lane of every word take one byte of that word.
func pickPair(first, second int) (t Table) {
	t.pickBytes(0, first, noByte)
	t.pickBytes(1, second, noByte)
	return t
}

func byteOf(word uint32, index byte) uint32 { return word >> (8 * index & 31) & 0xff }

var lumaOfBytes = declareUnary("lumaOfBytes", 8, 32, func(dst, src []byte, p *LumaParams) {
	r, g, b := p.RedBlue[0], p.Green[0], p.RedBlue[2]
	for i := range dst {
		word := get32(src, i)
		dst[i] = byte((lumaRed*byteOf(word, r) + lumaGreen*byteOf(word, g) + lumaBlue*byteOf(word, b) + 1<<14) >> 15)
	}
})

// MultiplyAlphaBytes makes byte i of each four from the source's byte from[i],
// times the source's byte alpha, exactly rounded. Alpha itself is copied. from
// must name each byte once.
func MultiplyAlphaBytes(from [4]int, alpha int) Op {
	p := MultiplyAlphaParams{
		Bytes:      [2]Table{pickPair(from[0], from[2]), pickPair(from[1], from[3])},
		Alpha:      pickPair(alpha, alpha),
		AlphaShift: uint64(8 * alpha),
	}
	at := slices.Index(from[:], alpha)
	p.Opaque[at%2].setLane(at/2, 0xff)
	return multiplyAlphaBytes.with(p)
}

// The portable form multiplies all four bytes at once, in 16 bits each.
var multiplyAlphaBytes = declareUnary("multiplyAlphaBytes", 32, 32, func(dst, src []byte, p *MultiplyAlphaParams) {
	const lows, halves = 0x00ff00ff00ff00ff, 0x0080008000800080
	b0, b1, b2, b3, shift := p.Bytes[0][0], p.Bytes[1][0], p.Bytes[0][2], p.Bytes[1][2], p.AlphaShift&31
	inOrder := [4]byte{b0, b1, b2, b3} == [4]byte{0, 1, 2, 3}
	for i := range len(src) / 4 {
		word := get32(src, i)
		wide := uint64(word | 0xff<<shift)
		wide = (wide|wide<<24)&lows*uint64(word>>shift&0xff) + halves
		wide = (wide + wide>>8&lows) >> 8 & lows
		word = uint32(wide | wide>>24)
		if !inOrder {
			word = byteOf(word, b0) | byteOf(word, b1)<<8 | byteOf(word, b2)<<16 | byteOf(word, b3)<<24
		}
		put32(dst, i, word)
	}
})

// DivideAlphaBytes is [MultiplyAlphaBytes] with a division, in float32. It
// saturates, and gives 0 where alpha is 0.
func DivideAlphaBytes(from [4]int, alpha int) Op {
	p, colours := DivideAlphaParams{Alpha: pickPair(alpha, noByte)}, 0
	for i, source := range from {
		made := 3
		if source != alpha {
			made, colours = colours, colours+1
			p.Colours[made] = pickPair(source, noByte)
		}
		for word := 0; word < 16; word += 4 {
			p.Order[word+i] = byte(word + made)
		}
	}
	return divideAlphaBytes.with(p)
}

var divideAlphaBytes = declareUnary("divideAlphaBytes", 32, 32, func(dst, src []byte, p *DivideAlphaParams) {
	order := [4]byte(p.Order[:])
	for i := range len(src) / 4 {
		word := get32(src, i)
		alpha, made := byteOf(word, p.Alpha[0]), uint32(0)
		if alpha != 0 {
			scale := 255 / float32(alpha)
			colour := func(j int) uint32 { return min(roundSmall(float32(float32(byteOf(word, p.Colours[j][0]))*scale)), 255) }
			made = colour(0) | colour(1)<<8 | colour(2)<<16 | alpha<<24
		}
		put32(dst, i, byteOf(made, order[0])|byteOf(made, order[1])<<8|byteOf(made, order[2])<<16|byteOf(made, order[3])<<24)
	}
})

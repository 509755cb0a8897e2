package kernel

// The kernels here go between a word of unorm fields and four unorm8 bytes.
// They rescale in 16-bit lanes, with a multiplier that is searched for and
// checked on every code. All but unpackShort take four fields as two pairs.

// rescale rounds code·to/from, which is never a tie for odd from.
func rescale(code, to, from uint64) uint64 { return (2*code*to + from) / (2 * from) }

// findFactor returns a 16-bit factor for which apply is rescale on every code.
func findFactor(guess, to, from uint64, apply func(code, factor uint16) uint16) (uint64, bool) {
search:
	for factor := guess; factor < min(guess+3, 1<<16); factor++ {
		for code := range from + 1 {
			if uint64(apply(uint16(code), uint16(factor))) != rescale(code, to, from) {
				continue search
			}
		}
		return factor, true
	}
	return 0, false
}

func unpackLane(top, factor uint16) uint16 { return (uint16(uint32(top)*uint32(factor)>>16) + 64) >> 7 }

func packLane(code, factor uint16) uint16 {
	return (uint16(uint32(code)*257*uint32(factor)>>16) + 32) >> 6
}

func packShortLane(code, factor uint16) uint16 {
	return uint16((uint32(code)*uint32(factor) + 1<<14) >> 15)
}

// setLane puts x into the first or second 16-bit lane of every word of param.
func setLane(param *uint64, lane int, x uint64) { *param |= repeat(32, x<<(16*lane)) }

// pickBytes makes a lane of every word take two bytes of that word.
func pickBytes(table *[16]byte, lane, low, high int) {
	for word := 0; word < 16; word += 4 {
		table[word+2*lane], table[word+2*lane+1] = byte(word+low), byte(word+high)
	}
}

// UnpackUnorm converts little-endian words of 16 or 32 bits to four bytes. Byte
// i comes from fields[i], or from that byte of fill if the field has no bits.
// It reports false if it cannot be exact.
func UnpackUnorm(wordBits int, fields [4]Field, fill uint32) (Op, bool) {
	op := Op{unpackShort.sized(16, wordBits), Params{Fill: repeat(32, uint64(fill))}}
	p := &op.Params
	p.Low, p.High, p.Flip = repeat(16, uint64(fill)), repeat(16, uint64(fill>>16)), uint64(fields[3].Bits)
	for i, f := range fields {
		if f.Bits == 0 {
			continue
		}
		pair, lane, first, spare := i%2, i/2, min(f.Shift/8, 2), 16-f.Bits
		up := spare - (f.Shift - 8*first)
		if up < 0 {
			return op, false
		}
		factor, ok := findFactor(255<<7<<f.Bits/f.Max(), 255, f.Max(), func(code, factor uint16) uint16 {
			return unpackLane(code<<spare, factor)
		})
		if !ok {
			return op, false
		}
		if wordBits == 16 {
			p.Align[i], p.Span[i], p.Factor[i] = repeat(16, 1<<(spare-f.Shift)), repeat(16, f.Max()<<spare), repeat(16, factor)
			continue
		}
		pickBytes(&p.Table[pair], lane, first, first+1)
		setLane(&p.Align[pair], lane, 1<<up)
		setLane(&p.Span[pair], lane, f.Max()<<spare)
		setLane(&p.Factor[pair], lane, factor)
	}
	return op, true
}

// PackedField is a field and the byte, 0 to 3, that it is made from.
type PackedField struct {
	Field
	Byte int
}

// PackUnorm converts four bytes to little-endian words of 16 or 32 bits, with up
// to four fields, given from the lowest up, and the bits of fill. It reports
// false if it cannot be exact.
func PackUnorm(wordBits int, fields []PackedField, fill uint32) (Op, bool) {
	op := Op{packShort.sized(16, wordBits), Params{Fill: repeat(32, uint64(fill))}}
	p := &op.Params
	for i, f := range fields {
		pair, lane := i/2, i%2
		if i == 2 {
			p.PutShift = uint64(f.Shift)
		}
		guess, apply, high := f.Max()<<6, packLane, f.Byte
		if wordBits == 16 {
			guess, apply, high = f.Max()<<15/255, packShortLane, noByte
		}
		factor, ok := findFactor(guess, f.Max(), 255, apply)
		up := uint64(f.Shift) - p.PutShift
		if !ok || up > 14 || wordBits == 16 && f.Bits >= 8 {
			return op, false
		}
		pickBytes(&p.Table[pair], lane, f.Byte, high)
		setLane(&p.Align[pair], lane, 1<<up)
		setLane(&p.Factor[pair], lane, factor)
	}
	return op, true
}

// packedLane is the parameters of one of the four lanes.
type packedLane struct {
	firstBit            uint8
	align, span, factor uint16
}

func (p *Params) packedLane(pair, lane int) packedLane {
	at := 16 * lane
	return packedLane{8 * p.Table[pair][2*lane], uint16(p.Align[pair] >> at), uint16(p.Span[pair] >> at), uint16(p.Factor[pair] >> at)}
}

func (l packedLane) unpack(word uint32) uint32 {
	return uint32(unpackLane(uint16(word>>(l.firstBit&31))*l.align&l.span, l.factor))
}

func (l packedLane) pack(bytes uint32) uint32 {
	return uint32(packLane(uint16(bytes>>(l.firstBit&31))&0xff, l.factor)) * uint32(l.align)
}

func (l packedLane) packShort(bytes uint32) uint16 {
	return packShortLane(uint16(bytes>>(l.firstBit&31))&0xff, l.factor) * l.align
}

func unpackShortGo(c *Call, p *Params) uint32 {
	field := func(i int) packedLane {
		return packedLane{0, uint16(p.Align[i]), uint16(p.Span[i]), uint16(p.Factor[i])}
	}
	unpackWith[uint16](c, uint32(p.Fill), field(0), field(1), field(2), field(3))
	return 0
}

func unpackWordGo(c *Call, p *Params) uint32 {
	unpackWith[uint32](c, uint32(p.Fill), p.packedLane(0, 0), p.packedLane(1, 0), p.packedLane(0, 1), p.packedLane(1, 1))
	return 0
}

func unpackWith[T uint16 | uint32](c *Call, fill uint32, a, b, d, e packedLane) {
	for i := range words(c) {
		word := uint32(get[T](c.Operand[1], i))
		put32(c.Operand[0], i, a.unpack(word)|b.unpack(word)<<8|d.unpack(word)<<16|e.unpack(word)<<24|fill)
	}
}

func packShortGo(c *Call, p *Params) uint32 {
	a, b, d, e := p.packedLane(0, 0), p.packedLane(0, 1), p.packedLane(1, 0), p.packedLane(1, 1)
	for i := range len(c.Operand[0]) / 2 {
		x := get32(c.Operand[1], i)
		put16(c.Operand[0], i, a.packShort(x)|b.packShort(x)|(d.packShort(x)|e.packShort(x))<<(p.PutShift&15)|uint16(p.Fill))
	}
	return 0
}

func packWordGo(c *Call, p *Params) uint32 {
	a, b, d, e := p.packedLane(0, 0), p.packedLane(0, 1), p.packedLane(1, 0), p.packedLane(1, 1)
	for i := range words(c) {
		x := get32(c.Operand[1], i)
		put32(c.Operand[0], i, a.pack(x)|b.pack(x)|(d.pack(x)|e.pack(x))<<(p.PutShift&31)|uint32(p.Fill))
	}
	return 0
}

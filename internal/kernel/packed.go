package kernel

// The kernels here go between a word of unorm fields and four unorm8 bytes.
// They rescale in 16-bit lanes, with a multiplier that is searched for and
// checked on every code. All but unpackShort take four fields as two pairs.

// Rescaler moves a field within a 16-bit lane, and changes its depth.
type Rescaler struct {
	Align  Splat // a power of two: a product shifts each lane by its own count
	Mask   Splat // of the aligned field, when unpacking
	Factor Splat
}

// UnpackShortParams are for [UnpackUnorm] from 16 bits.
type UnpackShortParams struct {
	Fields   [4]Rescaler
	Fill     [2]Splat // of the first two bytes and of the last two
	LastBits uint64   // of the fourth field, which many formats lack
}

// PairParams are for [PackUnorm], and for [UnpackUnorm] from 32 bits.
type PairParams struct {
	Bytes       [2]Table // picks the source of each pair
	Pairs       [2]Rescaler
	SecondShift uint64 // where the second pair starts in a packed word
	Fill        Splat
}

var pack = map[int]declared[PairParams]{
	16: declareUnary("packShort", 16, 32, packShortGo),
	32: declareUnary("packWord", 32, 32, packWordGo),
}

// rescale rounds code·to/from, which is never a tie for odd from.
func rescale(code, to, from uint64) uint64 { return (2*code*to + from) / (2 * from) }

// findFactor returns a 16-bit factor for which apply is rescale on every code.
func findFactor(estimate, to, from uint64, apply func(code, factor uint16) uint16) (uint64, bool) {
search:
	for factor := estimate; factor < min(estimate+3, 1<<16); factor++ {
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

// UnpackUnorm converts little-endian words of 16 or 32 bits to four bytes. Byte
// i comes from fields[i], or from that byte of fill if the field has no bits.
// It reports false if it cannot be exact.
func UnpackUnorm(wordBits int, fields [4]Field, fill uint32) (Op, bool) {
	short := UnpackShortParams{Fill: [2]Splat{splat(16, uint64(fill)), splat(16, uint64(fill>>16))}, LastBits: uint64(fields[3].Bits)}
	word := PairParams{Fill: splat(32, uint64(fill))}
	for i, f := range fields {
		if f.Bits == 0 {
			continue
		}
		first, spare := min(f.Shift/8, 2), 16-f.Bits
		up := spare - (f.Shift - 8*first)
		if up < 0 {
			return Op{}, false
		}
		factor, ok := findFactor(255<<7<<f.Bits/f.Max(), 255, f.Max(), func(code, factor uint16) uint16 {
			return unpackLane(code<<spare, factor)
		})
		switch {
		case !ok:
			return Op{}, false
		case wordBits == 16:
			short.Fields[i] = Rescaler{splat(16, 1<<(spare-f.Shift)), splat(16, f.Max()<<spare), splat(16, factor)}
		default:
			word.Bytes[i%2].pickBytes(i/2, first, first+1)
			word.Pairs[i%2].setLane(i/2, 1<<up, f.Max()<<spare, factor)
		}
	}
	if wordBits == 16 {
		return unpackShort.with(short), true
	}
	return unpackWord.with(word), true
}

func (r *Rescaler) setLane(lane int, align, mask, factor uint64) {
	r.Align.setLane(lane, align)
	r.Mask.setLane(lane, mask)
	r.Factor.setLane(lane, factor)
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
	p := PairParams{Fill: splat(32, uint64(fill))}
	for i, f := range fields {
		if i == 2 {
			p.SecondShift = uint64(f.Shift)
		}
		estimate, apply, high := f.Max()<<6, packLane, f.Byte
		if wordBits == 16 {
			estimate, apply, high = f.Max()<<15/255, packShortLane, noByte
		}
		factor, ok := findFactor(estimate, f.Max(), 255, apply)
		up := uint64(f.Shift) - p.SecondShift
		if !ok || up > 14 || wordBits == 16 && f.Bits >= 8 {
			return Op{}, false
		}
		p.Bytes[i/2].pickBytes(i%2, f.Byte, high)
		p.Pairs[i/2].setLane(i%2, 1<<up, 0, factor)
	}
	return pack[wordBits].with(p), true
}

// packedLane is the parameters of one of the four lanes.
type packedLane struct {
	firstBit            uint8
	align, mask, factor uint16
}

func (r *Rescaler) lane(lane int, firstByte byte) packedLane {
	at := 16 * lane
	return packedLane{8 * firstByte, uint16(r.Align >> at), uint16(r.Mask >> at), uint16(r.Factor >> at)}
}

func (p *PairParams) lane(pair, lane int) packedLane {
	return p.Pairs[pair].lane(lane, p.Bytes[pair][2*lane])
}

func (l packedLane) unpack(word uint32) uint32 {
	return uint32(unpackLane(uint16(word>>(l.firstBit&31))*l.align&l.mask, l.factor))
}

func (l packedLane) pack(bytes uint32) uint32 {
	return uint32(packLane(uint16(bytes>>(l.firstBit&31))&0xff, l.factor)) * uint32(l.align)
}

func (l packedLane) packShort(bytes uint32) uint16 {
	return packShortLane(uint16(bytes>>(l.firstBit&31))&0xff, l.factor) * l.align
}

var unpackShort = declareUnary("unpackShort", 32, 16, func(dst, src []byte, p *UnpackShortParams) {
	fill, f := uint32(uint16(p.Fill[0]))|uint32(p.Fill[1])<<16, &p.Fields
	unpackWith[uint16](dst, src, fill, f[0].lane(0, 0), f[1].lane(0, 0), f[2].lane(0, 0), f[3].lane(0, 0))
})

var unpackWord = declareUnary("unpackWord", 32, 32, func(dst, src []byte, p *PairParams) {
	unpackWith[uint32](dst, src, uint32(p.Fill), p.lane(0, 0), p.lane(1, 0), p.lane(0, 1), p.lane(1, 1))
})

func unpackWith[T uint16 | uint32](dst, src []byte, fill uint32, a, b, c, d packedLane) {
	for i := range len(dst) / 4 {
		word := uint32(get[T](src, i))
		put32(dst, i, a.unpack(word)|b.unpack(word)<<8|c.unpack(word)<<16|d.unpack(word)<<24|fill)
	}
}

func packShortGo(dst, src []byte, p *PairParams) {
	a, b, c, d := p.lane(0, 0), p.lane(0, 1), p.lane(1, 0), p.lane(1, 1)
	for i := range len(dst) / 2 {
		x := get32(src, i)
		put16(dst, i, a.packShort(x)|b.packShort(x)|(c.packShort(x)|d.packShort(x))<<(p.SecondShift&15)|uint16(p.Fill))
	}
}

func packWordGo(dst, src []byte, p *PairParams) {
	a, b, c, d := p.lane(0, 0), p.lane(0, 1), p.lane(1, 0), p.lane(1, 1)
	for i := range len(dst) / 4 {
		x := get32(src, i)
		put32(dst, i, a.pack(x)|b.pack(x)|(c.pack(x)|d.pack(x))<<(p.SecondShift&31)|uint32(p.Fill))
	}
}

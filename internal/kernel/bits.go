package kernel

// Elements of less than a byte are converted in bytes of their own. Of two
// nibbles the low one is the first, and of eight bits the top one.

// NibbleParams are for [ExpandNibbles] and [ExpandIntegerNibbles].
type NibbleParams struct{ Codes Table }

// InRunParams are for [InRun]. Their top bits are flipped, as in [RejectParams].
type InRunParams struct{ First, Count Splat }

var inRun = map[int]declared[InRunParams]{
	8:  declareUnary("inRun8", 8, 8, inRunGo[uint8]),
	16: declareUnary("inRun16", 16, 16, inRunGo[uint16]),
	32: declareUnary("inRun32", 32, 32, inRunGo[uint32]),
	64: declareUnary("inRun64", 64, 64, inRunGo[uint64]),
}

// ExpandNibbles widens 4-bit floats to 8-bit ones.
func ExpandNibbles(to, from FloatLayout) Op {
	var p NibbleParams
	for code := range uint64(16) {
		p.Codes[code] = byte(to.Round(from.Value(code)) | code&8<<4)
	}
	return expandNibbles.with(p)
}

// ExpandIntegerNibbles widens 4-bit integers to 8-bit ones.
func ExpandIntegerNibbles(signed bool) Op {
	var p NibbleParams
	sign := Integer{4, signed}.sign()
	for code := range uint64(16) {
		p.Codes[code] = byte((code ^ sign) - sign)
	}
	return expandNibbles.with(p)
}

// InRun gives 1 in the lanes, of 8 to 64 bits, that are among the codes, else 0.
func InRun(bits int, run Codes) Op {
	top := uint64(1) << (bits - 1)
	return inRun[bits].with(InRunParams{splat(bits, run.First^top), splat(bits, run.Count^top)})
}

var expandNibbles = declareUnary("expandNibbles", 16, 8, func(dst, src []byte, p *NibbleParams) {
	for i, pair := range src {
		put16(dst, i, uint16(p.Codes[pair&15])|uint16(p.Codes[pair>>4])<<8)
	}
})

// PackNibbles joins the low halves of pairs of bytes. The top bit of a byte, where
// [EncodeFloat8] leaves the sign, is added to the top of its nibble.
var PackNibbles = withoutParams(declareUnary("packNibbles", 8, 16, func(dst, src []byte, _ *none) {
	nibble := func(x byte) byte { return x&15 | x>>7<<3 }
	for i := range dst {
		dst[i] = nibble(src[2*i]) | nibble(src[2*i+1])<<4
	}
}))

// A product with everyNinthBit lays copies of a number side by side, each one bit
// further into its byte. That takes bit 7−i to the top of byte i, and the lowest
// bit of byte i to bit 7−i of the top byte.
const everyNinthBit, everyEighthBit = 0x8040201008040201, 0x0101010101010101

// ExpandBits gives each bit a byte, which is 0 or 1.
var ExpandBits = withoutParams(declareUnary("expandBits", 64, 8, func(dst, src []byte, _ *none) {
	for i, eight := range src {
		put64(dst, i, uint64(eight)*everyNinthBit>>7&everyEighthBit)
	}
}))

// PackBits joins the lowest bits of eight bytes.
var PackBits = withoutParams(declareUnary("packBits", 8, 64, func(dst, src []byte, _ *none) {
	for i := range dst {
		dst[i] = byte(get64(src, i) & everyEighthBit * everyNinthBit >> 56)
	}
}))

func inRunGo[T lane](dst, src []byte, p *InRunParams) {
	top := ^(^T(0) >> 1)
	first, count := T(p.First)^top, T(p.Count)^top
	for i := range lanesIn[T](src) {
		put(dst, i, T(bit(get[T](src, i)-first < count)))
	}
}

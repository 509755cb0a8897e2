package kernel

// Float8Decoder widens an 8-bit float to a short. Vector code either shifts the
// code into place and adds a correction, or looks the whole result up.
type Float8Decoder struct {
	Shift uint64 // takes the code down from the top of a short
	Mask  Splat  // keeps its sign and magnitude there
	// Each pair has the low byte of a short and then the high one.
	Corrections [2]Table
	Magnitudes  [2][128]byte
	SignOnly    [2]Splat // the result for the code 0x80, which is −0 or NaN
	NaNStep     Splat    // if it is NaN, how far its slot is from that of zero
}

// The slots of the table of corrections: the top four codes, the bottom eight,
// every other code, and a NaN in the place of −0.
const (
	zeroSlot   = 4
	normalSlot = 12
	nanSlot    = 13
)

// Float8Encoder rounds a short to a float of at most eight bits.
type Float8Encoder struct {
	MantissaBits uint64 // of the source
	LowestNormal Splat  // the target's, as an exponent of the source
	// These have a short for each depth of an exponent below LowestNormal. The
	// magnitude less Base, times Factor, has the code in its upper half.
	// RoundingBase is Base less what rounds that, with ties down.
	Base, Factor, RoundingBase Table
	Inf                        Splat // of the source
	Overflow, NaN              Splat // of the target
	Unsigned                   Splat // a code that takes no sign: 0, or else 0xff, which never comes up
	UnsignedZero               uint64
}

// DecodeFloat8 widens an 8-bit float with two or three mantissa bits to
// [Half], [BFloat] or [Float].
func DecodeFloat8(to, from FloatLayout) Op {
	if to == Float {
		return float8ToFloat.with(NewFloat8Decoder(BFloat, from))
	}
	return float8ToShort.with(NewFloat8Decoder(to, from))
}

// NewFloat8Decoder returns the decoder to [Half] or [BFloat].
func NewFloat8Decoder(to, from FloatLayout) Float8Decoder {
	up := to.MantissaBits - from.MantissaBits
	p := Float8Decoder{Shift: uint64(8 - up), Mask: splat(16, 0x8000|0x7f<<up)}
	widen := func(code byte) uint16 { return uint16(to.exact(from.Value(uint64(code)))) }
	for code := range byte(0x80) {
		wide := widen(code)
		p.Magnitudes[0][code], p.Magnitudes[1][code] = byte(wide), byte(wide>>8)
	}
	correct := func(slot int, code byte) {
		correction := widen(code) - uint16(int16(code)<<8>>p.Shift)&uint16(p.Mask)
		p.Corrections[0][slot], p.Corrections[1][slot] = byte(correction), byte(correction>>8)
	}
	for slot := range normalSlot + 1 {
		correct(slot, byte(slot-zeroSlot)&0x7f)
	}
	p.SignOnly = [2]Splat{splat(8, uint64(widen(0x80))), splat(8, uint64(widen(0x80)>>8))}
	if from.Specials == NegativeZeroIsNaN {
		p.NaNStep = splat(8, nanSlot-zeroSlot)
		correct(nanSlot, 0x80)
	}
	return p
}

// Widen converts one code.
func (p *Float8Decoder) Widen(code byte) uint16 {
	if code == 0x80 {
		return uint16(p.SignOnly[0])&0xff | uint16(p.SignOnly[1])<<8
	}
	return uint16(p.Magnitudes[0][code&0x7f]) | uint16(p.Magnitudes[1][code&0x7f]|code&0x80)<<8
}

// EncodeFloat8 rounds [Half], [BFloat] or [Float] to a float of at most eight
// bits, in a byte with the sign on top. Overflow and Inf give the largest number
// if saturate is set, else the code after it. A layout without NaN gives its
// largest number for that too.
func EncodeFloat8(to, from FloatLayout, saturate bool) Op {
	if from == Float {
		return floatToFloat8.with(NewFloat8Encoder(to, BFloat, saturate))
	}
	return shortToFloat8.with(NewFloat8Encoder(to, from, saturate))
}

// NewFloat8Encoder returns the encoder from [Half] or [BFloat].
func NewFloat8Encoder(to, from FloatLayout, saturate bool) Float8Encoder {
	lowestNormal := from.Bias - to.Bias + 1
	top := max(lowestNormal, 1)
	p := Float8Encoder{
		MantissaBits: uint64(from.MantissaBits), LowestNormal: splat(16, uint64(top)), Inf: splat(16, from.Largest()+1),
		Overflow: splat(8, to.Largest()), NaN: splat(8, to.Sign()-1), Unsigned: splat(8, 0xff),
	}
	if !saturate && to.Specials != NoSpecials {
		p.Overflow = splat(8, to.Largest()+1)
	}
	if to.Specials == NegativeZeroIsNaN {
		p.NaN, p.Unsigned, p.UnsignedZero = splat(8, to.Sign()), 0, 1
	}
	// Anything deeper is less than half the smallest number, and keeps factor 0.
	for depth := range min(to.MantissaBits+1, top) + 1 {
		exponent := lowestNormal
		if depth > 0 {
			exponent = max(top-depth, 1)
		}
		base, shift := uint16((exponent-1)<<from.MantissaBits), from.MantissaBits-to.MantissaBits+lowestNormal-exponent
		put16(p.Base[:], depth, base)
		put16(p.Factor[:], depth, 1<<(16-shift))
		put16(p.RoundingBase[:], depth, base-uint16(ones(shift-1)))
	}
	return p
}

// Narrow converts one short.
func (p *Float8Encoder) Narrow(x uint16) byte {
	magnitude := x & 0x7fff
	depth := min(max(int(uint16(p.LowestNormal))-int(magnitude>>(p.MantissaBits&15)), 0), 7)
	scaled := uint32(magnitude-get16(p.Base[:], depth)) * uint32(get16(p.Factor[:], depth))
	code := byte(min((scaled+0x7fff+scaled>>16&1)>>16, uint32(byte(p.Overflow))))
	if magnitude > uint16(p.Inf) {
		code = byte(p.NaN)
	}
	if code != byte(p.Unsigned) {
		code |= byte(x>>8) & 0x80
	}
	return code
}

// OddBFloat cuts the bits of a float to a bfloat16 that is odd if anything was
// lost, and so rounds to a float8 as the float would.
func OddBFloat(x uint32) uint16 { return uint16(x>>16) | min(uint16(x), 1) }

var float8ToShort = declareUnary("float8ToShort", 16, 8, func(dst, src []byte, p *Float8Decoder) {
	shorts := chunksOf[[2]byte](dst)[:len(src)]
	for i, code := range src {
		le.PutUint16(shorts[i][:], p.Widen(code))
	}
})

var float8ToFloat = declareUnary("float8ToFloat", 32, 8, func(dst, src []byte, p *Float8Decoder) {
	for i, code := range src {
		put32(dst, i, uint32(p.Widen(code))<<16)
	}
})

var shortToFloat8 = declareUnary("shortToFloat8", 8, 16, func(dst, src []byte, p *Float8Encoder) {
	for i, short := range chunksOf[[2]byte](src) {
		dst[i] = p.Narrow(le.Uint16(short[:]))
	}
})

var floatToFloat8 = declareUnary("floatToFloat8", 8, 32, func(dst, src []byte, p *Float8Encoder) {
	for i := range dst {
		dst[i] = p.Narrow(OddBFloat(get32(src, i)))
	}
})

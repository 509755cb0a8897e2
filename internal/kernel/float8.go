package kernel

// The slots of the table of corrections: the top four codes, the bottom eight,
// every other code, and a NaN in the place of −0.
const (
	zeroSlot   = 4
	normalSlot = 12
	nanSlot    = 13
)

// DecodeFloat8 widens an 8-bit float with two or three mantissa bits to
// [Half], [BFloat] or [Float].
func DecodeFloat8(to, from FloatLayout) Op {
	op := Op{Kernel: float8ToShort}
	if to == Float {
		op.Kernel, to = float8ToFloat, BFloat
	}
	p := &op.Params
	up := to.MantissaBits - from.MantissaBits
	p.Shift, p.Mask = uint64(8-up), repeat(16, 0x8000|0x7f<<up)
	widen := func(code byte) uint16 { return uint16(to.exact(from.Value(uint64(code)))) }
	for code := range byte(0x80) {
		wide := widen(code)
		p.Codes[0][code], p.Codes[1][code] = byte(wide), byte(wide>>8)
	}
	correct := func(slot int, code byte) {
		correction := widen(code) - uint16(int16(code)<<8>>p.Shift)&uint16(p.Mask)
		p.Table[0][slot], p.Table[1][slot] = byte(correction), byte(correction>>8)
	}
	for slot := range normalSlot + 1 {
		correct(slot, byte(slot-zeroSlot)&0x7f)
	}
	p.Low, p.High = repeat(8, uint64(widen(0x80))), repeat(8, uint64(widen(0x80)>>8))
	if from.Specials == NegativeZeroIsNaN {
		p.Offset = repeat(8, nanSlot-zeroSlot)
		correct(nanSlot, 0x80)
	}
	return op
}

// WidenFloat8 converts one code to a short, with the parameters of [DecodeFloat8].
func (p *Params) WidenFloat8(code byte) uint16 {
	if code == 0x80 && p.Offset != 0 {
		return uint16(p.Low)&0xff | uint16(p.High)<<8
	}
	return uint16(p.Codes[0][code&0x7f]) | uint16(p.Codes[1][code&0x7f]|code&0x80)<<8
}

// EncodeFloat8 rounds [Half], [BFloat] or [Float] to a float of at most eight
// bits, in a byte with the sign on top. Overflow and Inf give the largest number
// if saturate is set, else the code after it. A layout without NaN gives its
// largest number for that too.
func EncodeFloat8(to, from FloatLayout, saturate bool) Op {
	op := Op{Kernel: shortToFloat8}
	if from == Float {
		op.Kernel, from = floatToFloat8, BFloat
	}
	p := &op.Params
	overflow, nan, unsigned := to.Largest(), to.Sign()-1, uint64(0xff)
	if !saturate && to.Specials != NoSpecials {
		overflow++
	}
	if to.Specials == NegativeZeroIsNaN {
		nan, unsigned, p.Flip = to.Sign(), 0, 1
	}
	p.High, p.Fill, p.Low = repeat(8, overflow), repeat(8, nan), repeat(8, unsigned)
	p.Limit = repeat(16, from.Largest()+1)

	lowestNormal := from.Bias - to.Bias + 1 // as an exponent of the source
	top := max(lowestNormal, 1)
	p.Shift, p.Offset = uint64(from.MantissaBits), repeat(16, uint64(top))
	// Anything deeper is less than half the smallest number, and keeps factor 0.
	for depth := range min(to.MantissaBits+1, top) + 1 {
		exponent := lowestNormal
		if depth > 0 {
			exponent = max(top-depth, 1)
		}
		shift := from.MantissaBits - to.MantissaBits + lowestNormal - exponent
		put16(p.Table[0][:], depth, uint16((exponent-1)<<from.MantissaBits))
		put16(p.Table[1][:], depth, 1<<(16-shift))
		put16(p.Table[2][:], depth, get16(p.Table[0][:], depth)-uint16(ones(shift-1)))
	}
	return op
}

// NarrowToFloat8 converts one short, with the parameters of [EncodeFloat8].
func (p *Params) NarrowToFloat8(x uint16) byte {
	magnitude := x & 0x7fff
	depth := min(max(int(uint16(p.Offset))-int(magnitude>>(p.Shift&15)), 0), 7)
	scaled := uint32(magnitude-get16(p.Table[0][:], depth)) * uint32(get16(p.Table[1][:], depth))
	code := byte(min((scaled+0x7fff+scaled>>16&1)>>16, uint32(byte(p.High))))
	if magnitude > uint16(p.Limit) {
		code = byte(p.Fill)
	}
	if code != byte(p.Low) {
		code |= byte(x>>8) & 0x80
	}
	return code
}

// OddBFloat cuts the bits of a float to a bfloat16 that is odd if anything was
// lost, and so rounds to a float8 as the float would.
func OddBFloat(x uint32) uint16 { return uint16(x>>16) | min(uint16(x), 1) }

// ExpandNibbles widens 4-bit floats, the low nibble first, to 8-bit ones.
func ExpandNibbles(to, from FloatLayout) Op {
	op := Op{Kernel: expandNibbles}
	for code := range uint64(16) {
		op.Params.Table[0][code] = byte(to.Round(from.Value(code)) | code&8<<4)
	}
	return op
}

// PackNibbles joins pairs of the bytes that [EncodeFloat8] gives for a 4-bit float.
func PackNibbles() Op { return Op{Kernel: packNibbles} }

func float8ToShortGo(c *Call, p *Params) uint32 {
	dst := c.Operand[0]
	for i, code := range c.Operand[1] {
		put16(dst, i, p.WidenFloat8(code))
	}
	return 0
}

func float8ToFloatGo(c *Call, p *Params) uint32 {
	dst := c.Operand[0]
	for i, code := range c.Operand[1] {
		put32(dst, i, uint32(p.WidenFloat8(code))<<16)
	}
	return 0
}

func shortToFloat8Go(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range dst {
		dst[i] = p.NarrowToFloat8(get16(src, i))
	}
	return 0
}

func floatToFloat8Go(c *Call, p *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	for i := range dst {
		dst[i] = p.NarrowToFloat8(OddBFloat(get32(src, i)))
	}
	return 0
}

func expandNibblesGo(c *Call, p *Params) uint32 {
	dst := c.Operand[0]
	for i, pair := range c.Operand[1] {
		dst[2*i], dst[2*i+1] = p.Table[0][pair&15], p.Table[0][pair>>4]
	}
	return 0
}

func packNibblesGo(c *Call, _ *Params) uint32 {
	dst, src := c.Operand[0], c.Operand[1]
	nibble := func(x byte) byte { return x&7 | x>>7<<3 }
	for i := range dst {
		dst[i] = nibble(src[2*i]) | nibble(src[2*i+1])<<4
	}
	return 0
}

package kernel

import "math"

// Field is an integer at some bit of a 32-bit word.
type Field struct {
	Shift int
	Integer
}

// Place is where a kernel puts its result. Such a kernel takes a second input
// of words; for the first field of a word, pass its first input again.
type Place struct {
	Field
	Keep bool   // add the field to the second input's words, which hold zeros there
	Fill uint32 // bits to set as well
}

func (op Op) from(f Field) Op {
	op.Params.Shift, op.Params.Mask = uint64(f.Shift), repeat(32, ones(f.Bits))
	return op
}

func (op Op) to(place Place) Op {
	p := &op.Params
	p.PutShift, p.PutMask, p.Fill = uint64(place.Shift), repeat(32, ones(place.Bits)), repeat(32, uint64(place.Fill))
	if place.Keep {
		p.Keep = math.MaxUint64
	}
	return op
}

func (p *Params) take(c *Call, i int) uint32 {
	return get32(c.Operand[1], i) >> (p.Shift & 31) & uint32(p.Mask)
}

func (p *Params) put(c *Call, i int, field uint32) {
	rest := get32(c.Operand[2], i)&uint32(p.Keep) | uint32(p.Fill)
	put32(c.Operand[0], i, field&uint32(p.PutMask)<<(p.PutShift&31)|rest)
}

func words(c *Call) int { return len(c.Operand[0]) / 4 }

// MoveField converts an integer field to another, saturating. Between fields
// of one type it moves the bits.
func MoveField(to Place, from Field) Op {
	return Op{moveField, clampParams(32, to.Integer, from.Integer)}.from(from).to(to)
}

func moveFieldGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		flipped := int32(p.take(c, i) ^ uint32(p.Flip))
		p.put(c, i, uint32(min(max(flipped, int32(p.Low)), int32(p.High)))-uint32(p.Flip))
	}
	return 0
}

// FieldToFloat reads a field of up to 24 bits. If normalized, it divides by the
// largest code, correctly rounded, and gives at least −1. See also [IntToFloat].
func FieldToFloat(from Field, normalized bool) Op {
	divisor, low := 1.0, float32(from.Min())
	if normalized {
		divisor, low = float64(from.Max()), -1
	}
	reciprocal := float32(1 / divisor)
	return Op{fieldToFloat, Params{
		Flip: repeat(32, from.sign()), Low: repeatFloat(low), High: repeatFloat(float32(divisor)),
		Scale: repeatFloat(reciprocal), Residue: repeatFloat(float32(1/divisor - float64(reciprocal))),
	}}.from(from)
}

func fieldToFloatGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		x := float32(int32(p.take(c, i)^uint32(p.Flip))-int32(p.Flip)) / asFloat(p.High)
		if x < asFloat(p.Low) {
			x = asFloat(p.Low)
		}
		putFloat(c.Operand[0], i, x)
	}
	return 0
}

// FloatToField writes a field of up to 16 bits, or an unsigned normalized one of
// 24, saturating, ties to even, with NaN as 0. If normalized, it multiplies by
// the largest code: in float32, or exactly for 24 bits. See also [FloatToInt].
func FloatToField(to Place, normalized bool) Op {
	if to.Bits == 24 {
		return Op{Kernel: floatToDepthField}.to(to)
	}
	low, high, scale := float32(to.Min()), float32(to.Max()), float32(1)
	if normalized {
		low, high, scale = max(low, -1), 1, high
	}
	return Op{floatToField, Params{Low: repeatFloat(low), High: repeatFloat(high), Scale: repeatFloat(scale)}}.to(to)
}

// clamp gives 0 for NaN.
func clamp(x, low, high float32) float32 {
	switch {
	case x > high:
		return high
	case x > low:
		return x
	case x <= low:
		return low
	}
	return 0
}

// roundSmall rounds a number below 2^22 to the nearest integer, ties to even.
func roundSmall(x float32) uint32 {
	const magic = 3 << 22
	return math.Float32bits(x+magic) - math.Float32bits(magic)
}

func floatToFieldGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		x := clamp(getFloat(c.Operand[1], i), asFloat(p.Low), asFloat(p.High))
		p.put(c, i, roundSmall(float32(x*asFloat(p.Scale))))
	}
	return 0
}

func floatToDepthFieldGo(c *Call, p *Params) uint32 {
	for i := range words(c) {
		p.put(c, i, uint32(math.RoundToEven(float64(clamp(getFloat(c.Operand[1], i), 0, 1))*(1<<24-1))))
	}
	return 0
}

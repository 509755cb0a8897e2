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

// FieldReader takes a field out of a word.
type FieldReader struct {
	Shift uint64
	Mask  Splat
}

func (f Field) reader() FieldReader { return FieldReader{uint64(f.Shift), splat(32, ones(f.Bits))} }

func (r *FieldReader) read(words []byte, i int) uint32 {
	return get32(words, i) >> (r.Shift & 31) & uint32(r.Mask)
}

// FieldWriter adds a field to a word.
type FieldWriter struct {
	Shift      uint64
	Mask       Splat
	Keep, Fill Splat // the bits to take from the second input, and those to set
}

func (at Place) writer() FieldWriter {
	return FieldWriter{uint64(at.Shift), splat(32, ones(at.Bits)), -Splat(bit(at.Keep)), splat(32, uint64(at.Fill))}
}

func (w *FieldWriter) write(dst, rest []byte, i int, field uint32) {
	put32(dst, i, field&uint32(w.Mask)<<(w.Shift&31)|get32(rest, i)&uint32(w.Keep)|uint32(w.Fill))
}

// Divisor divides small integers. Vector code multiplies by a reciprocal and its
// residue instead, which for them rounds as division does.
type Divisor struct{ Value, Reciprocal, Residue FloatSplat }

func newDivisor(d float64) Divisor {
	reciprocal := float32(1 / d)
	return Divisor{splatFloat(float32(d)), splatFloat(reciprocal), splatFloat(float32(1/d - float64(reciprocal)))}
}

// MoveFieldParams are for [MoveField].
type MoveFieldParams struct {
	From  FieldReader
	Clamp ClampParams
	To    FieldWriter
}

// FieldToFloatParams are for [FieldToFloat].
type FieldToFloatParams struct {
	From    FieldReader
	Sign    Splat
	Divisor Divisor
	Low     FloatSplat
}

// FloatToFieldParams are for [FloatToField].
type FloatToFieldParams struct {
	Low, High, Scale FloatSplat
	To               FieldWriter
}

// MoveField converts an integer field to another, saturating. Between fields
// of one type it moves the bits.
func MoveField(to Place, from Field) Op {
	return moveField.with(MoveFieldParams{from.reader(), newClamp(32, to.Integer, from.Integer), to.writer()})
}

var moveField = declareBinary("moveField", 32, 32, 32, func(dst, src, rest []byte, p *MoveFieldParams) {
	flip, low, high := uint32(p.Clamp.Flip), int32(p.Clamp.Low), int32(p.Clamp.High)
	for i := range len(dst) / 4 {
		p.To.write(dst, rest, i, uint32(min(max(int32(p.From.read(src, i)^flip), low), high))-flip)
	}
})

// FieldToFloat reads a field of up to 24 bits. If normalized, it divides by the
// largest code, correctly rounded, and gives at least −1. See also [IntegerToFloat].
func FieldToFloat(from Field, normalized bool) Op {
	divisor, low := 1.0, float32(from.Min())
	if normalized {
		divisor, low = float64(from.Max()), -1
	}
	return fieldToFloat.with(FieldToFloatParams{from.reader(), splat(32, from.sign()), newDivisor(divisor), splatFloat(low)})
}

var fieldToFloat = declareUnary("fieldToFloat", 32, 32, func(dst, src []byte, p *FieldToFloatParams) {
	for i := range len(dst) / 4 {
		x := float32(int32(p.From.read(src, i)^uint32(p.Sign))-int32(p.Sign)) / p.Divisor.Value.float()
		if x < p.Low.float() {
			x = p.Low.float()
		}
		putFloat(dst, i, x)
	}
})

// FloatToField writes a field of up to 16 bits, or an unsigned normalized one of
// 24, saturating, ties to even, with NaN as 0. If normalized, it multiplies by
// the largest code: in float32, or exactly for 24 bits. See also [FloatToInteger].
func FloatToField(to Place, normalized bool) Op {
	if to.Bits == 24 {
		return floatToDepthField.with(to.writer())
	}
	low, high, scale := float32(to.Min()), float32(to.Max()), float32(1)
	if normalized {
		low, high, scale = max(low, -1), 1, high
	}
	return floatToField.with(FloatToFieldParams{splatFloat(low), splatFloat(high), splatFloat(scale), to.writer()})
}

// clamp gives 0 for NaN.
func clamp[F float32 | float64](x, low, high F) F {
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

var floatToField = declareBinary("floatToField", 32, 32, 32, func(dst, src, rest []byte, p *FloatToFieldParams) {
	low, high, scale := p.Low.float(), p.High.float(), p.Scale.float()
	for i := range len(dst) / 4 {
		p.To.write(dst, rest, i, roundSmall(float32(clamp(getFloat(src, i), low, high)*scale)))
	}
})

var floatToDepthField = declareBinary("floatToDepthField", 32, 32, 32, func(dst, src, rest []byte, to *FieldWriter) {
	for i := range len(dst) / 4 {
		to.write(dst, rest, i, uint32(math.RoundToEven(float64(clamp(getFloat(src, i), 0, 1))*(1<<24-1))))
	}
})

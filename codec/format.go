package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/bufcast/bufcast/internal/kernel"
)

// Format is an element type and its byte order. The constants are
// little-endian on every host. The zero value is not a format.
type Format uint8

// The element formats.
const (
	F64      Format = iota + 1 // IEEE 754 binary64
	F32                        // IEEE 754 binary32
	F16                        // IEEE 754 binary16
	BF16                       // bfloat16, the upper half of a binary32
	E4M3FN                     // float8 up to 448, without Inf
	E4M3FNUZ                   // float8 up to 240, without Inf or −0
	E5M2                       // float8 up to 57344, the upper half of a binary16
	E5M2FNUZ                   // float8 up to 57344, without Inf or −0
	I8                         // int8
	I16                        // int16
	I32                        // int32
	I64                        // int64
	U8                         // uint8
	U16                        // uint16
	U32                        // uint32
	U64                        // uint64
	Bool                       // one byte, true unless zero
	C64                        // two F32, the real part first
	C128                       // two F64, the real part first
	E8M0                       // the scale 2^(code−127), with ff as NaN; it is read but not written
	E2M1                       // float4 up to 6, two to a byte, the low nibble first
	I24                        // three bytes, signed
	U24                        // three bytes, unsigned
	I4                         // −8 to 7, two to a byte, the low nibble first
	U4                         // 0 to 15, packed as I4 is
	Bit                        // 1 for a value above zero; eight to a byte, the first on top, as numpy's packbits

	formatEnd
	bigEndian Format = 32
)

type class uint8

const (
	classFloat class = iota + 1
	classSigned
	classUnsigned
	classBool
	classComplex
)

type description struct {
	name  string
	bits  int
	class class
	float kernel.FloatLayout
}

func layout(exponentBits, mantissaBits, bias int, specials kernel.Specials) kernel.FloatLayout {
	return kernel.FloatLayout{ExponentBits: exponentBits, MantissaBits: mantissaBits, Bias: bias, Specials: specials}
}

var descriptions = [formatEnd]description{
	F64:      {"f64", 64, classFloat, kernel.Double},
	F32:      {"f32", 32, classFloat, kernel.Float},
	F16:      {"f16", 16, classFloat, kernel.Half},
	BF16:     {"bf16", 16, classFloat, kernel.BFloat},
	E4M3FN:   {"e4m3fn", 8, classFloat, layout(4, 3, 7, kernel.TopCodeIsNaN)},
	E4M3FNUZ: {"e4m3fnuz", 8, classFloat, layout(4, 3, 8, kernel.NegativeZeroIsNaN)},
	E5M2:     {"e5m2", 8, classFloat, layout(5, 2, 15, kernel.IEEESpecials)},
	E5M2FNUZ: {"e5m2fnuz", 8, classFloat, layout(5, 2, 16, kernel.NegativeZeroIsNaN)},
	E2M1:     {"e2m1", 4, classFloat, layout(2, 1, 1, kernel.NoSpecials)},
	E8M0:     {name: "e8m0", bits: 8, class: classFloat},
	I8:       {name: "i8", bits: 8, class: classSigned},
	I16:      {name: "i16", bits: 16, class: classSigned},
	I32:      {name: "i32", bits: 32, class: classSigned},
	I64:      {name: "i64", bits: 64, class: classSigned},
	U8:       {name: "u8", bits: 8, class: classUnsigned},
	U16:      {name: "u16", bits: 16, class: classUnsigned},
	U32:      {name: "u32", bits: 32, class: classUnsigned},
	U64:      {name: "u64", bits: 64, class: classUnsigned},
	I24:      {name: "i24", bits: 24, class: classSigned},
	U24:      {name: "u24", bits: 24, class: classUnsigned},
	I4:       {name: "i4", bits: 4, class: classSigned},
	U4:       {name: "u4", bits: 4, class: classUnsigned},
	Bit:      {name: "bit", bits: 1, class: classBool},
	Bool:     {name: "bool", bits: 8, class: classBool},
	C64:      {name: "c64", bits: 64, class: classComplex},
	C128:     {name: "c128", bits: 128, class: classComplex},
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// describe returns the zero description for a value that is not a format.
func (f Format) describe() *description {
	if base := f.LittleEndian(); base < formatEnd {
		return &descriptions[base]
	}
	return &descriptions[0]
}

func (f Format) valid() bool { return f.Bits() > 8 || f.Bits() > 0 && !f.IsBigEndian() }

func (f Format) is(c class) bool { return f.describe().class == c }

func (f Format) integer() kernel.Integer {
	return kernel.Integer{Bits: f.Bits(), Signed: f.is(classSigned)}
}

func (f Format) layout() kernel.FloatLayout { return f.describe().float }

// Part returns the format of either half of a complex number, in the same byte
// order. Any other format is returned as it is.
func (f Format) Part() Format {
	switch f.LittleEndian() {
	case C64:
		return F32 | f&bigEndian
	case C128:
		return F64 | f&bigEndian
	}
	return f
}

// BytesFor returns the size of n elements, with a last byte that they fill only in
// part. It is 0 for a negative n, and the largest int if the size is larger.
func (f Format) BytesFor(n int) int {
	n = max(n, 0)
	overflow, whole := bits.Mul(uint(n/8), uint(f.Bits()))
	if overflow != 0 || whole > math.MaxInt {
		return math.MaxInt
	}
	return int(min(uint64(whole)+f.bytesFor(n%8), math.MaxInt))
}

// bytesFor is BytesFor for the length of a slice. Its result may not fit an int.
func (f Format) bytesFor(n int) uint64 { return (uint64(n)*uint64(f.Bits()) + 7) / 8 }

// perByte returns the fewest elements that make whole bytes.
func (f Format) perByte() int { return 8 >> min(bits.Len(uint(f.Bits()/2)), 3) }

// IsBigEndian reports whether f has its most significant byte first.
func (f Format) IsBigEndian() bool { return f&bigEndian != 0 }

// BigEndian returns f with the most significant byte first. Formats of one
// byte or less have no order and are returned as they are.
func (f Format) BigEndian() Format {
	if f.Bits() <= 8 {
		return f
	}
	return f | bigEndian
}

// LittleEndian returns f with the least significant byte first.
func (f Format) LittleEndian() Format { return f &^ bigEndian }

// NativeEndian returns f in the byte order of this processor.
func (f Format) NativeEndian() Format {
	if hostIsBigEndian {
		return f.BigEndian()
	}
	return f.LittleEndian()
}

// Size returns the bytes in one element. It is 0 if elements share a byte: see
// [Format.BytesFor].
func (f Format) Size() int { return f.Bits() / 8 }

// Bits returns the bits in one element.
func (f Format) Bits() int { return f.describe().bits }

// IsFloat reports whether f is a real floating-point format.
func (f Format) IsFloat() bool { return f.is(classFloat) }

// IsInteger reports whether f is a signed or unsigned integer. [Bool] and [Bit] are not.
func (f Format) IsInteger() bool { return f.is(classSigned) || f.is(classUnsigned) }

// IsSigned reports whether f holds negative numbers.
func (f Format) IsSigned() bool {
	return f.is(classSigned) || f.IsComplex() || f.IsFloat() && f != E8M0
}

// IsComplex reports whether each element of f is two floats.
func (f Format) IsComplex() bool { return f.is(classComplex) }

// String returns the name that [ParseFormat] reads, such as "bf16" or "f32be".
func (f Format) String() string {
	switch {
	case !f.valid():
		return fmt.Sprintf("Format(%d)", uint8(f))
	case f.IsBigEndian():
		return f.describe().name + "be"
	}
	return f.describe().name
}

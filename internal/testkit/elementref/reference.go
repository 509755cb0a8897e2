// Package elementref is a slow, plain statement of the rules for element
// conversions, for tests. It works in exact arithmetic, finds a rounded float
// by searching the codes, and shares no code or table with codec.
package elementref

import (
	"math"
	"math/big"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// float is a format's fields, its largest finite code and whether Inf follows it.
type float struct {
	bits, mantissa, bias int
	largest              uint64
	inf, unsignedZero    bool
}

var floats = map[string]float{
	"f64":      {64, 52, 1023, 0x7fefffffffffffff, true, false},
	"f32":      {32, 23, 127, 0x7f7fffff, true, false},
	"f16":      {16, 10, 15, 0x7bff, true, false},
	"bf16":     {16, 7, 127, 0x7f7f, true, false},
	"e4m3fn":   {8, 3, 7, 0x7e, false, false},
	"e4m3fnuz": {8, 3, 8, 0x7f, false, true},
	"e5m2":     {8, 2, 15, 0x7b, true, false},
	"e5m2fnuz": {8, 2, 16, 0x7f, false, true},
	"e2m1":     {4, 1, 1, 0x7, false, false},
}

// Number is an exact value. NaN has a nil Value.
type Number struct {
	Value    *big.Float
	Negative bool
}

// FromFloat returns v as a Number.
func FromFloat(v float64) Number {
	if math.IsNaN(v) {
		return Number{nil, math.Signbit(v)}
	}
	return Number{big.NewFloat(v), math.Signbit(v)}
}

// Float returns n to the nearest float64.
func (n Number) Float() float64 {
	if n.Value == nil {
		return math.Copysign(math.NaN(), map[bool]float64{false: 1, true: -1}[n.Negative])
	}
	v, _ := n.Value.Float64()
	return v
}

// name returns the name of a format's real part, without its byte order.
func name(f codec.Format) string {
	switch name := f.LittleEndian().String(); name {
	case "c64":
		return "f32"
	case "c128":
		return "f64"
	default:
		return name
	}
}

// Parts returns 2 for complex formats and 1 for the others.
func Parts(f codec.Format) int {
	if f.LittleEndian().String()[0] == 'c' {
		return 2
	}
	return 1
}

// Code returns the bits of real number i in b.
func Code(f codec.Format, b []byte, i int) (code uint64) {
	size := f.Size() / Parts(f)
	if f == codec.Bit {
		return uint64(b[i/8] >> (7 - i%8) & 1)
	}
	if size == 0 {
		return uint64(b[i/2] >> (4 * (i % 2)) & 15)
	}
	for j, x := range b[i*size:][:size] {
		if f != f.LittleEndian() {
			j = size - 1 - j
		}
		code |= uint64(x) << (8 * j)
	}
	return code
}

// Bytes returns real numbers with the given bits.
func Bytes(f codec.Format, codes ...uint64) (b []byte) {
	size := f.Size() / Parts(f)
	if f == codec.Bit {
		b = make([]byte, (len(codes)+7)/8)
		for i, code := range codes {
			b[i/8] |= byte(code&1) << (7 - i%8)
		}
		return b
	}
	for i, code := range codes {
		if size == 0 && i%2 == 1 {
			b[i/2] |= byte(code << 4)
			continue
		}
		for j := range max(size, 1) {
			b = append(b, byte(code>>(8*j)))
		}
		if size == 0 {
			b[i/2] &= 15
		} else if f != f.LittleEndian() {
			slices.Reverse(b[i*size:])
		}
	}
	return b
}

// magnitude extends the finite codes past the largest, where rounding needs one more.
func (f float) magnitude(code uint64) *big.Float {
	exponent, fraction := int(code>>f.mantissa), code&(1<<f.mantissa-1)
	if exponent == 0 {
		exponent = 1
	} else {
		fraction += 1 << f.mantissa
	}
	x := new(big.Float).SetUint64(fraction)
	return x.SetMantExp(x, exponent-f.bias-f.mantissa)
}

// Read returns the number that code stands for.
func Read(format codec.Format, code uint64) Number {
	f, isFloat := floats[name(format)]
	switch {
	case format == codec.Bool || format == codec.Bit:
		return FromFloat(float64(min(code, 1)))
	case format == codec.E8M0 && code == 0xff:
		return Number{}
	case format == codec.E8M0:
		return FromFloat(math.Ldexp(1, int(code)-127))
	case name(format)[0] == 'u':
		return Number{new(big.Float).SetUint64(code), false}
	case !isFloat:
		v := int64(code) << (64 - format.Bits()) >> (64 - format.Bits())
		return Number{new(big.Float).SetInt64(v), v < 0}
	}
	sign := uint64(1) << (f.bits - 1)
	n := Number{Negative: code&sign != 0}
	switch magnitude := code &^ sign; {
	case f.unsignedZero && code == sign:
		return Number{}
	case magnitude <= f.largest:
		n.Value = f.magnitude(magnitude)
	case magnitude == f.largest+1 && f.inf:
		n.Value = new(big.Float).SetInf(false)
	default:
		return n
	}
	if n.Negative {
		n.Value.Neg(n.Value)
	}
	return n
}

// nearest returns a code up to one past the largest.
func (f float) nearest(v *big.Float) uint64 {
	v = new(big.Float).Abs(v)
	var below uint64
	for bit := uint64(1) << (f.bits - 2); bit != 0; bit >>= 1 {
		if below|bit <= f.largest && f.magnitude(below|bit).Cmp(v) <= 0 {
			below |= bit
		}
	}
	middle := new(big.Float).Add(f.magnitude(below), f.magnitude(below+1))
	if side := v.Cmp(middle.SetMantExp(middle, -1)); side > 0 || side == 0 && below%2 == 1 {
		return below + 1
	}
	return below
}

// Write returns the code of n, which is some NaN if a NaN is due, and whether
// Strict accepts it.
func Write(format codec.Format, n Number, option codec.Option) (code uint64, fits bool) {
	f, isFloat := floats[name(format)]
	switch {
	case format == codec.Bool && n.Value != nil && n.Value.Sign() == 0:
		return 0, true
	case format == codec.Bool, format == codec.Bit && n.Value != nil && n.Value.Sign() > 0:
		return 1, true
	case format == codec.Bit:
		return 0, true
	case !isFloat:
		return writeInteger(format, n, option&codec.Round != 0)
	}
	sign, hasNaN := uint64(1)<<(f.bits-1), f.bits > 4
	nan := sign - 1
	if f.unsignedZero {
		nan = sign
	}
	if n.Value == nil {
		code, fits = nan, hasNaN
	} else if code, fits = f.nearest(n.Value), true; code > f.largest {
		fits = f.inf && n.Value.IsInf()
		if option == codec.Saturate || !f.inf && option != codec.NoSaturate {
			code = f.largest
		} else if !f.inf {
			code = nan
		}
	}
	if n.Negative && (code != 0 || !f.unsignedZero) {
		code |= sign
	}
	return code, fits
}

func writeInteger(format codec.Format, n Number, nearest bool) (code uint64, fits bool) {
	if n.Value == nil {
		return 0, false
	}
	bits := uint(format.Bits())
	low, high := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
	if name(format)[0] == 'i' {
		low.Neg(high.Rsh(high, 1))
	}
	high.Sub(high, big.NewInt(1))
	v, _ := n.Value.Int(nil)
	if v != nil && nearest {
		fraction := new(big.Float).Sub(n.Value, new(big.Float).SetInt(v))
		if side := fraction.Abs(fraction).Cmp(big.NewFloat(0.5)); side > 0 || side == 0 && v.Bit(0) == 1 {
			v.Add(v, big.NewInt(int64(n.Value.Sign())))
		}
	}
	switch {
	case v == nil && n.Negative, v != nil && v.Cmp(low) < 0:
		v = low
	case v == nil || v.Cmp(high) > 0:
		v = high
	default:
		fits = true
	}
	return v.And(v, new(big.Int).SetUint64(1<<bits-1)).Uint64(), fits
}

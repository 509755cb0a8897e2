package codec

import (
	"fmt"
	"math"
)

// Float8E4M3FN holds the bits of an [E4M3FN]. It prints as a number.
type Float8E4M3FN uint8

// NewFloat8E4M3FN rounds v as a conversion without options does.
func NewFloat8E4M3FN(v float32) Float8E4M3FN { return Float8E4M3FN(narrowToFloat8(E4M3FN, v)) }

// Float32 returns x exactly.
func (x Float8E4M3FN) Float32() float32 { return widenFloat8(E4M3FN, uint8(x)) }

// IsNaN reports whether x is not a number.
func (x Float8E4M3FN) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf. It never is.
func (x Float8E4M3FN) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x Float8E4M3FN) IsSubnormal() bool { return isSubnormal(E4M3FN, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x Float8E4M3FN) Signbit() bool { return x>>7 != 0 }

// String returns x as a float32 prints.
func (x Float8E4M3FN) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x Float8E4M3FN) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

// Float8E4M3FNUZ holds the bits of an [E4M3FNUZ]. It prints as a number.
type Float8E4M3FNUZ uint8

// NewFloat8E4M3FNUZ rounds v as a conversion without options does.
func NewFloat8E4M3FNUZ(v float32) Float8E4M3FNUZ { return Float8E4M3FNUZ(narrowToFloat8(E4M3FNUZ, v)) }

// Float32 returns x exactly.
func (x Float8E4M3FNUZ) Float32() float32 { return widenFloat8(E4M3FNUZ, uint8(x)) }

// IsNaN reports whether x is not a number.
func (x Float8E4M3FNUZ) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf. It never is.
func (x Float8E4M3FNUZ) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x Float8E4M3FNUZ) IsSubnormal() bool { return isSubnormal(E4M3FNUZ, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x Float8E4M3FNUZ) Signbit() bool { return x>>7 != 0 }

// String returns x as a float32 prints.
func (x Float8E4M3FNUZ) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x Float8E4M3FNUZ) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

// Float8E5M2 holds the bits of an [E5M2]. It prints as a number.
type Float8E5M2 uint8

// NewFloat8E5M2 rounds v as a conversion without options does.
func NewFloat8E5M2(v float32) Float8E5M2 { return Float8E5M2(narrowToFloat8(E5M2, v)) }

// Float32 returns x exactly.
func (x Float8E5M2) Float32() float32 { return widenFloat8(E5M2, uint8(x)) }

// IsNaN reports whether x is not a number.
func (x Float8E5M2) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf.
func (x Float8E5M2) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x Float8E5M2) IsSubnormal() bool { return isSubnormal(E5M2, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x Float8E5M2) Signbit() bool { return x>>7 != 0 }

// String returns x as a float32 prints.
func (x Float8E5M2) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x Float8E5M2) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

// Float8E5M2FNUZ holds the bits of an [E5M2FNUZ]. It prints as a number.
type Float8E5M2FNUZ uint8

// NewFloat8E5M2FNUZ rounds v as a conversion without options does.
func NewFloat8E5M2FNUZ(v float32) Float8E5M2FNUZ { return Float8E5M2FNUZ(narrowToFloat8(E5M2FNUZ, v)) }

// Float32 returns x exactly.
func (x Float8E5M2FNUZ) Float32() float32 { return widenFloat8(E5M2FNUZ, uint8(x)) }

// IsNaN reports whether x is not a number.
func (x Float8E5M2FNUZ) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf. It never is.
func (x Float8E5M2FNUZ) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x Float8E5M2FNUZ) IsSubnormal() bool { return isSubnormal(E5M2FNUZ, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x Float8E5M2FNUZ) Signbit() bool { return x>>7 != 0 }

// String returns x as a float32 prints.
func (x Float8E5M2FNUZ) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x Float8E5M2FNUZ) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

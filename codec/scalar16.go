package codec

import (
	"fmt"
	"math"

	"github.com/bufcast/bufcast/internal/kernel"
)

// Float16 holds the bits of an IEEE 754 binary16. It prints as a number.
type Float16 uint16

// NewFloat16 rounds v as a conversion without options does.
func NewFloat16(v float32) Float16 { return Float16(kernel.NarrowToHalf(math.Float32bits(v))) }

// Float32 returns x exactly.
func (x Float16) Float32() float32 { return math.Float32frombits(kernel.WidenHalf(uint16(x))) }

// IsNaN reports whether x is not a number.
func (x Float16) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf.
func (x Float16) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x Float16) IsSubnormal() bool { return isSubnormal(F16, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x Float16) Signbit() bool { return x>>15 != 0 }

// String returns x as a float32 prints.
func (x Float16) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x Float16) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

// BFloat16 holds the bits of a bfloat16. It prints as a number.
type BFloat16 uint16

// NewBFloat16 rounds v as a conversion without options does.
func NewBFloat16(v float32) BFloat16 { return BFloat16(kernel.NarrowToBFloat(math.Float32bits(v))) }

// Float32 returns x exactly.
func (x BFloat16) Float32() float32 { return math.Float32frombits(uint32(x) << 16) }

// IsNaN reports whether x is not a number.
func (x BFloat16) IsNaN() bool { return math.IsNaN(float64(x.Float32())) }

// IsInf reports whether x is ±Inf.
func (x BFloat16) IsInf() bool { return math.IsInf(float64(x.Float32()), 0) }

// IsSubnormal reports whether x lies between zero and the smallest normal number.
func (x BFloat16) IsSubnormal() bool { return isSubnormal(BF16, uint16(x)) }

// Signbit reports whether the sign bit of x is set.
func (x BFloat16) Signbit() bool { return x>>15 != 0 }

// String returns x as a float32 prints.
func (x BFloat16) String() string { return fmt.Sprint(x.Float32()) }

// Format prints the bits for %b, %o, %x, %X, %d and %#v, and otherwise the number.
func (x BFloat16) Format(s fmt.State, verb rune) { printScalar(s, verb, x.Float32(), uint16(x)) }

package kernel

import "math"

// Specials says which codes of a float format are not numbers.
type Specials uint8

// The kinds of special codes.
const (
	IEEESpecials      Specials = iota // the top exponent holds Inf and NaNs
	TopCodeIsNaN                      // no Inf
	NegativeZeroIsNaN                 // no Inf and no −0
	NoSpecials
)

// FloatLayout describes a signed binary float. Every constant and table that a
// kernel needs for a format is worked out from it.
type FloatLayout struct {
	ExponentBits, MantissaBits, Bias int
	Specials                         Specials
}

// The layouts that processors or kernels compute in.
var (
	Double = FloatLayout{11, 52, 1023, IEEESpecials}
	Float  = FloatLayout{8, 23, 127, IEEESpecials}
	Half   = FloatLayout{5, 10, 15, IEEESpecials}
	BFloat = FloatLayout{8, 7, 127, IEEESpecials}
)

// Bits returns the size of a code.
func (l FloatLayout) Bits() int { return 1 + l.ExponentBits + l.MantissaBits }

// Sign returns the sign bit.
func (l FloatLayout) Sign() uint64 { return 1 << (l.Bits() - 1) }

// HasInf reports whether the code after [FloatLayout.Largest] is Inf.
func (l FloatLayout) HasInf() bool { return l.Specials == IEEESpecials }

// NaNs returns how many magnitudes lie above Inf, in a format that has it.
func (l FloatLayout) NaNs() uint64 { return ones(l.MantissaBits) }

// Largest returns the code of the largest finite number.
func (l FloatLayout) Largest() uint64 {
	switch l.Specials {
	case IEEESpecials:
		return l.Sign() - 1<<l.MantissaBits - 1
	case TopCodeIsNaN:
		return l.Sign() - 2
	default:
		return l.Sign() - 1
	}
}

// Value returns the number that code stands for.
func (l FloatLayout) Value(code uint64) float64 {
	magnitude := code & (l.Sign() - 1)
	v := math.NaN()
	switch {
	case l.Specials == NegativeZeroIsNaN && code == l.Sign():
		return v
	case magnitude <= l.Largest():
		exponent := max(int(magnitude>>l.MantissaBits), 1)
		significand := magnitude - uint64(exponent-1)<<l.MantissaBits
		v = math.Ldexp(float64(significand), exponent-l.Bias-l.MantissaBits)
	case l.HasInf() && magnitude == l.Largest()+1:
		v = math.Inf(1)
	}
	if code&l.Sign() != 0 {
		return math.Copysign(v, -1)
	}
	return v
}

// Round returns the code nearest to the magnitude of the finite v, ties to
// even, as if the exponent had no upper limit.
func (l FloatLayout) Round(v float64) uint64 {
	if v == 0 {
		return 0
	}
	exponent := max(math.Ilogb(v)+l.Bias, 1)
	significand := math.RoundToEven(math.Ldexp(math.Abs(v), l.MantissaBits+l.Bias-exponent))
	return uint64(exponent-1)<<l.MantissaBits + uint64(significand)
}

// exact returns the code of a v that the IEEE layout l holds, or its quiet NaN.
func (l FloatLayout) exact(v float64) uint64 {
	code := l.Largest() + 1
	if math.IsNaN(v) {
		code |= 1 << (l.MantissaBits - 1)
	} else if !math.IsInf(v, 0) {
		code = l.Round(v)
	}
	if math.Signbit(v) {
		code |= l.Sign()
	}
	return code
}

package codec

import "math"

// specials says which codes of a float format are not numbers.
type specials uint8

const (
	ieeeSpecials      specials = iota // the top exponent holds Inf and NaNs
	topCodeIsNaN                      // no Inf
	negativeZeroIsNaN                 // no Inf and no −0
	noSpecials
)

// floatLayout describes a signed binary float of at most 32 bits. Plans take
// every constant and table that a kernel needs from it.
type floatLayout struct {
	exponentBits, mantissaBits, bias int
	specials                         specials
}

func (l floatLayout) signBit() uint32 { return 1 << (l.exponentBits + l.mantissaBits) }

func (l floatLayout) hasInf() bool { return l.specials == ieeeSpecials }

// largest returns the code of the largest finite value. The next code is Inf
// or NaN, where the format has one.
func (l floatLayout) largest() uint32 {
	switch l.specials {
	case ieeeSpecials:
		return l.signBit() - 1<<l.mantissaBits - 1
	case topCodeIsNaN:
		return l.signBit() - 2
	default:
		return l.signBit() - 1
	}
}

// value returns the number that code stands for.
func (l floatLayout) value(code uint32) float64 {
	magnitude := code & (l.signBit() - 1)
	var v float64
	switch {
	case l.specials == negativeZeroIsNaN && code == l.signBit():
		return math.NaN()
	case magnitude <= l.largest():
		exponent := max(int(magnitude>>l.mantissaBits), 1)
		significand := magnitude - uint32(exponent-1)<<l.mantissaBits
		v = math.Ldexp(float64(significand), exponent-l.bias-l.mantissaBits)
	case l.hasInf() && magnitude == l.largest()+1:
		v = math.Inf(1)
	default:
		v = math.NaN()
	}
	if code&l.signBit() != 0 {
		return math.Copysign(v, -1)
	}
	return v
}

// round returns the code nearest to the magnitude of the finite v, ties to
// even, as if the exponent had no upper limit.
func (l floatLayout) round(v float64) uint64 {
	if v == 0 {
		return 0
	}
	exponent := max(math.Ilogb(v)+l.bias, 1)
	significand := math.RoundToEven(math.Ldexp(math.Abs(v), l.mantissaBits+l.bias-exponent))
	return uint64(exponent-1)<<l.mantissaBits + uint64(significand)
}

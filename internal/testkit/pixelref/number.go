package pixelref

import "math"

func (f Field) ones() uint32 { return uint32(uint64(1)<<f.Bits - 1) }

func (f Field) signed(code uint32) float64 {
	return float64(int32(code<<(32-f.Bits)) >> (32 - f.Bits))
}

// limits returns the least and the greatest code that is ever written.
func (f Field) limits() (least, greatest float64) {
	half := float64(f.ones() >> 1)
	switch f.Kind {
	case "snorm":
		return -half, half
	case "sint":
		return -half - 1, half
	}
	return 0, float64(f.ones())
}

func (f Field) isFloat() bool { return f.Kind == "float" || f.Kind == "ufloat" }

func (f Field) isNormalized() bool { return f.Kind == "unorm" || f.Kind == "snorm" }

// number returns the code as a signed or unsigned number.
func (f Field) number(code uint32) float64 {
	if f.Kind == "snorm" || f.Kind == "sint" {
		return f.signed(code)
	}
	return float64(code)
}

// Decode returns what a code stands for: an exact integer, or a float32.
func (f Field) Decode(code uint32) float64 {
	_, greatest := f.limits()
	switch {
	case f.isNormalized():
		return float64(max(float32(f.number(code))/float32(greatest), -1))
	case f.Kind == "ufloat":
		return smallFloat(code, f.Bits-5)
	case f.Kind == "float" && f.Bits == 16:
		return math.Copysign(smallFloat(code&0x7fff, 10), f.signed(code))
	case f.Kind == "float":
		return float64(math.Float32frombits(code))
	}
	return f.number(code)
}

// Encode returns the code for v.
func (f Field) Encode(v float64) uint32 {
	least, greatest := f.limits()
	switch {
	case f.Kind == "ufloat" && v < 0:
		return 0
	case f.Kind == "ufloat":
		return smallFloatCode(math.Abs(v), f.Bits-5)
	case f.Kind == "float" && f.Bits == 16:
		return uint32(math.Float64bits(v)>>63)<<15 | smallFloatCode(math.Abs(v), 10)
	case f.Kind == "float":
		return math.Float32bits(float32(v))
	case math.IsNaN(v):
		return 0
	case f.isNormalized() && f.Bits == 24:
		v = float64(v * greatest)
	case f.isNormalized():
		v = float64(float32(float32(v) * float32(greatest)))
	}
	return uint32(int64(math.RoundToEven(min(max(v, least), greatest)))) & f.ones()
}

// smallFloat decodes an unsigned float with 5 exponent bits.
func smallFloat(code uint32, mantissaBits int) float64 {
	exponent, mantissa := int(code>>mantissaBits), float64(code&(1<<mantissaBits-1))
	switch {
	case exponent == 31 && mantissa == 0:
		return math.Inf(1)
	case exponent == 31:
		return math.NaN()
	case exponent == 0:
		return math.Ldexp(mantissa, -14-mantissaBits)
	}
	return math.Ldexp(1+math.Ldexp(mantissa, -mantissaBits), exponent-15)
}

func smallFloatCode(v float64, mantissaBits int) uint32 {
	infinity := uint32(31) << mantissaBits
	switch {
	case math.IsNaN(v):
		return infinity | 1<<(mantissaBits-1)
	case v >= 65536:
		return infinity
	case v < 0x1p-14:
		return uint32(math.RoundToEven(math.Ldexp(v, 14+mantissaBits)))
	}
	fraction, exponent := math.Frexp(v)
	// A mantissa that rounds up to 1 carries into the exponent, as far as Inf.
	return uint32(exponent+14)<<mantissaBits + uint32(math.RoundToEven(math.Ldexp(2*fraction-1, mantissaBits)))
}

func sharedValue(mantissa, exponent uint32) float64 {
	return math.Ldexp(float64(mantissa), int(exponent)-24)
}

// sharedCodes follows Vulkan's conversion from RGB to a shared exponent.
func sharedCodes(rgb [4]float64) (codes [4]uint32) {
	largest := 0.0
	for i, v := range rgb[:3] {
		rgb[i] = 0
		if v > 0 {
			rgb[i] = min(v, sharedValue(511, 31))
		}
		largest = max(largest, rgb[i])
	}
	exponent := 0
	if largest > 0x1p-16 {
		exponent = math.Ilogb(largest) + 16
	}
	mantissa := func(v float64) uint32 { return uint32(math.Floor(math.Ldexp(v, 24-exponent) + 0.5)) }
	if mantissa(largest) == 512 {
		exponent++
	}
	return [4]uint32{mantissa(rgb[0]), mantissa(rgb[1]), mantissa(rgb[2]), uint32(exponent)}
}

// ToLinear is sRGB's curve, mirrored for negative numbers.
func ToLinear(v float64) float64 {
	switch {
	case v < 0:
		return -ToLinear(-v)
	case v <= 0.04045:
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// FromLinear is the inverse of ToLinear. It clamps to ±1 and takes NaN for 0.
func FromLinear(v float64) float64 {
	switch {
	case v < 0:
		return -FromLinear(-v)
	case v >= 1:
		return 1
	case v > 0.0031308:
		return float64(1.055*math.Pow(v, 1/2.4)) - 0.055
	case v > 0:
		return 12.92 * v
	}
	return 0
}

func srgbCode(v float64) uint32 { return uint32(math.Floor(float64(255*FromLinear(max(v, 0))) + 0.5)) }

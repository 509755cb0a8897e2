package kernel

import "math"

// The kernels here follow sRGB's curve from floats to floats, for samples that
// the tables of 8-bit codes cannot serve. Both clamp to ±1, mirror the curve for
// negative numbers and give zero for NaN. Their relative error is below 2^−19.

// CurveToLinear turns a float plane of sRGB's encoding into linear light.
var CurveToLinear = withoutParams(declareUnary("curveToLinear", 32, 32, func(dst, src []byte, _ *none) {
	mapMagnitudes(dst, src, func(x float32) float32 {
		if x <= 0.04045 {
			return x * (1 / 12.92)
		}
		base := (x + 0.055) * (1 / 1.055)
		fourFifths := base * inverseRoot(base, 5, 3)
		return fourFifths * fourFifths * fourFifths
	})
}))

// LinearToCurve is the inverse of [CurveToLinear].
var LinearToCurve = withoutParams(declareUnary("linearToCurve", 32, 32, func(dst, src []byte, _ *none) {
	mapMagnitudes(dst, src, func(x float32) float32 {
		if x <= 0.0031308 {
			return x * 12.92
		}
		return float32(x*power(inverseRoot(x, 12, 4), 7)*1.055) - 0.055
	})
}))

// mapMagnitudes applies f to magnitudes below 1, and keeps the signs.
func mapMagnitudes(dst, src []byte, f func(float32) float32) {
	const sign = 1 << 31
	for i := range len(dst) / 4 {
		bits := get32(src, i)
		x := clamp(math.Float32frombits(bits&^sign), 0, 1)
		if x < 1 {
			x = min(f(x), 1)
		}
		put32(dst, i, math.Float32bits(x)|bits&sign)
	}
}

// inverseRoot returns x^(−1/n). The bits of a float are nearly its logarithm,
// which gives a first estimate within 4%. Newton's steps then need no division.
func inverseRoot(x float32, n, steps int) float32 {
	const bitsOfOne = 0x3f7a0000 // lowered a little, to centre the estimate's error
	share := 1 / float32(n)
	logarithm := float32(int32(math.Float32bits(x)) - bitsOfOne)
	r := math.Float32frombits(uint32(bitsOfOne - int32(logarithm*share)))
	for range steps {
		miss := 1 - float32(x*power(r, n))
		r += float32(r * share * miss)
	}
	return r
}

func power(x float32, n int) float32 {
	if n == 1 {
		return x
	}
	if n%2 == 1 {
		return power(x, n-1) * x
	}
	return power(x*x, n/2)
}

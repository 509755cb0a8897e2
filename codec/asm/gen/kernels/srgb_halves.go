package kernels

import (
	"math"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Tables of 256 are slow to read, so these kernels work the curve out. The polynomials are
// just close enough to give the tables' results for every input, as a test checks.
func init() {
	define("srgbToHalves", srgbToHalves)
	define("halvesToSRGB", halvesToSRGB)
}

// A code is srgbScale·light^(1/srgbGamma) − srgbOffset.
const srgbScale, srgbOffset, srgbGamma = 255 * 1.055, 255 * 0.055, 2.4

// srgbToHalves takes the line up to the knee, and the curve beyond it.
func srgbToHalves(p *v.Program, k *kernel.SRGBLanesParams) {
	const lowestExponent, degree = 4, 4
	for range 2 {
		code := p.LoadWide(src, 8, v.U32).ToFloat()
		base := code.Add(v.Float(srgbOffset))
		curved := raiseMantissa(base, srgbGamma, degree).Mul(raiseExponent(base, srgbGamma, math.Pow(srgbScale, -srgbGamma), lowestExponent))
		p.StoreHalves(dst, code.Greater(v.Param(&k.Knee)).Select(curved, code.Mul(v.Param(&k.Slope))))
	}
}

// halvesToSRGB takes the lowest of the line, the curve, and a chord of the curve. The eight
// exponents of the curve end at 2^−8, and it comes out too high below them. There the chord
// gives the two steps that follow the knee. A linear channel lifts both out of the way.
// NaNs and negative numbers take the line, and pack to zero.
func halvesToSRGB(p *v.Program, k *kernel.SRGBLanesParams) {
	const lowestExponent, degree, belowOne = -8, 5, v.Lit(127<<23 - 1)
	// The factors of the exponents are tilted by a millionth, which saves the polynomial a degree.
	const power, factor = 1/srgbGamma - 4.8e-7, srgbScale * (1 - 1.35e-6)
	p.Store(dst, narrow(8, func() v.Vec {
		light := p.Vec(v.F32, belowOne).Min(p.LoadHalves(src))
		curved := raiseMantissa(light, 1/srgbGamma, degree).MulAdd(raiseExponent(light, power, factor, lowestExponent), v.Param(&k.CurveOffset))
		chord := light.MulAdd(v.Param(&k.ChordSlope), v.Param(&k.ChordOffset))
		return curved.As(v.I32).Min(chord).As(v.F32).Min(light.Mul(v.Param(&k.Slope))).RoundToInt()
	}))
}

// raiseExponent returns factor·(2^e)^power, where e is the exponent of x, and one of
// the eight from lowest up.
func raiseExponent(x v.Vec, power, factor float64, lowest int) v.Vec {
	var table [8]uint32
	for e := lowest; e < lowest+len(table); e++ {
		table[(e+127)%len(table)] = math.Float32bits(float32(factor * math.Pow(2, float64(e)*power)))
	}
	return x.As(v.U32).Shr(23).OneOfEight(table).As(v.F32)
}

// raiseMantissa returns nearly m^power, where m is the mantissa of x, from 1 to 2.
func raiseMantissa(x v.Vec, power float64, degree int) v.Vec {
	m := x.Like(v.Float(1)).OrMasked(x, v.Lit(1<<23-1))
	terms := interpolate(func(m float64) float64 { return math.Pow(m, power) }, degree)
	sum := m.Like(v.Float(terms[degree]))
	for i := degree - 1; i >= 0; i-- {
		sum = sum.MulAdd(m, v.Float(terms[i]))
	}
	return sum
}

// interpolate returns the coefficients, from the constant up, of the polynomial that
// meets f at Chebyshev's nodes between 1 and 2.
func interpolate(f func(float64) float64, degree int) []float64 {
	nodes, terms := make([]float64, degree+1), make([]float64, degree+1)
	for i := range nodes {
		nodes[i] = 1.5 + math.Cos(math.Pi*(float64(i)+0.5)/float64(degree+1))/2
		terms[i] = f(nodes[i])
	}
	// Newton's divided differences, which are then multiplied out.
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			terms[i] = (terms[i] - terms[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	for first := degree - 1; first >= 0; first-- {
		for i := first; i < degree; i++ {
			terms[i] -= nodes[first] * terms[i+1]
		}
	}
	return terms
}

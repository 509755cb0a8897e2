package kernel

import "math"

// The kernels here take three terms after their elements: a scale, a zero point
// and a bias. Each step of a formula rounds, and a NaN is settled as in
// [MultiplyGroups].

// Terms says how a kernel's terms lie, and what it computes in.
type Terms uint8

// The kinds of terms.
const (
	FloatForGroup Terms = iota // one for each [GroupSize] floats
	FloatForEach               // one for each float
	DoubleForEach              // one for each double
)

// Bits returns the size of a term, for each element.
func (t Terms) Bits() int { return [...]int{GroupBits, 32, 64}[t] }

// QuantizeParams are for [Quantize]. Each is all ones or zero.
type QuantizeParams struct{ Rounds, DropsNaN Splat }

// Dequantize gives (x − zero)·scale + bias.
func Dequantize(t Terms) Op { return dequantize[t].with(none{}) }

// Quantize gives (x − bias)/scale + zero. It may round the quotient to a whole
// number, ties to even, and may take 0 for one that is NaN.
func Quantize(t Terms, rounds, dropsNaN bool) Op {
	return quantize[t].with(QuantizeParams{-Splat(bit(rounds)), -Splat(bit(dropsNaN))})
}

var dequantize = [...]declared[none]{
	FloatForGroup: declareTerms("dequantizeGroups", 32, 32, FloatForGroup, func(c *Call, _ *none) { dequantizeFloatsGo(c, GroupSize) }),
	FloatForEach:  declareTerms("dequantizeFloats", 32, 32, FloatForEach, func(c *Call, _ *none) { dequantizeFloatsGo(c, 1) }),
	DoubleForEach: declareTerms("dequantizeDoubles", 64, 64, DoubleForEach, func(c *Call, _ *none) {
		for i := range len(c.Operand[0]) / 8 {
			x, t := get64(c.Operand[1], i), doubleTerms(c, i)
			put64(c.Operand[0], i, settleDoubleNaN(t.dequantize(math.Float64frombits(x)), x))
		}
	}),
}

var quantize = [...]declared[QuantizeParams]{
	FloatForGroup: declareTerms("quantizeGroups", 32, 32, FloatForGroup, func(c *Call, p *QuantizeParams) { quantizeFloatsGo(c, p, GroupSize) }),
	FloatForEach:  declareTerms("quantizeFloats", 32, 32, FloatForEach, func(c *Call, p *QuantizeParams) { quantizeFloatsGo(c, p, 1) }),
	DoubleForEach: declareTerms("quantizeDoubles", 64, 64, DoubleForEach, func(c *Call, p *QuantizeParams) {
		for i := range len(c.Operand[0]) / 8 {
			x, t := get64(c.Operand[1], i), doubleTerms(c, i)
			put64(c.Operand[0], i, settleDoubleNaN(t.quantize(math.Float64frombits(x), p), x))
		}
	}),
}

func declareTerms[P any](name string, dstBits, srcBits int, t Terms, portable func(*Call, *P)) declared[P] {
	k := declare(name, []int{dstBits}, []int{srcBits, t.Bits(), t.Bits(), t.Bits()}, portable)
	k.takesTerms = true
	return k
}

// TakesTerms reports whether the kernel's last three inputs are terms.
func (k *Kernel) TakesTerms() bool { return k.takesTerms }

type terms[T float32 | float64] struct{ scale, zero, bias T }

func floatTerms(c *Call, i int) terms[float32] {
	return terms[float32]{getFloat(c.Operand[2], i), getFloat(c.Operand[3], i), getFloat(c.Operand[4], i)}
}

func doubleTerms(c *Call, i int) terms[float64] {
	at := func(operand int) float64 { return math.Float64frombits(get64(c.Operand[operand], i)) }
	return terms[float64]{at(2), at(3), at(4)}
}

func (t terms[T]) dequantize(x T) T {
	return T((x-t.zero)*t.scale) + t.bias //nolint:unconvert // it keeps Go from fusing the product and the sum
}

func (t terms[T]) quantize(x T, p *QuantizeParams) T {
	quotient := (x - t.bias) / t.scale
	if p.DropsNaN != 0 && math.IsNaN(float64(quotient)) {
		quotient = 0
	}
	if p.Rounds != 0 {
		quotient = T(math.RoundToEven(float64(quotient)))
	}
	return quotient + t.zero
}

func settleDoubleNaN(result float64, first uint64) uint64 {
	if math.IsNaN(result) {
		return first | 0x7ff8<<48
	}
	return math.Float64bits(result)
}

// dequantizeFloatsGo takes how many elements share their terms.
func dequantizeFloatsGo(c *Call, shared int) {
	for at := range len(c.Operand[0]) / 4 / shared {
		t := floatTerms(c, at)
		for i := at * shared; i < (at+1)*shared; i++ {
			x := get32(c.Operand[1], i)
			put32(c.Operand[0], i, settleNaN(t.dequantize(math.Float32frombits(x)), x))
		}
	}
}

func quantizeFloatsGo(c *Call, p *QuantizeParams, shared int) {
	for at := range len(c.Operand[0]) / 4 / shared {
		t := floatTerms(c, at)
		for i := at * shared; i < (at+1)*shared; i++ {
			x := get32(c.Operand[1], i)
			put32(c.Operand[0], i, settleNaN(t.quantize(math.Float32frombits(x), p), x))
		}
	}
}

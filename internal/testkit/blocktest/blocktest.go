// Package blocktest has weights to quantize, and the measures of the error that it leaves.
package blocktest

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Distribution is a named way to draw weights. It uses only arithmetic that is the same
// on every processor.
type Distribution struct {
	Name string
	draw func(*rand.Rand) float64
}

// Distributions are those that the encoders are judged on.
var Distributions = []Distribution{
	{"normal", func(r *rand.Rand) float64 { return 0.02 * normal(r) }},
	{"heavy-tailed", func(r *rand.Rand) float64 { return 0.02 * student(r, 3) }},
	{"very heavy-tailed", func(r *rand.Rand) float64 { return 0.02 * student(r, 2) }},
	{"outliers", func(r *rand.Rand) float64 { return 0.02 * normal(r) * float64(1+r.IntN(200)/199*40) }},
	{"uniform", func(r *rand.Rand) float64 { return float64(r.Int32N(1<<20)-1<<19) / (1 << 19) }},
	{"positive", func(r *rand.Rand) float64 { return (10 + normal(r)) / 10 }},
	{"sparse", func(r *rand.Rand) float64 { return normal(r) * float64(r.IntN(4)/3) }},
	{"small", func(r *rand.Rand) float64 { return 1e-4 * student(r, 5) }},
	{"tiny", func(r *rand.Rand) float64 { return 1e-6 * normal(r) }},
}

// normal adds twelve uniform numbers, which is near enough.
func normal(r *rand.Rand) float64 {
	sum := 0
	for range 12 {
		sum += r.IntN(1<<20) - 1<<19
	}
	return float64(float64(sum) / (1 << 20))
}

// student is Student's t distribution.
func student(r *rand.Rand, degrees int) float64 {
	squares := 0.0
	for range degrees {
		x := normal(r)
		squares += float64(x * x)
	}
	return normal(r) / math.Sqrt(squares/float64(degrees))
}

// Weights returns the same n weights at every call.
func (d Distribution) Weights(n int) []float32 {
	random, weights := rand.New(rand.NewPCG(7, 7)), make([]float32, n)
	for i := range weights {
		weights[i] = float32(d.draw(random))
	}
	return weights
}

// Errors returns two root mean square errors, as parts of that of the values. The second
// weights each value by its magnitude plus the RMS of its group of 32, as ggml does.
func Errors(got, want []float32) (plain, weighted float64) {
	var errors, values, weightedErrors, weightedValues float64
	for group := range slices.Chunk(want, 32) {
		squares := 0.0
		for _, x := range group {
			squares += float64(x) * float64(x)
		}
		for i, value := range group {
			x, difference := float64(value), float64(got[i])-float64(value)
			weight := math.Abs(x) + math.Sqrt(squares/32)
			errors, weightedErrors, weightedValues = errors+difference*difference, weightedErrors+weight*difference*difference, weightedValues+weight*x*x
		}
		values, got = values+squares, got[len(group):]
	}
	return math.Sqrt(errors / values), math.Sqrt(weightedErrors / weightedValues)
}

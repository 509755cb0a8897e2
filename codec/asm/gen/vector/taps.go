package vector

import (
	"reflect"
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// A kernel whose parameters are a kernel.ConvolveParams starts with [Program.SumOverTaps],
// and stores what it makes of the sums. A back end repeats that across a row of the
// result, and then for each entry of the table.

// The operands that such a kernel loads from.
const (
	TapRow     = 1 // the source's row for this word of weights
	NextTapRow = 2 // the one after, if a word has two weights
)

// Convolves reports whether k is such a kernel.
func (k Kernel) Convolves() bool {
	return k.Params.IsValid() && k.Params.Type() == reflect.TypeFor[kernel.ConvolveParams]()
}

// SumOverTaps adds to a constant the terms for each word of weights, which is in
// every 32-bit lane of their argument.
func (p *Program) SumOverTaps(lane Lane, start Arg, terms func(weights Vec) []Vec) []Vec {
	args := []Arg{start}
	for _, term := range terms(p.record(Instruction{Op: "Weights"}, lane, 1)[0]) {
		args = append(args, term)
	}
	return p.record(Instruction{Op: "SumOverTaps", Lane: lane}, lane, len(args)-1, args...)
}

// TapLoop is the body of such a kernel, in its parts.
type TapLoop struct {
	Weights, Start Value
	Terms, Sums    []Value
	Lane           Lane // of the sums
	// Inside makes the terms, and After takes the sums.
	Inside, After []Instruction
}

// TapLoop takes the program apart.
func (p *Program) TapLoop() TapLoop {
	at := slices.IndexFunc(p.Instructions, func(in Instruction) bool { return in.Op == "SumOverTaps" })
	sum := p.Instructions[at]
	return TapLoop{p.Instructions[0].Results[0], sum.Args[0], sum.Args[1:], sum.Results, sum.Lane, p.Instructions[1:at], p.Instructions[at+1:]}
}

// TakesTwoRows reports whether a word has two weights.
func (l TapLoop) TakesTwoRows() bool {
	return slices.ContainsFunc(l.Inside, func(in Instruction) bool { return in.Operand == NextTapRow })
}

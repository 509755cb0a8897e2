package vector

import "slices"

// Target is what a kernel may ask about the code being made from it, to take a
// shorter way to the same result. The zero value promises nothing.
type Target struct {
	// LooseShuffle says that Shuffle ignores bits 4 to 6 of an index.
	LooseShuffle bool
	// Permutes says that a vector has 64 bytes, and the operations in permutes.go.
	Permutes bool
	// BFloats says that the target has [Vec.ToBFloats]. Not every processor with Permutes
	// does, so a kernel that uses it is compiled both ways.
	BFloats bool
	// ConvertsLongs says that the target has [Vec.ToDouble] and its inverses.
	ConvertsLongs bool
	// Segments is how many a vector has, if more than one.
	Segments int
	// Speculates says that the kernel may call [Mask.IsRare].
	Speculates bool
	// Zero names a field of the parameters that is known to be zero.
	Zero string
}

// Bytes returns the size of a vector.
func (t Target) Bytes() int { return 16 * max(t.Segments, 1) }

// Record runs the body for a target, and returns what it did.
func (k Kernel) Record(target Target) *Program {
	p := &Program{Constants: map[Value]Constant{}, Idioms: map[Value]Instruction{}, Target: target, params: k.Params}
	k.Body(p)
	return p
}

// Prune drops the instructions whose results only an idiom needs.
func (p *Program) Prune() *Program {
	needed := map[Value]bool{}
	for i, in := range slices.Backward(p.Instructions) {
		if len(in.Results) == 1 && len(in.Args) > 0 && !needed[in.Results[0]] {
			p.Instructions = slices.Delete(p.Instructions, i, i+1)
			continue
		}
		for _, a := range in.Args {
			needed[a] = true
		}
	}
	return p
}

// Has reports whether the program uses an operation.
func (p *Program) Has(op Op) bool {
	return slices.ContainsFunc(p.Instructions, func(in Instruction) bool { return in.Op == op })
}

// Readers counts the instructions that have x as an argument.
func (p *Program) Readers(x Value) (count int) {
	for _, in := range p.Instructions {
		if slices.Contains(in.Args, x) {
			count++
		}
	}
	return count
}

// Program returns the program that v belongs to.
func (v Vec) Program() *Program { return v.program }

// IsRare says that the results may be wrong if m holds in any lane. The back end
// then repeats the round with what the kernel does for a target without Speculates.
func (m Mask) IsRare() {
	m.vec.program.record(Instruction{Op: "IsRare", Lane: m.vec.lane}, Lane{}, 0, m.vec)
}

// EitherIsNaN tests the float lanes of v and a, on a target with Speculates.
func (v Vec) EitherIsNaN(a Vec) Mask { return Mask{v.with("IsNaN", a)} }

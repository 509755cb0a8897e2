package vector

import "slices"

// Target is what a kernel may ask about the code being made from it, to take a
// shorter way to the same result. The zero value promises nothing.
type Target struct {
	// LooseShuffle says that Shuffle ignores bits 4 to 6 of an index.
	LooseShuffle bool
	// Permutes says that the operations in this file exist.
	Permutes bool
	// Zero names a field of asm.Params that is known to be zero.
	Zero string
}

// RecordFor is [Kernel.Record] for a target.
func (k Kernel) RecordFor(target Target) *Program {
	p := &Program{Constants: map[Value]Constant{}, Idioms: map[Value]Instruction{}, Target: target}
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

// Program returns the program that v belongs to.
func (v Vec) Program() *Program { return v.program }

// Uses reports whether a field of asm.Params may be other than zero. A back end
// may compile a second loop for when it is zero. A kernel asks about one field.
func (p *Program) Uses(field string) bool {
	p.Optional = field
	return p.Target.Zero != field
}

// Permute reads table at the index in each 16-bit lane of v, which is below 8.
func (v Vec) Permute(table Arg) Vec { return v.with("Permute", table) }

// LookUp reads one of the two 128-byte tables in Params.Codes at the low seven
// bits of each byte of v.
func (v Vec) LookUp(table int) Vec {
	half := func(i int) Constant { return Constant{Field: "Codes", Offset: 128*table + 64*i, Size: 64} }
	return v.with("LookUp", half(0), half(1))
}

// Unzip returns the lower or the upper halves of the 32-bit lanes of v and next,
// in order.
func (v Vec) Unzip(next Vec, upper bool) Vec {
	if upper {
		return v.apply("Unzip", U16, 1, next)
	}
	return v.apply("Unzip", U16, 0, next)
}

// OrMasked is v | a&mask.
func (v Vec) OrMasked(a, mask Arg) Vec {
	if !v.program.Target.Permutes {
		return v.Or(v.Like(a).And(mask))
	}
	return v.with("OrMasked", a, mask)
}

package vector

// An idiom says what a run of operations amounts to, for an instruction set
// that has a shorter way. The operations stay, and define the result. Packed
// results are in the order that PackUnsigned gives.

func (v Vec) is(op Op, args ...Arg) Vec {
	in := Instruction{Op: op, Lane: v.lane, Results: []Value{v.value}}
	for _, a := range args {
		in.Args = append(in.Args, a.resolve(v.program, v.lane))
	}
	v.program.Idioms[v.value] = in
	return v
}

// IsRoundedHalves says that v packs the upper halves of the 32-bit lanes of a
// and b, rounded with ties to even.
func (v Vec) IsRoundedHalves(a, b Vec) Vec { return v.is("IsRoundedHalves", a, b) }

// IsBFloats is IsRoundedHalves for floats, where a NaN is cut and made quiet.
func (v Vec) IsBFloats(a, b Vec) Vec { return v.is("IsBFloats", a, b) }

// IsStickyHalves says that v packs the upper halves of the 32-bit lanes of a
// and b, with the last bit set where the lower half is not zero.
func (v Vec) IsStickyHalves(a, b Vec) Vec { return v.is("IsStickyHalves", a, b) }

// IsRoundedProduct says that v is x × factors.Shuffle(index) / 2^16 in U16
// lanes, with ties to even, for factors that are 0 or powers of two below 2^15.
func (v Vec) IsRoundedProduct(x Vec, factors Arg, index Vec) Vec {
	return v.is("IsRoundedProduct", x, factors, index)
}

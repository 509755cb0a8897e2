package vector

// The operations here are for a target with Permutes.

// Permute reads table at the index in each 16-bit lane of v, which is below 32.
func (v Vec) Permute(table Arg) Vec { return v.with("Permute", table) }

// Pick takes, for each lane of v, that lane of low and high, which lie end to end.
// It ignores the upper bits of an index.
func (v Vec) Pick(low, high Arg) Vec { return v.with("Pick", low, high) }

// Words is the first 32 of a table as arguments of Pick.
func Words(table []uint32) (low, high Arg) { return literal(32, table[:16]), literal(32, table[16:32]) }

// Lanes is the constant whose lane i is at(i).
func Lanes(lane Lane, at func(i int) int) Constant {
	lanes := make([]int, 512/lane.Bits)
	for i := range lanes {
		lanes[i] = at(i)
	}
	return literal(lane.Bits, lanes)
}

// Unzip returns the upper and the lower halves of the 32-bit lanes of v and next,
// in order.
func (v Vec) Unzip(next Vec) (upper, lower Vec) {
	return v.apply("Unzip", U16, 1, next), v.apply("Unzip", U16, 0, next)
}

// HasBits tests whether v & a is not zero.
func (v Vec) HasBits(a Arg) Mask { return Mask{v.with("HasBits", a)} }

// XorMasked is v ^ a&mask, on any target.
func (v Vec) XorMasked(a, mask Arg) Vec {
	if !v.program.Target.Permutes {
		return v.Xor(v.Like(a).And(mask))
	}
	return v.with("XorMasked", a, mask)
}

// OrMasked is v | a&mask, on any target.
func (v Vec) OrMasked(a, mask Arg) Vec {
	if !v.program.Target.Permutes {
		return v.Or(v.Like(a).And(mask))
	}
	return v.with("OrMasked", a, mask)
}

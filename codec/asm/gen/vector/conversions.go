package vector

// Clamp brings floats between low and high. A NaN stays one, and a zero may change its sign.
func (v Vec) Clamp(low, high Arg) Vec { return v.with("Clamp", low, high) }

// LowerHalves cuts the lanes of v and next, of 16 bits or more, to their lower halves, in order.
func (v Vec) LowerHalves(next Vec) Vec {
	return v.apply("LowerHalves", Lane{v.lane.Bits / 2, Unsigned}, 0, next)
}

// OneOfEight reads table at the low three bits of each 32-bit lane of v.
func (v Vec) OneOfEight(table [8]uint32) Vec {
	return v.apply("OneOfEight", U32, 0, literal(32, append(table[:], table[:]...)))
}

// The operations below are for a target with ConvertsLongs.

// ToDouble rounds I64 to F64.
func (v Vec) ToDouble() Vec { return v.As(I64).apply("ToDouble", F64, 0) }

// RoundToLong is [Vec.RoundToInt] from F64 to I64.
func (v Vec) RoundToLong() Vec { return v.apply("RoundToLong", I64, 0) }

// TruncateToLong is RoundToLong toward zero.
func (v Vec) TruncateToLong() Vec { return v.apply("TruncateToLong", I64, 0) }

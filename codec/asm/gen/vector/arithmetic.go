package vector

// apply records an operation on v and args that gives one vector.
func (v Vec) apply(op Op, result Lane, n int, args ...Arg) Vec {
	return v.program.record(Instruction{Op: op, Lane: v.lane, N: n}, result, 1, append([]Arg{v}, args...)...)[0]
}

func (v Vec) with(op Op, args ...Arg) Vec { return v.apply(op, v.lane, 0, args...) }

// As reads the same bits as other lanes.
func (v Vec) As(lane Lane) Vec { return Vec{v.program, v.value, lane} }

// Lane returns the type of v's lanes.
func (v Vec) Lane() Lane { return v.lane }

// Like returns a constant with v's lanes.
func (v Vec) Like(a Arg) Vec { return v.program.Vec(v.lane, a) }

// And is v & a.
func (v Vec) And(a Arg) Vec { return v.with("And", a) }

// AndNot is v &^ a.
func (v Vec) AndNot(a Arg) Vec { return v.with("AndNot", a) }

// Or is v | a.
func (v Vec) Or(a Arg) Vec { return v.with("Or", a) }

// Xor is v ^ a.
func (v Vec) Xor(a Arg) Vec { return v.with("Xor", a) }

// Add is v + a. Integers wrap.
func (v Vec) Add(a Arg) Vec { return v.with("Add", a) }

// Sub is v − a. Integers wrap.
func (v Vec) Sub(a Arg) Vec { return v.with("Sub", a) }

// AddSat is v + a, saturated, for lanes of 8 and 16 bits.
func (v Vec) AddSat(a Arg) Vec { return v.with("AddSat", a) }

// SubSat is v − a, saturated, for lanes of 8 and 16 bits.
func (v Vec) SubSat(a Arg) Vec { return v.with("SubSat", a) }

// Average is (v + a + 1) >> 1, for U8 and U16.
func (v Vec) Average(a Arg) Vec { return v.with("Average", a) }

// Mul is v × a, for floats and for integers of 16 and 32 bits.
func (v Vec) Mul(a Arg) Vec { return v.with("Mul", a) }

// MulHigh is the upper half of v × a, for U16 and I16.
func (v Vec) MulHigh(a Arg) Vec { return v.with("MulHigh", a) }

// MulRound is (v × a + 2^14) >> 15, for I16. The two must not both be −2^15.
func (v Vec) MulRound(a Arg) Vec { return v.with("MulRound", a) }

// MulAddPairs multiplies I16 lanes and adds neighbours into I32 lanes.
func (v Vec) MulAddPairs(a Arg) Vec { return v.apply("MulAddPairs", I32, 0, a) }

// MulAddBytes multiplies U8 lanes by those of a, which are below 128, and adds
// neighbours into I16 lanes. The sums must fit.
func (v Vec) MulAddBytes(a Arg) Vec { return v.As(U8).apply("MulAddBytes", I16, 0, a) }

// MulAdd is v × a + b with one rounding, for F32.
func (v Vec) MulAdd(a, b Arg) Vec { return v.with("MulAdd", a, b) }

// Div is v / a, for floats.
func (v Vec) Div(a Arg) Vec { return v.with("Div", a) }

// Min is v if v < a, else a; so a NaN on either side gives a. Not for U64.
func (v Vec) Min(a Arg) Vec { return v.with("Min", a) }

// Max is v if v > a, else a; so a NaN on either side gives a. Not for U64.
func (v Vec) Max(a Arg) Vec { return v.with("Max", a) }

// Shl is v << n, for lanes of 16 bits or more.
func (v Vec) Shl(n int) Vec { return v.apply("Shl", v.lane, n) }

// Shr is v >> n, for lanes of 16 bits or more. I16 and I32 keep their sign.
func (v Vec) Shr(n int) Vec { return v.apply("Shr", v.lane, n) }

// ShlBy is Shl by a parameter.
func (v Vec) ShlBy(count *uint64) Vec { return v.with("ShlBy", Param(count)) }

// ShrBy is Shr by a parameter.
func (v Vec) ShrBy(count *uint64) Vec { return v.with("ShrBy", Param(count)) }

// Equal compares lanes of any type.
func (v Vec) Equal(a Arg) Mask { return Mask{v.with("Equal", a)} }

// Greater is v > a, for signed and float lanes.
func (v Vec) Greater(a Arg) Mask { return Mask{v.with("Greater", a)} }

// AtLeast is v ≥ a, for float lanes.
func (v Vec) AtLeast(a Arg) Mask { return Mask{v.with("AtLeast", a)} }

// IsNaN tests float lanes.
func (v Vec) IsNaN() Mask { return Mask{v.with("IsNaN")} }

// Select is yes where m holds and no elsewhere.
func (m Mask) Select(yes, no Arg) Vec { return m.vec.with("Select", yes, no) }

// Keep is a where m holds and zero elsewhere.
func (m Mask) Keep(a Arg) Vec { return m.vec.with("Keep", a) }

// Drop is zero where m holds and a elsewhere.
func (m Mask) Drop(a Arg) Vec { return m.vec.with("Drop", a) }

// Ones is all ones where m holds and zero elsewhere.
func (m Mask) Ones() Vec { return m.vec.with("Ones") }

// ToFloat rounds I32 to F32.
func (v Vec) ToFloat() Vec { return v.As(I32).apply("ToFloat", F32, 0) }

// RoundToInt rounds F32 to I32, ties to even. Numbers below the range give its
// smallest, NaN gives that or zero, and numbers above the range give anything.
func (v Vec) RoundToInt() Vec { return v.apply("RoundToInt", I32, 0) }

// TruncateToInt is RoundToInt toward zero.
func (v Vec) TruncateToInt() Vec { return v.apply("TruncateToInt", I32, 0) }

// Truncate drops the fraction of a float.
func (v Vec) Truncate() Vec { return v.with("Truncate") }

// Round takes a float to the nearest whole number, ties to even.
func (v Vec) Round() Vec { return v.with("Round") }

// FromHalves widens binary16 lanes to two F32 vectors, in order.
func (v Vec) FromHalves() []Vec {
	return v.program.record(Instruction{Op: "FromHalves", Lane: U16}, F32, 2, v)
}

// ToHalves rounds the F32 vectors v and next to one of binary16, in order.
func (v Vec) ToHalves(next Vec) Vec { return v.apply("ToHalves", U16, 0, next) }

// Shuffle takes, for each byte of index, that byte of v's own segment. An
// index is below 16, or 0x80 and above for a zero.
func (v Vec) Shuffle(index Arg) Vec { return v.with("Shuffle", index) }

// ZipLow alternates the lanes in the lower half of each segment of v and a.
func (v Vec) ZipLow(a Arg) Vec { return v.with("ZipLow", a) }

// ZipHigh alternates the lanes in the upper half of each segment of v and a.
func (v Vec) ZipHigh(a Arg) Vec { return v.with("ZipHigh", a) }

// Zip is ZipLow and ZipHigh, read as lanes of twice the width.
func (v Vec) Zip(a Arg) []Vec {
	wide := Lane{2 * v.lane.Bits, Unsigned}
	return []Vec{v.ZipLow(a).As(wide), v.ZipHigh(a).As(wide)}
}

// PackUnsigned halves lanes of 16 or 32 bits, which it reads as signed, and
// saturates. Each segment holds v's lanes and then next's.
func (v Vec) PackUnsigned(next Vec) Vec {
	return v.apply("PackUnsigned", Lane{v.lane.Bits / 2, Unsigned}, 0, next)
}

// PackSigned is PackUnsigned to signed lanes.
func (v Vec) PackSigned(next Vec) Vec {
	return v.apply("PackSigned", Lane{v.lane.Bits / 2, Signed}, 0, next)
}

// Deal reorders v so that zipping it into 2 or 4 vectors leaves them in order.
func (v Vec) Deal(ways int) Vec { return v.apply("Deal", v.lane, ways) }

// Collect puts in order a vector that was packed from 2 or 4.
func (v Vec) Collect(ways int) Vec { return v.apply("Collect", v.lane, ways) }

// Gather reads a table at the indexes in v.
func (v Vec) Gather(table []uint32) Vec {
	return v.program.record(Instruction{Op: "Gather", Lane: U32, Data: literal(32, table).Literal}, U32, 1, v)[0]
}

// Report makes the kernel return the largest U32 lane of all that it reported.
func (v Vec) Report() { v.program.record(Instruction{Op: "Report", Lane: U32}, U32, 0, v) }

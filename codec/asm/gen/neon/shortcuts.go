package neon

import (
	"math"
	"math/bits"
	"slices"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// shortcut returns a cheaper translation of in, which has the same bits for
// every input, or nil. What it leaves unused is dropped later.
func (f *function) shortcut(in vector.Instruction) *value {
	isFloat := in.Lane.Kind == vector.Floating
	if idiom, ok := f.program.Idioms[in.Results[0]]; ok {
		return f.idiom(idiom)
	}
	switch {
	case in.Op == "ZipLow":
		return f.zipLookups(in)
	case in.Op == "PackUnsigned" || in.Op == "PackSigned":
		return f.quickPack(in)
	case (in.Op == "Min" || in.Op == "Max") && in.Lane == vector.F32 && f.plainExtreme(in):
		return f.directly(in.Op, in.Lane, f.all(in.Args)...)
	case in.Op == "Add" && in.Lane.Bits == 32 && !isFloat:
		return f.addProducts(f.made[in.Args[0]], f.made[in.Args[1]])
	case in.Op == "Equal" && !isFloat:
		zero, ok := f.literal(in.Args[1], 64)
		if and := f.made[in.Args[0]]; ok && zero == 0 && and.Op == "And" {
			f.inverted[in.Results[0]] = true
			return f.op("cmtst", in.Lane.Bits, f.all(and.Args)...)
		}
	case in.Op == "MulRound":
		if factor, ok := f.literal(in.Args[1], 16); ok && bits.OnesCount64(factor) == 1 && factor < 1<<15 {
			return f.opWith("srshr", 16, f.all(in.Args[:1]), 15-bits.TrailingZeros64(factor))
		}
	}
	return nil
}

// literal returns the number in every lane of v, if v is such a constant.
func (f *function) literal(v vector.Value, laneBits int) (x uint64, ok bool) {
	c, ok := f.program.Constants[v]
	size := laneBits / 8
	for i, b := range c.Literal {
		ok = ok && b == c.Literal[i%size]
		x |= uint64(b) << (8 * (i % size))
	}
	return x, ok && c.Field == ""
}

// addProducts joins two MulAddPairs that are added, so that they add neighbours once.
func (f *function) addProducts(a, b vector.Instruction) *value {
	if a.Op != "MulAddPairs" || b.Op != a.Op {
		return nil
	}
	half := func(suffix string) *value {
		first := f.op("smull"+suffix, 16, f.all(a.Args)...)
		return f.into("smlal"+suffix, 16, append([]*value{first}, f.all(b.Args)...))
	}
	return f.op("addp", 32, half(""), half("2"))
}

// floatLiteral is literal for F32. It gives NaN if v is not one.
func (f *function) floatLiteral(v vector.Value) float64 {
	if x, ok := f.literal(v, 32); ok {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.NaN()
}

func (f *function) neverNaN(v vector.Value) bool {
	made := f.made[v]
	if (made.Op == "Min" || made.Op == "Max") && made.Lane == vector.F32 {
		return f.neverNaN(made.Args[1])
	}
	return made.Op == "ToFloat" || !math.IsNaN(f.floatLiteral(v))
}

// plainExtreme reports whether FMIN or FMAX will do. They differ on two zeros,
// on a NaN that comes first, and in making quiet a NaN that comes second.
func (f *function) plainExtreme(in vector.Instruction) bool {
	notZero := func(v vector.Value) bool { return math.Abs(f.floatLiteral(v)) > 0 }
	seesSignal := func(user vector.Instruction) bool { return user.Op != "Mul" || user.Lane != in.Lane }
	return slices.ContainsFunc(in.Args, notZero) && f.neverNaN(in.Args[0]) &&
		(f.neverNaN(in.Args[1]) || !slices.ContainsFunc(f.users[in.Results[0]], seesSignal))
}

// quickPack joins a shift to the pack after it, and takes alternate lanes
// where nothing can saturate.
func (f *function) quickPack(in vector.Instruction) *value {
	width, half := in.Lane.Bits, in.Lane.Bits/2
	a, b := f.made[in.Args[0]], f.made[in.Args[1]]
	signed := in.Op == "PackSigned"
	if a.Op == "Shr" && b.Op == "Shr" && a.Lane == b.Lane && a.Lane.Bits == width && a.N == b.N && a.N > 0 && a.N <= half {
		low, high := f.get(a.Args[0]), f.get(b.Args[0])
		switch fromSigned := a.Lane.Kind == vector.Signed; {
		case a.N == half && fromSigned == signed:
			return f.op("uzp2", half, low, high)
		case fromSigned && signed:
			return f.narrow("sqshrn", width, low, high, a.N)
		case fromSigned:
			return f.narrow("sqshrun", width, low, high, a.N)
		}
	}
	fits := func(v vector.Value) bool {
		if signed {
			return f.made[v].Op == "Ones" && f.made[v].Lane.Bits == width || f.significantBits(v, width) < half
		}
		return f.significantBits(v, width) <= half
	}
	if fits(in.Args[0]) && fits(in.Args[1]) {
		return f.op("uzp1", half, f.all(in.Args)...)
	}
	return nil
}

// significantBits returns how many low bits of v's lanes can be set.
func (f *function) significantBits(v vector.Value, laneBits int) int {
	if x, ok := f.literal(v, laneBits); ok {
		return bits.Len64(x)
	}
	made := f.made[v]
	of := func(i int) int { return f.significantBits(made.Args[i], laneBits) }
	switch unsigned := made.Lane.Kind == vector.Unsigned; {
	case made.Op == "And", made.Op == "Min" && unsigned && made.Lane.Bits <= laneBits:
		return min(of(0), of(1))
	case made.Op == "Or", made.Op == "Xor":
		return max(of(0), of(1))
	case made.Op == "Shr" && unsigned && made.Lane.Bits == laneBits:
		return max(of(0)-made.N, 0)
	}
	return laneBits
}

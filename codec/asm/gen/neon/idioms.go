package neon

import "github.com/bufcast/bufcast/codec/asm/gen/vector"

// idiom translates a run of operations in NEON's own way.
func (f *function) idiom(in vector.Instruction) *value {
	a, one := f.all(in.Args), f.repeated(16, 1)
	switch in.Op {
	case "IsRoundedHalves":
		return f.roundUpper(f.op("uzp2", 16, a...), f.op("uzp1", 16, a...))
	case "IsBFloats":
		// FMAX makes a NaN quiet, as FCVTL already has. FMAXNM then turns it
		// into −Inf, which has nothing to round.
		var numbers [2]*value
		for i, x := range in.Args {
			if f.made[x].Op != "LoadHalves" {
				a[i] = f.op("fmax", 32, a[i], a[i])
			}
			numbers[i] = f.op("fmaxnm", 32, a[i], f.repeated(32, 0xff800000))
		}
		return f.roundUpper(f.op("uzp2", 16, a...), f.op("uzp1", 16, numbers[:]...))
	case "IsStickyHalves":
		return f.op("orr", 8, f.op("uzp2", 16, a...), f.op("umin", 16, f.op("uzp1", 16, a...), one))
	case "IsRoundedProduct":
		// The leading zeros of a factor, inverted, are the shift that does its
		// work. Taking one from what would round down to even breaks the ties.
		shift := f.op("tbl", 8, f.op("mvn", 8, f.op("clz", 16, a[1])), a[2])
		even := f.op("bic", 8, one, f.op("ushl", 16, a[0], shift))
		return f.op("urshl", 16, f.op("uqsub", 16, a[0], even), shift)
	}
	panic("neon: unknown idiom " + in.Op)
}

// roundUpper adds one where lower is past the half, or on it with upper odd.
func (f *function) roundUpper(upper, lower *value) *value {
	weight := f.op("orr", 8, lower, f.op("and", 8, upper, f.repeated(16, 1)))
	return f.op("sub", 16, upper, f.op("cmhi", 16, weight, f.repeated(16, 0x8000)))
}

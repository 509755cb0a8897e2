package kernel

import "math"

// A buffer of scales holds one float for each group of elements.
const (
	GroupSize = 16
	GroupBits = 32 / GroupSize // for each element
)

// TableBits is the size of a lane of an input that is read at offsets, not in
// order. Every tile sees all of it.
const TableBits = 0

// RunSize is the number of elements that share a table in [LookUpRuns].
const RunSize = 128

// RunParams are for [LookUpRuns].
type RunParams struct{ LastRegular Splat } // the last regular entry of a table, or −1

var scaleFloat8 = map[FloatLayout]declared[Float8Decoder]{
	Float:  declareBinary("scaleFloat8ToFloat", 32, 8, GroupBits, scaleFloat8ToFloatGo),
	Half:   declareBinary("scaleFloat8ToHalf", 16, 8, GroupBits, scaleFloat8ToHalfGo),
	BFloat: declareBinary("scaleFloat8ToBFloat", 16, 8, GroupBits, scaleFloat8ToBFloatGo),
}

// ScaleFloat8 is [DecodeFloat8], [MultiplyGroups] and [ConvertFloat] in one
// kernel. Its scales must be finite and not zero.
func ScaleFloat8(to, from FloatLayout) Op {
	return scaleFloat8[to].with(NewFloat8Decoder(BFloat, from))
}

// LookUpRuns widens bytes that have their sign on top to shorts, in whole runs.
// Its second and third inputs hold, for each run, the low and the high byte of
// the result for every magnitude. The sign is flipped for a negative byte.
//
// A regular table holds bfloat16, and from its ninth entry to the one before
// its last, a step of eight entries adds one to the exponent.
func LookUpRuns(regular bool) Op {
	if regular {
		return lookUpRuns.with(RunParams{LastRegular: splat(8, RunSize-2)})
	}
	return lookUpRuns.with(RunParams{LastRegular: splat(8, 0xff)})
}

// settleNaN gives a NaN result the sign and payload of the first argument,
// because processors disagree on them.
func settleNaN(result float32, first uint32) uint32 {
	if x := math.Float32bits(result); !isNaN(x) {
		return x
	}
	return first | floatInf | floatQuiet
}

func multiply(x uint32, by float32) uint32 { return settleNaN(math.Float32frombits(x)*by, x) }

func divide(x uint32, by float32) uint32 { return settleNaN(math.Float32frombits(x)/by, x) }

// MultiplyGroups multiplies floats by the scales in its second input.
var MultiplyGroups = withoutParams(declareBinary("multiplyGroups", 32, 32, GroupBits, func(dst, src, scales []byte, _ *none) {
	for i := range len(src) / 4 {
		put32(dst, i, multiply(get32(src, i), getFloat(scales, i/GroupSize)))
	}
}))

// DivideGroups divides floats by the scales in its second input.
var DivideGroups = withoutParams(declareBinary("divideGroups", 32, 32, GroupBits, func(dst, src, scales []byte, _ *none) {
	for i := range len(src) / 4 {
		put32(dst, i, divide(get32(src, i), getFloat(scales, i/GroupSize)))
	}
}))

func scaleFloat8ToFloatGo(dst, src, scales []byte, p *Float8Decoder) {
	for i, code := range src {
		put32(dst, i, multiply(uint32(p.Widen(code))<<16, getFloat(scales, i/GroupSize)))
	}
}

func scaleFloat8ToHalfGo(dst, src, scales []byte, p *Float8Decoder) {
	for i, code := range src {
		put16(dst, i, NarrowToHalf(multiply(uint32(p.Widen(code))<<16, getFloat(scales, i/GroupSize))))
	}
}

func scaleFloat8ToBFloatGo(dst, src, scales []byte, p *Float8Decoder) {
	for i, code := range src {
		put16(dst, i, NarrowToBFloat(multiply(uint32(p.Widen(code))<<16, getFloat(scales, i/GroupSize))))
	}
}

var lookUpRuns = declare("lookUpRuns", []int{32}, []int{16, 16, 16}, func(c *Call, _ *RunParams) {
	for at := 0; at < len(c.Operand[1]); at += RunSize {
		dst, low, high := (*[2 * RunSize]byte)(c.Operand[0][2*at:]), (*[RunSize]byte)(c.Operand[2][at:]), (*[RunSize]byte)(c.Operand[3][at:])
		for i, code := range (*[RunSize]byte)(c.Operand[1][at:]) {
			dst[2*i], dst[2*i+1] = low[code&0x7f], high[code&0x7f]^code&0x80
		}
	}
})

// LookUpBytes widens bytes to shorts. Its second input is a table that holds the
// low byte of the result for each of the 256 codes, and then the high byte.
var LookUpBytes = withoutParams(declareBinary("lookUpBytes", 16, 8, TableBits, func(dst, src, table []byte, _ *none) {
	low, high := (*[256]byte)(table[:256]), (*[256]byte)(table[256:512])
	for i, code := range src {
		dst[2*i], dst[2*i+1] = low[code], high[code]
	}
}))

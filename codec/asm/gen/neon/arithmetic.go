package neon

import "github.com/bufcast/bufcast/codec/asm/gen/vector"

// direct holds the operations that are one instruction, for unsigned, signed
// and float lanes.
var direct = map[vector.Op][3]string{
	"Add":            {"add", "add", "fadd"},
	"Sub":            {"sub", "sub", "fsub"},
	"AddSat":         {"uqadd", "sqadd"},
	"SubSat":         {"uqsub", "sqsub"},
	"Average":        {"urhadd"},
	"Mul":            {"mul", "mul", "fmul"},
	"MulRound":       {"", "sqrdmulh"},
	"Div":            {"", "", "fdiv"},
	"Min":            {"umin", "smin", "fmin"},
	"Max":            {"umax", "smax", "fmax"},
	"Equal":          {"cmeq", "cmeq", "fcmeq"},
	"Greater":        {"cmhi", "cmgt", "fcmgt"},
	"AtLeast":        {"", "", "fcmge"},
	"ZipLow":         {"zip1", "zip1", "zip1"},
	"ZipHigh":        {"zip2", "zip2", "zip2"},
	"ToFloat":        {"", "scvtf"},
	"RoundToInt":     {"", "", "fcvtns"},
	"TruncateToInt":  {"", "", "fcvtzs"},
	"ToDouble":       {"", "scvtf"},
	"RoundToLong":    {"", "", "fcvtns"},
	"TruncateToLong": {"", "", "fcvtzs"},
	"Round":          {"", "", "frintn"},
	"Truncate":       {"", "", "frintz"},
}

// bytewise holds the operations that ignore lanes.
var bytewise = map[vector.Op]string{"And": "and", "AndNot": "bic", "Or": "orr", "Xor": "eor", "Shuffle": "tbl"}

func (f *function) directly(op vector.Op, lane vector.Lane, args ...*value) *value {
	return f.op(direct[op][lane.Kind], lane.Bits, args...)
}

// arithmetic translates an operation with one result.
func (f *function) arithmetic(in vector.Instruction) *value {
	if v := f.shortcut(in); v != nil {
		return v
	}
	a, width := f.all(in.Args), in.Lane.Bits
	sign := map[vector.Kind]string{vector.Unsigned: "u", vector.Signed: "s"}[in.Lane.Kind] // starts a mnemonic
	switch in.Op {
	case "Min", "Max":
		if in.Lane.Kind == vector.Floating || width == 64 {
			return f.extreme(in.Op, in.Lane, a[0], a[1])
		}
	case "Clamp":
		return f.op("fmin", width, f.op("fmax", width, a[0], a[1]), a[2])
	case "LowerHalves":
		return f.op("uzp1", width/2, a...)
	case "OneOfEight":
		return f.oneOfEight(f.program.Constants[in.Args[1]].Literal, a[0])
	case "MulAdd":
		return f.into("fmla", width, []*value{a[2], a[0], a[1]})
	case "MulHigh":
		return f.op("uzp2", 16, f.op(sign+"mull", 16, a...), f.op(sign+"mull2", 16, a...))
	case "MulAddBytes":
		return f.op("addp", 16, f.op("umull", 8, a...), f.op("umull2", 8, a...))
	case "MulAddPairs":
		return f.op("addp", 32, f.op("smull", 16, a...), f.op("smull2", 16, a...))
	case "Shl":
		return f.shift("shl", in, a)
	case "Shr":
		return f.shift(sign+"shr", in, a)
	case "ShrEach":
		return f.op("ushl", width, a[0], f.op("neg", 8, a[1]))
	case "ShlBy":
		return f.op("ushl", width, a[0], f.shiftCount(in.Args[1]))
	case "ShrBy":
		return f.op(sign+"shl", width, a[0], f.op("neg", 8, f.shiftCount(in.Args[1])))
	case "IsNaN":
		f.inverted[in.Results[0]] = true
		return f.op("fcmeq", width, a[0], a[0])
	case "Select", "Keep", "Drop", "Ones":
		return f.applyMask(in.Op, f.inverted[in.Args[0]], a)
	case "ToHalves":
		return f.narrow("fcvtn", 32, a[0], a[1])
	case "PackUnsigned":
		return f.narrow("sqxtun", width, a[0], a[1])
	case "PackSigned":
		return f.narrow("sqxtn", width, a[0], a[1])
	case "Deal", "Collect", "ReverseSegments":
		return a[0] // one segment is always in order
	case "Gather":
		return f.gather(string(in.Data), a[0])
	}
	if mnemonic, ok := bytewise[in.Op]; ok {
		return f.op(mnemonic, 8, a...)
	}
	if _, ok := direct[in.Op]; !ok {
		panic("neon: unknown operation " + in.Op)
	}
	return f.directly(in.Op, in.Lane, a...)
}

// extreme compares and selects, because FMIN and FMAX treat NaN and −0
// otherwise than the language, and 64-bit integers have no minimum.
func (f *function) extreme(op vector.Op, lane vector.Lane, v, a *value) *value {
	if op == "Min" {
		return f.choose(f.directly("Greater", lane, a, v), v, a)
	}
	return f.choose(f.directly("Greater", lane, v, a), v, a)
}

func (f *function) shift(mnemonic string, in vector.Instruction, a []*value) *value {
	if in.N == 0 {
		return a[0]
	}
	return f.opWith(mnemonic, in.Lane.Bits, a, in.N)
}

// shiftCount repeats a count in every byte, of which a shift reads each lane's lowest.
func (f *function) shiftCount(count vector.Value) *value {
	c := f.program.Constants[count]
	c.Size = 1
	return f.constant(c)
}

// applyMask takes the mask in a[0], which is set where the comparison fails if inverted.
func (f *function) applyMask(op vector.Op, inverted bool, a []*value) *value {
	switch {
	case op == "Select" && inverted:
		return f.choose(a[0], a[2], a[1])
	case op == "Select":
		return f.choose(a[0], a[1], a[2])
	case op == "Ones" && inverted:
		return f.op("mvn", 8, a[0])
	case op == "Ones":
		return a[0]
	case inverted == (op == "Drop"):
		return f.op("and", 8, a[1], a[0])
	}
	return f.op("bic", 8, a[1], a[0])
}

package x86

import (
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// spelling is an operation's opcode for unsigned, signed and float lanes. A "*"
// stands for the letter of the lane's width and "+" for that of twice it.
type spelling [3]string

var binaryOps = map[vector.Op]spelling{
	"Add":         {"VPADD*", "VPADD*", "VADDP*"},
	"Sub":         {"VPSUB*", "VPSUB*", "VSUBP*"},
	"AddSat":      {"VPADDUS*", "VPADDS*"},
	"SubSat":      {"VPSUBUS*", "VPSUBS*"},
	"Average":     {"VPAVG*"},
	"Mul":         {"VPMULL*", "VPMULL*", "VMULP*"},
	"MulHigh":     {"VPMULHU*", "VPMULH*"},
	"MulRound":    {"", "VPMULHRS*"},
	"MulAddPairs": {"", "VPMADD*+"},
	"MulAddBytes": {"VPMADDUBSW"},
	"Div":         {"", "", "VDIVP*"},
	"Min":         {"VPMINU*", "VPMINS*", "VMINP*"},
	"Max":         {"VPMAXU*", "VPMAXS*", "VMAXP*"},
	"ZipLow":      {"VPUNPCKL*+", "VPUNPCKL*+", "VUNPCKLP*"},
	"ZipHigh":     {"VPUNPCKH*+", "VPUNPCKH*+", "VUNPCKHP*"},
	"Shuffle":     {"VPSHUFB", "VPSHUFB", "VPSHUFB"},
}

var (
	shiftLeft  = spelling{"VPSLL*", "VPSLL*"}
	shiftRight = spelling{"VPSRL*", "VPSRA*"}

	widthLetters = map[int]string{8: "B", 16: "W", 32: "D", 64: "Q", 128: "DQ"}
	floatLetters = map[int]string{32: "S", 64: "D"}
)

func (s spelling) of(lane vector.Lane) string {
	if s[lane.Kind] == "" {
		panic("no such operation on these lanes")
	}
	if lane.Kind == vector.Floating {
		return strings.ReplaceAll(s[lane.Kind], "*", floatLetters[lane.Bits])
	}
	return strings.NewReplacer("*", widthLetters[lane.Bits], "+", widthLetters[2*lane.Bits]).Replace(s[lane.Kind])
}

// Immediates of VCMPPS, VROUNDPS and VCVTPS2PH.
const (
	compareEqual     operand.U8 = 0x00
	compareUnordered operand.U8 = 0x03
	compareAtLeast   operand.U8 = 0x1d
	compareGreater   operand.U8 = 0x1e
	roundToEven      operand.U8 = 0x00
	roundTowardZero  operand.U8 = 0x0b
)

func (f *function) compute(in vector.Instruction, a []reg.Register) []reg.Register {
	switch in.Op {
	case "FromHalves":
		lower := f.emit("VCVTPH2PS", resize(a[0], f.width/2))
		if f.program.Readers(in.Results[1]) == 0 {
			return []reg.Register{lower, nil}
		}
		return []reg.Register{lower, f.emit("VCVTPH2PS", f.upperHalf(a[0]))}
	case "Report":
		f.emitTo(f.largest, "VPMAXUD", a[0], f.largest)
		return nil
	case "StartLead", "EndLead":
		return nil
	case "IsRare":
		f.noteRare(a[0])
		return nil
	}
	return []reg.Register{f.computeOne(in, a)}
}

func (f *function) binary(op vector.Op, lane vector.Lane, a, b reg.Register) reg.Register {
	if lane == vector.I64 && !f.wide() && (op == "Min" || op == "Max") {
		greater := f.compare("Greater", lane, a, b)
		if op == "Min" {
			return f.choose(lane, greater, b, a)
		}
		return f.choose(lane, greater, a, b)
	}
	return f.emit(binaryOps[op].of(lane), b, a)
}

func (f *function) computeOne(in vector.Instruction, a []reg.Register) reg.Register {
	lane, letter := in.Lane, widthLetters[in.Lane.Bits]
	if _, ok := binaryOps[in.Op]; ok {
		return f.binary(in.Op, lane, a[0], a[1])
	}
	if opcode, ok := conversions[in.Op]; ok {
		return f.emit(opcode, a[0])
	}
	switch in.Op {
	case "And", "Or", "Xor":
		return f.emit("VP"+strings.ToUpper(string(in.Op))+f.pick("", "D"), a[1], a[0])
	case "AndNot":
		return f.emit(f.pick("VPANDN", "VPANDND"), a[0], a[1])
	case "MulAdd":
		return f.mulAdd(in, a)
	case "MulSub":
		return f.mulSub(in, a)
	case "Arrange":
		return f.emit("VPERMD", a[0], a[1])
	case "TimesSignOf":
		return f.emit("VPSIGNB", a[1], a[0])
	case "ShrEach":
		return f.emit("VPSRLVD", a[1], a[0])
	case "Shl":
		return f.emit(shiftLeft.of(lane), operand.U8(in.N), a[0])
	case "Shr":
		return f.emit(shiftRight.of(lane), operand.U8(in.N), a[0])
	case "ShlBy":
		return f.emit(shiftLeft.of(lane), resize(a[1], 16), a[0])
	case "ShrBy":
		return f.emit(shiftRight.of(lane), resize(a[1], 16), a[0])
	case "Equal", "Greater", "AtLeast", "IsNaN", "HasBits":
		return f.compare(in.Op, lane, a[0], a[len(a)-1])
	case "Select":
		return f.choose(lane, a[0], a[1], a[2])
	case "Keep", "Drop", "Ones":
		return f.applyMask(in.Op, lane, a)
	case "Clamp":
		return f.binary("Min", lane, a[2], f.binary("Max", lane, a[1], a[0]))
	case "LowerHalves":
		return f.lowerHalves(lane.Bits, a[0], a[1])
	case "OneOfEight":
		return f.emit("VPERMD", a[1], a[0])
	case "Truncate":
		return f.emit(f.pick("VROUNDP", "VRNDSCALEP")+floatLetters[lane.Bits], roundTowardZero, a[0])
	case "Round":
		return f.emit(f.pick("VROUNDP", "VRNDSCALEP")+floatLetters[lane.Bits], roundToEven, a[0])
	case "ToHalves":
		low, high := f.toHalves(a[0]), f.toHalves(a[1])
		return f.emit(f.pick("VINSERTI128", "VINSERTI64X4"), operand.U8(1), high, resize(low, f.width))
	case "ToBFloats":
		return f.emit(roundToBFloats, a[0], a[1])
	case "IsSubnormal":
		return f.isSubnormal(a[0])
	case "PackUnsigned":
		return f.emit("VPACKUS"+letter+widthLetters[lane.Bits/2], a[1], a[0])
	case "PackSigned":
		return f.emit("VPACKSS"+letter+widthLetters[lane.Bits/2], a[1], a[0])
	case "Deal":
		return f.deal(a[0], in.N)
	case "ReverseSegments":
		return f.emit("VPERMD", a[0], f.indexes(func(i int) int { return i ^ (f.width/4 - 4) }))
	case "UnzipSegments":
		return f.unzipSegments(a[0], a[1], in.N)
	case "Collect":
		return f.collect(a[0], in.N)
	case "Permute":
		return f.emit("VPERMW", a[1], a[0])
	case "Pick":
		return f.emitInto(f.clone(a[0]), "VPERMI2"+letter, a[2], a[1])
	case "Unzip":
		halves := f.indexes(func(i int) int { return (4*i+in.N)*0x10001 + 2<<16 })
		return f.emitInto(f.clone(halves), "VPERMI2W", a[1], a[0])
	case "OrMasked":
		const firstOrBothOthers operand.U8 = 0xf8
		return f.emitInto(f.clone(a[0]), "VPTERNLOGD", firstOrBothOthers, a[2], a[1])
	case "XorMasked":
		const firstXorBothOthers operand.U8 = 0x78
		return f.emitInto(f.clone(a[0]), "VPTERNLOGD", firstXorBothOthers, a[2], a[1])
	case "Gather":
		return f.gather(in.Data, a[0])
	}
	panic("unknown operation " + in.Op)
}

// mulAdd overwrites an operand, and so must copy it first, unless nothing else needs it.
func (f *function) mulAdd(in vector.Instruction, a []reg.Register) reg.Register {
	switch {
	case slices.Contains(slices.Collect(maps.Values(f.hoisted)), a[2]):
		return f.emitInto(f.clone(a[0]), "VFMADD213PS", a[2], a[1])
	case f.general.Has("EndLead") && f.usedOnce(in.Args[0]): // leads leave few registers, and their loops are short of time
		return f.emitInto(a[0], "VFMADD213PS", a[2], a[1])
	case a[0] == a[2] && f.program.Readers(in.Args[2]) == 1:
		return f.emitInto(a[2], "VFMADD231PS", a[1], a[0])
	}
	return f.emitInto(f.clone(a[2]), "VFMADD231PS", a[1], a[0])
}

func (f *function) toHalves(v reg.Register) reg.Register {
	return f.emitSized(f.width/2, "VCVTPS2PH", roundToEven, v)
}

func (f *function) compare(op vector.Op, lane vector.Lane, a, b reg.Register) reg.Register {
	mask := f.vector()
	if f.wide() {
		mask = f.K()
	}
	switch {
	case lane.Kind == vector.Floating:
		predicate := map[vector.Op]operand.U8{
			"Equal": compareEqual, "Greater": compareGreater, "AtLeast": compareAtLeast, "IsNaN": compareUnordered,
		}[op]
		f.emitTo(mask, "VCMPP"+floatLetters[lane.Bits], predicate, b, a)
	case op == "HasBits":
		f.emitTo(mask, "VPTESTM"+widthLetters[lane.Bits], b, a)
	case op == "Equal":
		f.emitTo(mask, "VPCMPEQ"+widthLetters[lane.Bits], b, a)
	default:
		f.emitTo(mask, spelling{vector.Signed: "VPCMPGT*"}.of(lane), b, a)
	}
	return mask
}

func (f *function) choose(lane vector.Lane, mask, yes, no reg.Register) reg.Register {
	if f.wide() {
		return f.emit("VPBLENDM"+widthLetters[lane.Bits], yes, no, mask)
	}
	return f.emit("VPBLENDVB", mask, yes, no)
}

func (f *function) applyMask(op vector.Op, lane vector.Lane, a []reg.Register) reg.Register {
	switch {
	case op == "Ones" && f.wide():
		return f.emit("VPMOVM2"+widthLetters[lane.Bits], a[0])
	case op == "Ones":
		return a[0]
	case op == "Keep" && f.wide():
		return f.emit("VPBLENDM"+widthLetters[lane.Bits]+".Z", a[1], a[1], a[0])
	case op == "Keep":
		return f.emit("VPAND", a[1], a[0])
	case f.wide():
		return f.choose(lane, a[0], f.constant(f.data.add(make([]byte, 8))), a[1])
	}
	return f.emit("VPANDN", a[1], a[0])
}

// deal and collect transpose a vector, seen as pieces of 16/ways bytes.
func (f *function) deal(v reg.Register, ways int) reg.Register {
	return f.transpose(v, ways, f.width/16, 4/ways)
}

func (f *function) collect(v reg.Register, ways int) reg.Register {
	return f.transpose(v, f.width/16, ways, 4/ways)
}

func (f *function) transpose(v reg.Register, rows, columns, words int) reg.Register {
	if rows == 2 && columns == 2 {
		return f.emit("VPERMQ", operand.U8(0xd8), v)
	}
	return f.emit("VPERMD", v, f.indexes(func(i int) int {
		piece := i / words
		return (piece%rows*columns+piece/rows)*words + i%words
	}))
}

func (f *function) gather(table []byte, index reg.Register) reg.Register {
	f.emitTo(tableRegister, "LEAQ", operand.NewDataAddr(literalsSymbol, f.data.add(table).offset))
	from := operand.Mem{Base: tableRegister, Index: index, Scale: 4}
	// Zeroing ends the dependence on the register's last use.
	dst := f.constant(f.data.add(make([]byte, 8)))
	dst = f.clone(dst)
	mask := f.compare("Equal", vector.U32, index, index)
	operands := []operand.Op{mask, from, dst}
	if f.wide() {
		operands = []operand.Op{from, mask, dst}
	}
	f.code = append(f.code, &ir.Instruction{Opcode: "VPGATHERDD", Operands: operands, Inputs: operands, Outputs: []operand.Op{mask, dst}})
	return dst
}

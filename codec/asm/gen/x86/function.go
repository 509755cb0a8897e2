package x86

import (
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// function is a kernel being compiled.
type function struct {
	*build.Context
	Tier
	kernel  vector.Kernel
	program *vector.Program
	// The kernel's body for all inputs, and the speculative one, if it has one.
	general, speculative *vector.Program
	pending              pending
	data                 *literals

	values  map[vector.Value]reg.Register
	hoisted map[constant]reg.Register
	largest reg.Register // of all that was reported
	stream  bool
	near    bool // the loop does not prefetch
	mixes   bool // the loop is interleaved
	// last holds, in a masked loop, the index of each operand's last byte.
	last []reg.Register
	// sides are the destination and the source of a transposing kernel.
	sides [2]side

	offset     map[int]int // bytes of each operand used so far
	groupLanes map[int]int // that each operand of groups has served
	written    map[int]bool
	uses       map[constant]int
	code       []*ir.Instruction // of the rounds being interleaved
}

func (t Tier) start(k vector.Kernel, symbol, zero string, data *literals) *function {
	target := t.target
	target.Zero = zero
	f := &function{
		Context: build.NewContext(), Tier: t, kernel: k, program: k.Record(target).Prune(), data: data,
		values: map[vector.Value]reg.Register{}, hoisted: map[constant]reg.Register{},
		offset: map[int]int{}, groupLanes: map[int]int{}, written: map[int]bool{}, uses: map[constant]int{},
	}
	f.general, f.speculative = f.program, recordSpeculative(k, target)
	f.largest = f.vector()
	f.Function(symbol)
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr("func(c, p *byte) uint32")
	f.Load(f.Param("c"), callRegister)
	f.Load(f.Param("p"), paramsRegister)
	return f
}

func (f *function) function(s shape, trial *function) {
	if optional := f.program.Optional; optional != f.program.Target.Zero {
		f.CMPQ(field(optional, 0, paramsRegister), operand.U8(0))
		f.JNE(operand.LabelRef("general"))
		variant := operand.NewDataAddr(operand.Symbol{Name: "·" + f.kernel.Variant(optional) + f.Name}, 0)
		f.Instruction(&ir.Instruction{Opcode: "JMP", Operands: []operand.Op{variant}, IsTerminal: true})
		f.Label("general")
	}
	for _, i := range slices.Sorted(maps.Keys(trial.offset)) {
		f.MOVQ(field("call_Operand", sliceSize*i, callRegister), pointerRegisters[i])
		if f.isBackward(i) {
			f.ADDQ(field("call_Operand", sliceSize*i+8, callRegister), pointerRegisters[i])
		}
	}
	f.MOVQ(field("call_Operand", 8, callRegister), endRegister)
	f.ADDQ(pointerRegisters[0], endRegister)
	f.MOVQ(field("call_InputAhead", 0, callRegister), inputAhead)
	f.MOVQ(field("call_OutputAhead", 0, callRegister), outputAhead)
	for _, c := range s.constants {
		f.hoisted[c] = f.constant(c)
	}
	if f.program.Has("Report") {
		f.largest = f.clone(f.constant(f.data.add(make([]byte, 8)))) // the loop may use that zero too
		f.loop("loop", s, trial)
		f.finish(f.reduce())
		return
	}
	f.flush()
	if slices.Contains(f.program.Cached, 0) {
		f.loop("loop", s, trial)
		f.XORL(reg.EAX, reg.EAX)
		f.finish(reg.EAX)
		return
	}
	f.CMPB(field("call_Stream", 0, callRegister), operand.U8(0))
	f.JNE(operand.LabelRef("stream"))
	loops := []string{"loop", "stream"}
	if len(trial.code) <= prefetchMatters || f.program.Moves {
		f.MOVQ(outputAhead, tableRegister)
		f.ORQ(inputAhead, tableRegister)
		f.JNE(operand.LabelRef("loop"))
		loops = append([]string{"near"}, loops...)
	}
	for _, label := range loops {
		f.stream, f.near = label == "stream", label == "near"
		f.loop(label, s, trial)
		f.XORL(reg.EAX, reg.EAX)
		f.finish(reg.EAX)
	}
}

// loop runs the body until operand 0 ends. If more rounds are interleaved than divide
// a block, it runs those while they fit, and then the rest.
func (f *function) loop(label string, s shape, trial *function) {
	f.flush()
	if f.speculative != nil {
		f.speculativeLoop(label, s, trial)
		return
	}
	if f.program.Has("EndLead") {
		f.pipelinedLoop(label, trial)
		return
	}
	if s.interleaved > s.unroll {
		last := operand.Mem{Base: pointerRegisters[0], Disp: s.interleaved * trial.offset[0]}
		f.JMP(operand.LabelRef(label + "_fits"))
		f.rounds(label+"_interleaved", s.interleaved, s.interleaved, trial)
		f.Label(label + "_fits")
		f.LEAQ(last, tableRegister)
		f.CMPQ(tableRegister, endRegister)
		f.JBE(operand.LabelRef(label + "_interleaved"))
		f.JMP(operand.LabelRef(label + "_left"))
	}
	f.rounds(label, s.unroll, min(s.interleaved, s.unroll), trial)
	f.Label(label + "_left")
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label))
}

func (f *function) rounds(label string, count, interleaved int, trial *function) {
	f.alignedLabel(label)
	f.straightRounds(label, count, interleaved, trial)
}

func (f *function) alignedLabel(label string) {
	f.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(cacheLine)}})
	f.Label(label)
}

// straightRounds writes the body count times, and moves the operands on.
func (f *function) straightRounds(label string, count, interleaved int, trial *function) {
	f.startRound()
	f.mixes = interleaved > 0
	for round := 1; round <= count; round++ {
		f.body()
		if interleaved > 0 && round%interleaved == 0 {
			interleave(f.code)
			f.flush()
		}
	}
	f.endRound(label, trial)
}

func (f *function) startRound() {
	clear(f.offset)
	clear(f.groupLanes)
}

// endRound prefetches for the operands, and moves them on.
func (f *function) endRound(label string, trial *function) {
	f.flush()
	f.checkSpeculation(label + "_rare")
	for _, i := range slices.Sorted(maps.Keys(f.offset)) {
		ahead, wanted := inputAhead, !f.near && f.offset[i] >= cacheLine/2 && !slices.Contains(f.program.Cached, i)
		if trial.written[i] {
			ahead, wanted = outputAhead, wanted && !f.stream
		}
		for at := 0; wanted && at < f.offset[i]; at += cacheLine {
			f.PREFETCHT0(operand.Mem{Base: pointerRegisters[i], Index: ahead, Scale: 1, Disp: at})
		}
		if trial.written[i] && f.stream {
			f.prefetchPage(pointerRegisters[i])
		}
		if f.isBackward(i) {
			f.SUBQ(operand.U32(f.offset[i]), pointerRegisters[i])
		} else if f.offset[i] > 0 {
			f.ADDQ(operand.U32(f.offset[i]), pointerRegisters[i])
		}
	}
}

// prefetchPage asks for one line of the page that a streamed output will reach. Otherwise
// nothing looks that page up in time, and the stores wait at the start of each.
func (f *function) prefetchPage(output reg.Register) {
	const pageBytes = 4 << 10
	f.LEAQ(operand.Mem{Base: output, Index: outputAhead, Scale: 1}, tableRegister)
	f.ORQ(operand.U32(pageBytes-1), tableRegister)
	f.PREFETCHT0(operand.Mem{Base: tableRegister})
}

func (f *function) finish(result reg.Register) {
	f.Store(result, f.ReturnIndex(0))
	f.VZEROUPPER()
	f.RET()
}

// reduce folds the reported lanes into one.
func (f *function) reduce() reg.Register {
	v := f.largest
	for size := f.width / 2; size >= 16; size /= 2 {
		v = f.emitSized(size, "VPMAXUD", f.upperHalf(v), resize(v, size))
	}
	for _, order := range []operand.U8{0x4e, 0xb1} {
		v = f.emitSized(16, "VPMAXUD", f.emitSized(16, "VPSHUFD", order, v), v)
	}
	f.flush()
	f.VMOVD(v, reg.EAX)
	return reg.EAX
}

func (f *function) body() { f.translate(f.program.Instructions) }

func (f *function) translate(instructions []vector.Instruction) {
	for _, in := range instructions {
		args := make([]reg.Register, len(in.Args))
		for i, a := range in.Args {
			args[i] = f.values[a]
			if c, ok := f.program.Constants[a]; ok {
				args[i] = f.constant(f.data.place(c))
			}
		}
		var results []reg.Register
		switch {
		case in.Op == "EndPart":
			if f.mixes {
				interleave(f.code)
				f.flush()
			}
		case in.Op == "PrefetchBelow":
			f.prefetchBelow(in)
		case in.Op == "MoveDown":
			f.moveDown(in)
		case strings.HasPrefix(string(in.Op), "Load"):
			results = f.load(in)
		case strings.HasPrefix(string(in.Op), "Store"):
			f.store(in, args)
		default:
			results = f.compute(in, args)
		}
		for i, r := range in.Results {
			f.values[r] = results[i]
		}
	}
}

// param addresses a number among the kernel's parameters.
func (f *function) param(x *uint64) operand.Mem {
	c := f.program.Constant(vector.Param(x))
	return field(c.Field, c.Offset, paramsRegister)
}

// field addresses a field of a Go struct by its name in go_asm.h.
func field(name string, offset int, base reg.Register) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Disp: offset, Base: base}
}

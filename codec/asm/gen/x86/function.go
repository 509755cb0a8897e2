// Package x86 compiles kernels for AVX2 and AVX-512 with avo. The two differ
// only in the vector's width and in where masks live.
package x86

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// Tier is one of the two instruction sets.
type Tier struct {
	Name      string
	width     int // bytes in a vector
	registers int
}

// The tiers.
var (
	AVX2   = Tier{"AVX2", 32, 16}
	AVX512 = Tier{"AVX512", 64, 32}
)

const (
	cacheLine = 64
	// A loop is unrolled while it stays below this many instructions.
	unrollBudget = 100
	// Bodies of at least weaveFrom instructions are interleaved, up to maxWeave
	// at a time, if that pushes no more than spareLoads constants out of registers.
	weaveFrom, maxWeave, spareLoads = 6, 4, 5
	// prefetchDistance is how far ahead of its inputs a loop asks for memory.
	prefetchDistance = 2048
)

var (
	callRegister, paramsRegister, endRegister, tableRegister = reg.RAX, reg.RBX, reg.RCX, reg.R11

	pointerRegisters = []reg.Register{reg.RDI, reg.RSI, reg.RDX, reg.R8, reg.R9, reg.R10}
)

// Compile returns the assembly file for kernels.
func (t Tier) Compile(kernels []vector.Kernel) ([]byte, error) {
	file, data := ir.NewFile(), &literals{}
	for _, k := range kernels {
		variants := []string{""}
		if optional := t.record(k, "").Optional; optional != "" {
			variants = append(variants, optional)
		}
		for _, zero := range variants {
			fn, err := t.compile(k, zero, data)
			if err != nil {
				return nil, fmt.Errorf("%s for %s: %w", k.Name, t.Name, err)
			}
			file.AddSection(fn)
		}
	}
	file.AddSection(data.global())
	file.Includes = []string{"go_asm.h", "textflag.h"}
	text, err := printer.NewGoAsm(printer.Config{Name: "codec/asm/gen"}).Print(file)
	return []byte(strings.Replace(string(text), "\n", "\n\n//go:build !purego\n", 1)), err
}

func (t Tier) record(k vector.Kernel, zero string) *vector.Program {
	return k.RecordFor(vector.Target{LooseShuffle: true, Permutes: t == AVX512, Zero: zero}).Prune()
}

// Variants returns the functions that the assembly has besides the kernels.
func (t Tier) Variants(kernels []vector.Kernel) (names []string) {
	for _, k := range kernels {
		if optional := t.record(k, "").Optional; optional != "" {
			names = append(names, t.symbol(k.Name, optional))
		}
	}
	return names
}

func (t Tier) symbol(kernel, zero string) string {
	if zero != "" {
		kernel += "Without" + zero
	}
	return kernel + t.Name
}

// shape is one way to lay a loop out.
type shape struct {
	unroll    int
	weave     int        // how many rounds of the body are interleaved; 0 keeps each in its own order
	constants []constant // in registers; the others are loaded where they are used
}

// compile weaves as many rounds as leave registers for most of the constants.
func (t Tier) compile(k vector.Kernel, zero string, data *literals) (*ir.Function, error) {
	trial := t.start(k, zero, data)
	trial.body()
	lanes := trial.offset[0] * 8 / k.LaneBits
	if lanes == 0 || vector.BlockLanes%lanes != 0 {
		return nil, fmt.Errorf("its body takes %d lanes", lanes)
	}
	unroll := vector.BlockLanes / lanes
	for unroll > 1 && unroll*len(trial.code) > unrollBudget && unroll*lanes > vector.GroupLanes {
		unroll /= 2
	}
	constants := slices.SortedFunc(maps.Keys(trial.uses), func(a, b constant) int {
		return cmp.Or(trial.uses[b]-trial.uses[a], cmp.Compare(a.field, b.field), a.offset-b.offset, a.size-b.size)
	})
	weave := min(unroll, maxWeave)
	if unroll == 1 && 2*len(trial.code) <= unrollBudget/2 {
		weave = 2
	}
	if len(trial.code) < weaveFrom {
		weave = 0
	}
	for ; ; weave /= 2 {
		for keep := len(constants); keep >= 0 && (weave == 0 || keep >= len(constants)-spareLoads); keep-- {
			f := t.start(k, zero, data)
			f.function(shape{unroll, weave, constants[:keep]}, trial)
			file, err := f.Result()
			if err != nil {
				return nil, err
			}
			if fn := file.Functions()[0]; pass.Compile.Execute(file) == nil && t.fits(fn) {
				fn.Nodes = slices.DeleteFunc(fn.Nodes, isSelfMove)
				return fn, nil
			}
		}
		if weave == 0 {
			return nil, fmt.Errorf("it needs more than %d registers", t.registers)
		}
	}
}

func isSelfMove(n ir.Node) bool {
	in, ok := n.(*ir.Instruction)
	return ok && in.Opcode == "VMOVAPS" && in.Operands[0] == in.Operands[1]
}

// fits is needed because avo hands out Y16 and above, which AVX2 lacks.
func (t Tier) fits(fn *ir.Function) bool {
	for _, id := range fn.Allocation {
		if id.Kind() == reg.KindVector && int(id.Index()) >= t.registers {
			return false
		}
	}
	return true
}

// function is a kernel being compiled.
type function struct {
	*build.Context
	Tier
	kernel  string
	program *vector.Program
	data    *literals

	values  map[vector.Value]reg.Register
	hoisted map[constant]reg.Register
	largest reg.Register // of all that was reported
	stream  bool

	offset     map[int]int // bytes of each operand used so far
	groupLanes int
	written    map[int]bool
	uses       map[constant]int
	code       []*ir.Instruction // of the rounds being woven
}

func (t Tier) start(k vector.Kernel, zero string, data *literals) *function {
	f := &function{
		Context: build.NewContext(), Tier: t, kernel: k.Name, program: t.record(k, zero), data: data,
		values: map[vector.Value]reg.Register{}, hoisted: map[constant]reg.Register{},
		offset: map[int]int{}, written: map[int]bool{}, uses: map[constant]int{},
	}
	f.largest = f.vector()
	f.Function(t.symbol(k.Name, zero))
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr("func(c, p *byte) uint32")
	return f
}

func (f *function) function(s shape, trial *function) {
	f.Load(f.Param("c"), callRegister)
	f.Load(f.Param("p"), paramsRegister)
	if optional := f.program.Optional; optional != f.program.Target.Zero {
		f.CMPQ(field("Params_"+optional, 0, paramsRegister), operand.U8(0))
		f.JNE(operand.LabelRef("general"))
		variant := operand.NewDataAddr(operand.Symbol{Name: "·" + f.symbol(f.kernel, optional)}, 0)
		f.Instruction(&ir.Instruction{Opcode: "JMP", Operands: []operand.Op{variant}, IsTerminal: true})
		f.Label("general")
	}
	const sliceSize = 24
	for _, i := range slices.Sorted(maps.Keys(trial.offset)) {
		f.MOVQ(field("call_operand", sliceSize*i, callRegister), pointerRegisters[i])
	}
	f.MOVQ(field("call_operand", 8, callRegister), endRegister)
	f.ADDQ(pointerRegisters[0], endRegister)
	for _, c := range s.constants {
		f.hoisted[c] = f.constant(c)
	}
	reports := slices.ContainsFunc(f.program.Instructions, func(in vector.Instruction) bool { return in.Op == "Report" })
	if reports {
		f.largest = f.constant(f.data.add(make([]byte, 8)))
		f.loop("loop", s, trial)
		f.finish(f.reduce())
		return
	}
	f.flush()
	f.CMPB(field("call_stream", 0, callRegister), operand.U8(0))
	f.JNE(operand.LabelRef("stream"))
	for _, label := range []string{"loop", "stream"} {
		f.stream = label == "stream"
		f.loop(label, s, trial)
		f.XORL(reg.EAX, reg.EAX)
		f.finish(reg.EAX)
	}
}

// loop runs the body until operand 0 ends. If more rounds are woven than divide
// a block, it runs those while they fit, and then the rest.
func (f *function) loop(label string, s shape, trial *function) {
	f.flush()
	if s.weave > s.unroll {
		last := operand.Mem{Base: pointerRegisters[0], Disp: s.weave * trial.offset[0]}
		f.JMP(operand.LabelRef(label + "_fits"))
		f.rounds(label+"_woven", s.weave, s.weave, trial)
		f.Label(label + "_fits")
		f.LEAQ(last, tableRegister)
		f.CMPQ(tableRegister, endRegister)
		f.JBE(operand.LabelRef(label + "_woven"))
		f.JMP(operand.LabelRef(label + "_left"))
	}
	f.rounds(label, s.unroll, min(s.weave, s.unroll), trial)
	f.Label(label + "_left")
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label))
}

func (f *function) rounds(label string, count, weave int, trial *function) {
	clear(f.offset)
	f.groupLanes = 0
	f.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(cacheLine)}})
	f.Label(label)
	for round := 1; round <= count; round++ {
		f.body()
		if weave > 0 && round%weave == 0 {
			interleave(f.code)
			f.flush()
		}
	}
	f.flush()
	for _, i := range slices.Sorted(maps.Keys(f.offset)) {
		for at := 0; at < f.offset[i] && !trial.written[i] && f.offset[i] >= cacheLine/2; at += cacheLine {
			f.PREFETCHT0(operand.Mem{Base: pointerRegisters[i], Disp: prefetchDistance + at})
		}
		f.ADDQ(operand.U32(f.offset[i]), pointerRegisters[i])
	}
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

func (f *function) body() {
	for _, in := range f.program.Instructions {
		args := make([]reg.Register, len(in.Args))
		for i, a := range in.Args {
			args[i] = f.values[a]
			if c, ok := f.program.Constants[a]; ok {
				args[i] = f.constant(f.data.place(c))
			}
		}
		var results []reg.Register
		switch {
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

// field addresses a field of a Go struct by its name in go_asm.h.
func field(name string, offset int, base reg.Register) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Disp: offset, Base: base}
}

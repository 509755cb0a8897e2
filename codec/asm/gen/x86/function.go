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
	unrollBudget = 64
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
		fn, err := t.compile(k, data)
		if err != nil {
			return nil, fmt.Errorf("%s for %s: %w", k.Name, t.Name, err)
		}
		file.AddSection(fn)
	}
	file.AddSection(data.global())
	file.Includes = []string{"go_asm.h", "textflag.h"}
	text, err := printer.NewGoAsm(printer.Config{Name: "codec/asm/gen"}).Print(file)
	return []byte(strings.Replace(string(text), "\n", "\n\n//go:build !purego\n", 1)), err
}

// compile keeps as many constants in registers as fit, the most used first.
// The others are loaded where they are used.
func (t Tier) compile(k vector.Kernel, data *literals) (*ir.Function, error) {
	trial := t.start(k, data)
	trial.body()
	lanes := trial.offset[0] * 8 / k.LaneBits
	if lanes == 0 || vector.BlockLanes%lanes != 0 {
		return nil, fmt.Errorf("its body takes %d lanes", lanes)
	}
	unroll := vector.BlockLanes / lanes
	for unroll > 1 && unroll*trial.instructions > unrollBudget && unroll*lanes > vector.GroupLanes {
		unroll /= 2
	}
	constants := slices.SortedFunc(maps.Keys(trial.uses), func(a, b constant) int {
		return cmp.Or(trial.uses[b]-trial.uses[a], cmp.Compare(a.field, b.field), a.offset-b.offset, a.size-b.size)
	})
	for keep := len(constants); keep >= 0; keep-- {
		f := t.start(k, data)
		f.function(constants[:keep], unroll, trial)
		file, err := f.Result()
		if err != nil {
			return nil, err
		}
		if pass.Compile.Execute(file) == nil && t.fits(file.Functions()[0]) {
			return file.Functions()[0], nil
		}
	}
	return nil, fmt.Errorf("it needs more than %d registers", t.registers)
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
	program *vector.Program
	data    *literals

	values  map[vector.Value]reg.Register
	hoisted map[constant]reg.Register
	largest reg.Register // of all that was reported
	stream  bool

	offset       map[int]int // bytes of each operand used so far
	groupLanes   int
	written      map[int]bool
	uses         map[constant]int
	instructions int
}

func (t Tier) start(k vector.Kernel, data *literals) *function {
	f := &function{
		Context: build.NewContext(), Tier: t, program: k.Record(), data: data,
		values: map[vector.Value]reg.Register{}, hoisted: map[constant]reg.Register{},
		offset: map[int]int{}, written: map[int]bool{}, uses: map[constant]int{},
	}
	f.largest = f.vector()
	f.Function(k.Name + t.Name)
	f.Attributes(attr.NOSPLIT)
	f.SignatureExpr("func(c, p *byte) uint32")
	return f
}

func (f *function) function(constants []constant, unroll int, trial *function) {
	f.Load(f.Param("c"), callRegister)
	f.Load(f.Param("p"), paramsRegister)
	const sliceSize = 24
	for _, i := range slices.Sorted(maps.Keys(trial.offset)) {
		f.MOVQ(field("call_operand", sliceSize*i, callRegister), pointerRegisters[i])
	}
	f.MOVQ(field("call_operand", 8, callRegister), endRegister)
	f.ADDQ(pointerRegisters[0], endRegister)
	for _, c := range constants {
		f.hoisted[c] = f.constant(c)
	}
	reports := slices.ContainsFunc(f.program.Instructions, func(in vector.Instruction) bool { return in.Op == "Report" })
	if reports {
		f.largest = f.constant(f.data.add(make([]byte, 8)))
		f.loop("loop", unroll, trial)
		f.finish(f.reduce())
		return
	}
	f.CMPB(field("call_stream", 0, callRegister), operand.U8(0))
	f.JNE(operand.LabelRef("stream"))
	for _, label := range []string{"loop", "stream"} {
		f.stream = label == "stream"
		f.loop(label, unroll, trial)
		f.XORL(reg.EAX, reg.EAX)
		f.finish(reg.EAX)
	}
}

func (f *function) loop(label string, unroll int, trial *function) {
	clear(f.offset)
	f.groupLanes = 0
	f.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(cacheLine)}})
	f.Label(label)
	for range unroll {
		f.body()
	}
	for _, i := range slices.Sorted(maps.Keys(f.offset)) {
		for at := 0; at < f.offset[i] && !trial.written[i]; at += cacheLine {
			f.PREFETCHT0(operand.Mem{Base: pointerRegisters[i], Disp: prefetchDistance + at})
		}
		f.ADDQ(operand.U32(f.offset[i]), pointerRegisters[i])
	}
	f.CMPQ(pointerRegisters[0], endRegister)
	f.JB(operand.LabelRef(label))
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

// Package x86 compiles kernels for AVX2 and AVX-512 with avo. The two differ
// only in the vector's width and in where masks live.
package x86

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Tier is one of the two instruction sets.
type Tier struct {
	Name      string
	width     int // bytes in a vector
	registers int
	masks     bool // loads and stores can leave bytes out
	target    vector.Target
}

// The tiers.
var (
	AVX2   = Tier{Name: "AVX2", width: 32, registers: 16, target: vector.Target{LooseShuffle: true, Segments: 2}}
	AVX512 = Tier{Name: "AVX512", width: 64, registers: 32, masks: true, target: vector.Target{LooseShuffle: true, Segments: 4, Permutes: true, ConvertsLongs: true}}
)

const (
	cacheLine = 64
	sliceSize = 24
	// Bodies of up to this many instructions also get a loop without prefetches.
	prefetchMatters = 24
	// A loop is unrolled while it stays below this many instructions.
	unrollBudget = 100
	// Bodies of at least interleaveFrom instructions are interleaved, up to maxInterleaved
	// at a time, if that pushes no more than spareLoads constants out of registers.
	interleaveFrom, maxInterleaved, spareLoads = 6, 4, 5
)

var (
	callRegister, paramsRegister, endRegister, tableRegister = reg.RAX, reg.RBX, reg.RCX, reg.R11
	inputAhead, outputAhead                                  = reg.R12, reg.R13

	pointerRegisters = []reg.Register{reg.RDI, reg.RSI, reg.RDX, reg.R8, reg.R9, reg.R10}
)

// Compile returns the assembly file for kernels.
func (t Tier) Compile(kernels []vector.Kernel) ([]byte, error) {
	file, data := ir.NewFile(), &literals{}
	for _, k := range kernels {
		if k.Transposes() || k.Convolves() {
			fn := t.compileRows(k, data)
			if fn == nil {
				return nil, fmt.Errorf("%s for %s: it needs more than %d registers", k.Name, t.Name, t.registers)
			}
			file.AddSection(fn)
			continue
		}
		if err := t.addVariants(file, k, data); err != nil {
			return nil, err
		}
		if second, ok := t.bfloatTier(k); ok {
			if err := second.addVariants(file, k, data); err != nil {
				return nil, err
			}
		}
		if t.canMask(k) {
			file.AddSection(t.compileMasked(k, data))
		}
	}
	file.AddSection(data.global())
	file.Includes = []string{"go_asm.h", "textflag.h"}
	text, err := printer.NewGoAsm(printer.Config{Name: "codec/asm/gen"}).Print(file)
	return []byte(strings.Replace(string(text), "\n", "\n\n//go:build !purego\n", 1)), err
}

// compileRows is for the kernels whose operands are rows at a pitch.
func (t Tier) compileRows(k vector.Kernel, data *literals) *ir.Function {
	if k.Convolves() {
		return t.compileConvolution(k, data)
	}
	return t.compileTranspose(k, data)
}

// addVariants adds the kernel's general loop, and that for a parameter of zero if it has one.
func (t Tier) addVariants(file *ir.File, k vector.Kernel, data *literals) error {
	variants := []string{""}
	if optional := k.Record(t.target).Optional; optional != "" {
		variants = append(variants, optional)
	}
	for _, zero := range variants {
		fn, err := t.compile(k, zero, data)
		if err != nil {
			return fmt.Errorf("%s for %s: %w", k.Name, t.Name, err)
		}
		file.AddSection(fn)
	}
	return nil
}

// shape is one way to lay a loop out.
type shape struct {
	unroll      int
	interleaved int        // how many rounds of the body are interleaved; 0 keeps each in its own order
	constants   []constant // in registers; the others are loaded where they are used
}

// compile interleaves as many rounds as leave registers for most of the constants.
func (t Tier) compile(k vector.Kernel, zero string, data *literals) (*ir.Function, error) {
	symbol := k.Variant(zero) + t.Name
	trial := t.start(k, symbol, zero, data)
	trial.program = cmp.Or(trial.speculative, trial.general)
	trial.body()
	lanes := trial.offset[0] * 8 / k.LaneBits
	if lanes == 0 || kernel.BlockLanes%lanes != 0 {
		return nil, fmt.Errorf("its body takes %d lanes", lanes)
	}
	unroll := kernel.BlockLanes / lanes
	for unroll > 1 && unroll*len(trial.code) > unrollBudget && unroll*lanes > kernel.GroupSize {
		unroll /= 2
	}
	constants := slices.SortedFunc(maps.Keys(trial.uses), func(a, b constant) int {
		return cmp.Or(trial.uses[b]-trial.uses[a], cmp.Compare(a.field, b.field), a.offset-b.offset, a.size-b.size)
	})
	interleaved := min(unroll, maxInterleaved)
	if unroll == 1 && trial.speculative == nil && 2*len(trial.code) <= unrollBudget/2 {
		interleaved = 2
	}
	if len(trial.code) < interleaveFrom {
		interleaved = 0
	}
	for ; ; interleaved /= 2 {
		for keep := len(constants); keep >= 0 && (interleaved == 0 || keep >= len(constants)-spareLoads); keep-- {
			f := t.start(k, symbol, zero, data)
			f.function(shape{unroll, interleaved, constants[:keep]}, trial)
			if fn := f.assemble(); fn != nil {
				return fn, nil
			}
		}
		if interleaved == 0 {
			return nil, fmt.Errorf("it needs more than %d registers", t.registers)
		}
	}
}

// assemble gives the function its registers. It returns nil if there are too few.
func (f *function) assemble() *ir.Function {
	file, err := f.Result()
	if err != nil {
		panic(err)
	}
	if pass.Compile.Execute(file) != nil {
		return nil
	}
	fn := file.Functions()[0]
	for _, id := range fn.Allocation {
		// Avo hands out Y16 and above, which AVX2 lacks.
		if id.Kind() == reg.KindVector && int(id.Index()) >= f.registers {
			return nil
		}
	}
	fn.Nodes = slices.DeleteFunc(fn.Nodes, func(n ir.Node) bool {
		in, ok := n.(*ir.Instruction)
		return ok && in.Opcode == "VMOVAPS" && in.Operands[0] == in.Operands[1]
	})
	fn.Nodes = encodeBFloats(fn.Nodes)
	return fn
}

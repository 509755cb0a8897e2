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
	sliceSize = 24
	// Bodies of up to this many instructions also get a loop without prefetches.
	prefetchMatters = 24
	// A loop is unrolled while it stays below this many instructions.
	unrollBudget = 100
	// Bodies of at least weaveFrom instructions are interleaved, up to maxWeave
	// at a time, if that pushes no more than spareLoads constants out of registers.
	weaveFrom, maxWeave, spareLoads = 6, 4, 5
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
		if t.canMask(k) {
			fn, err := t.compileMasked(k, data)
			if err != nil {
				return nil, fmt.Errorf("%s with masks: %w", k.Name, err)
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
	return k.RecordFor(t.target(zero)).Prune()
}

func (t Tier) target(zero string) vector.Target {
	return vector.Target{LooseShuffle: true, Permutes: t == AVX512, Segments: t.width / 16, Zero: zero}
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
	symbol := t.symbol(k.Name, zero)
	trial := t.start(k, symbol, zero, data)
	trial.guess()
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
		return cmp.Or(trial.uses[b]-trial.uses[a], cmp.Compare(a.field, b.field), cmp.Compare(a.array, b.array), a.offset-b.offset, a.size-b.size)
	})
	weave := min(unroll, maxWeave)
	if unroll == 1 && trial.guessing == nil && 2*len(trial.code) <= unrollBudget/2 {
		weave = 2
	}
	if len(trial.code) < weaveFrom {
		weave = 0
	}
	for ; ; weave /= 2 {
		for keep := len(constants); keep >= 0 && (weave == 0 || keep >= len(constants)-spareLoads); keep-- {
			f := t.start(k, symbol, zero, data)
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

package neon

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// function is one round of a kernel's loop, translated but without registers.
type function struct {
	code
	program  *vector.Program
	made     map[vector.Value]vector.Instruction
	users    map[vector.Value][]vector.Instruction
	literals *literals

	values   map[vector.Value]*value
	inverted map[vector.Value]bool // masks that are set where their comparison fails
	reported *value                // the largest lanes of the round
	tables   []string              // of Gather

	streams    map[int]*stream
	roundBytes map[int]int // of each operand
}

func newFunction(program *vector.Program, pool *literals, roundBytes map[int]int) *function {
	f := &function{
		code: code{known: map[string]*value{}}, program: program, literals: pool, roundBytes: roundBytes,
		made: map[vector.Value]vector.Instruction{}, users: map[vector.Value][]vector.Instruction{},
		values: map[vector.Value]*value{}, inverted: map[vector.Value]bool{},
		streams: map[int]*stream{},
	}
	f.index()
	return f
}

// translate repeats the kernel's body. A first pass finds how much of each
// operand a round uses, so that the second can load ahead.
func translate(program *vector.Program, repeats int, data *literals) *function {
	var f *function
	roundBytes := map[int]int{}
	for _, pool := range []*literals{{}, data} {
		f = newFunction(program, pool, roundBytes)
		for range repeats {
			f.translate(program.Instructions)
		}
		for _, operand := range f.operands() {
			f.flush(operand)
			roundBytes[operand] = f.streams[operand].offset
		}
	}
	if f.reported != nil {
		f.append(&instruction{text: "UMAX_4S(" + largestRegister + ", " + largestRegister + ", {0})", args: []*value{f.reported}}, 0)
	}
	f.instructions = needed(f.instructions)
	return f
}

func (f *function) operands() []int { return slices.Sorted(maps.Keys(f.streams)) }

// wholeGroups reports whether a round ends where a group of lanes does.
func (f *function) wholeGroups() bool {
	return !slices.ContainsFunc(f.operands(), func(i int) bool { return f.streams[i].groupLanes%kernel.GroupSize != 0 })
}

func (f *function) index() {
	for _, in := range f.program.Instructions {
		for _, r := range in.Results {
			f.made[r] = in
		}
		for _, a := range in.Args {
			f.users[a] = append(f.users[a], in)
		}
	}
}

func (f *function) get(v vector.Value) *value {
	if c, ok := f.program.Constants[v]; ok {
		return f.constant(c)
	}
	return f.values[v]
}

func (f *function) all(vs []vector.Value) []*value {
	values := make([]*value, len(vs))
	for i, v := range vs {
		values[i] = f.get(v)
	}
	return values
}

func (f *function) translate(instructions []vector.Instruction) {
	for _, in := range instructions {
		var results []*value
		switch a := f.all(in.Args); {
		case strings.HasPrefix(string(in.Op), "Load"):
			results = f.load(in)
		case strings.HasPrefix(string(in.Op), "Store"):
			f.store(in, a)
		case in.Op == "EndPart", in.Op == "PrefetchBelow": // the schedule has a window of its own, and nothing prefetches
		case in.Op == "MoveDown":
			f.append(f.below(in, fmt.Sprintf("MOVD R10, R%d", in.Operand)), 0)
		case in.Op == "FromHalves":
			results = []*value{f.op("fcvtl", 16, a[0]), f.op("fcvtl2", 16, a[0])}
		case in.Op == "Report" && f.reported == nil:
			f.reported = a[0]
		case in.Op == "Report":
			f.reported = f.op("umax", 32, f.reported, a[0])
		default:
			results = []*value{f.arithmetic(in)}
		}
		for i, r := range in.Results {
			f.values[r] = results[i]
		}
	}
}

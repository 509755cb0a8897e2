package neon

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// value is a vector that is written once and has no register yet.
type value struct {
	from *instruction
	// invariant values are the same in every round of the loop.
	invariant bool
	// inRun is set if the value is one of a run of consecutive registers.
	inRun bool
}

// instruction is one machine instruction, or a few that stay together.
type instruction struct {
	// text has {0}, {1}, … for the register numbers of results and then args.
	text          string
	results, args []*value
	// overwrites says that the result takes the register of args[0].
	overwrites bool
	// variants, for a select, are the texts that overwrite each of args.
	variants []string
	latency  int
	access   *access // nil unless it reads or writes an operand
}

// code is straight-line code under construction.
type code struct {
	instructions []*instruction
	known        map[string]*value // results by text and arguments
	runs         [][]*value
}

// append adds in, with count new results.
func (c *code) append(in *instruction, count int) []*value {
	invariant := in.access == nil && !slices.ContainsFunc(in.args, func(v *value) bool { return !v.invariant })
	in.results = nil
	for range count {
		in.results = append(in.results, &value{from: in, invariant: invariant})
	}
	c.instructions = append(c.instructions, in)
	return in.results
}

// compute adds an instruction with one result, unless its like is there already.
func (c *code) compute(in *instruction) *value {
	key := in.text
	for _, a := range in.args {
		key += fmt.Sprintf(" %p", a)
	}
	if c.known[key] == nil {
		c.known[key] = c.append(in, 1)[0]
	}
	return c.known[key]
}

// macroText calls a macro with the given operands of an instruction.
func macroText(mnemonic string, laneBits int, operands []int, immediate ...int) string {
	name := macroName(mnemonic, laneBits)
	if _, ok := macros[name]; !ok {
		panic("neon: no instruction " + name)
	}
	var list []string
	for _, i := range operands {
		list = append(list, fmt.Sprintf("{%d}", i))
	}
	for _, i := range immediate {
		list = append(list, strconv.Itoa(i))
	}
	return name + "(" + strings.Join(list, ", ") + ")"
}

// latency is about right for the small cores, which run in order.
func latency(mnemonic string) int {
	if mnemonic[0] == 'f' || strings.Contains(mnemonic, "mul") || strings.Contains(mnemonic, "mla") || mnemonic == "scvtf" {
		return 4
	}
	return 3
}

// op adds an instruction on one or two vectors.
func (c *code) op(mnemonic string, laneBits int, args ...*value) *value {
	return c.opWith(mnemonic, laneBits, args)
}

func (c *code) opWith(mnemonic string, laneBits int, args []*value, immediate ...int) *value {
	text := macroText(mnemonic, laneBits, []int{0, 1, 2}[:1+len(args)], immediate...)
	return c.compute(&instruction{text: text, args: args, latency: latency(mnemonic)})
}

// into is opWith for an instruction that also reads its destination, args[0].
func (c *code) into(mnemonic string, laneBits int, args []*value, immediate ...int) *value {
	text := macroText(mnemonic, laneBits, []int{0, 2, 3}[:len(args)], immediate...)
	return c.compute(&instruction{text: text, args: args, overwrites: true, latency: latency(mnemonic)})
}

// narrow halves the lanes of two vectors into one.
func (c *code) narrow(mnemonic string, laneBits int, low, high *value, immediate ...int) *value {
	return c.into(mnemonic+"2", laneBits, []*value{c.opWith(mnemonic, laneBits, []*value{low}, immediate...), high}, immediate...)
}

// choose takes the bits of yes where mask is set and of no elsewhere. NEON has
// a form of this that overwrites each of the three, so that a copy is rare.
func (c *code) choose(mask, yes, no *value) *value {
	variants := []string{macroText("bsl", 8, []int{0, 2, 3}), macroText("bif", 8, []int{0, 3, 1}), macroText("bit", 8, []int{0, 2, 1})}
	return c.compute(&instruction{text: variants[0], variants: variants, args: []*value{mask, yes, no}, overwrites: true, latency: 3})
}

func (c *code) copyOf(v *value) *value {
	return c.append(&instruction{text: "VMOV V{1}.B16, V{0}.B16", args: []*value{v}, latency: 2}, 1)[0]
}

// consecutive returns vs, or copies of them, tied to consecutive registers.
func (c *code) consecutive(vs []*value) []*value {
	if slices.ContainsFunc(c.runs, func(run []*value) bool { return slices.Equal(run, vs) }) {
		return vs
	}
	run := slices.Clone(vs)
	for i, v := range run {
		if v.inRun || v.invariant {
			run[i] = c.copyOf(v)
		}
		run[i].inRun, run[i].invariant = true, false
	}
	c.runs = append(c.runs, run)
	return run
}

// literals is the read-only data of the file.
type literals []byte

// offset finds b, or adds it. Less than a vector is repeated to fill one.
func (l *literals) offset(b []byte) int {
	b = bytes.Repeat(b, max(vectorBytes/len(b), 1))
	for at := 0; ; at += vectorBytes {
		if at == len(*l) {
			*l = append(*l, b...)
		}
		if bytes.HasPrefix((*l)[at:], b) {
			return at
		}
	}
}

func (f *function) constant(c vector.Constant) *value {
	text := fmt.Sprintf("FMOVQ %s+%d(%s), F{0}", c.Field, c.Offset, paramsRegister)
	switch {
	case c.Field == "":
		text = fmt.Sprintf("FMOVQ %d(%s), F{0}", f.literals.offset(c.Literal), literalsRegister)
	case c.Size < 16:
		text = fmt.Sprintf("ADD $(%s+%d), %s, R10\nVLD1R (R10), [V{0}.%s]", c.Field, c.Offset, paramsRegister, goArrangements[8*c.Size])
	}
	return f.compute(&instruction{text: text, latency: loadLatency})
}

// bytes returns the constant whose byte i is at(i).
func (f *function) bytes(at func(i int) int) *value {
	c := vector.Constant{Literal: make([]byte, vectorBytes)}
	for i := range c.Literal {
		c.Literal[i] = byte(at(i))
	}
	return f.constant(c)
}

func (f *function) repeated(laneBits int, x uint64) *value {
	return f.bytes(func(i int) int { return int(byte(x >> (8 * i % laneBits))) })
}

// needed returns the instructions that stores and the given values depend on.
func needed(all []*instruction, roots ...*value) []*instruction {
	live := map[*instruction]bool{}
	for _, v := range roots {
		live[v.from] = true
	}
	for _, in := range slices.Backward(all) {
		if live[in] || len(in.results) == 0 {
			live[in] = true
			for _, a := range in.args {
				live[a.from] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(in *instruction) bool { return !live[in] })
}

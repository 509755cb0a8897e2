// Package vector is the small language that kernels are written in. A kernel
// is straight-line code over vectors of no stated width; a back end repeats it
// in a loop for one instruction set.
//
// A vector is a row of 16-byte segments. Shuffle, Zip and Pack work within
// each segment, as x86 does, and Deal and Collect put the segments in order.
package vector

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
)

// Lane is the type of a vector's elements.
type Lane struct {
	Bits int
	Kind Kind
}

// Kind says how a lane's bits are read.
type Kind int

// The kinds of lane.
const (
	Unsigned Kind = iota
	Signed
	Floating
)

// The lane types.
var (
	U8  = Lane{8, Unsigned}
	U16 = Lane{16, Unsigned}
	U32 = Lane{32, Unsigned}
	U64 = Lane{64, Unsigned}
	I8  = Lane{8, Signed}
	I16 = Lane{16, Signed}
	I32 = Lane{32, Signed}
	I64 = Lane{64, Signed}
	F32 = Lane{32, Floating}
	F64 = Lane{64, Floating}
)

// Op names an operation after the method that records it.
type Op string

// Value numbers a vector or a mask within a program.
type Value int

// Instruction is one recorded operation.
type Instruction struct {
	Op            Op
	Lane          Lane // of the first argument, or of the result of a load
	Args, Results []Value
	Operand       int    // the buffer of a load or store
	Table         int    // the buffer that LoadSegmentsAt indexes
	Offset        int    // the bytes into a row or an entry at which a load or store starts
	Pitch         string // the field of the parameters that has the distance between rows
	N             int    // a shift count, a number of ways or a lane width
	Data          []byte // the table of a Gather
}

// Constant is a value that does not change in the loop.
type Constant struct {
	// Field is a field of the parameters as go_asm.h names it, and Offset counts
	// bytes from its start. Without a field, the value is Literal.
	Field   string
	Offset  int
	Literal []byte
	Size    int // 8 to 64 bytes, repeated to fill the vector
}

// Program is the body of a kernel's loop.
type Program struct {
	Instructions []Instruction
	Constants    map[Value]Constant
	// Idioms holds a second way to make some values, which a back end may prefer.
	Idioms   map[Value]Instruction
	Target   Target
	Optional string // the field that the kernel asked [Program.Uses] about
	Cached   []int  // see [Program.InCache]
	Backward []int  // see [Program.ReadBackward]
	Moves    bool   // see [Program.OnlyMoves]
	params   reflect.Value
	values   Value
}

// Kernel is a named program.
type Kernel struct {
	Name string
	// Family names the file of assembly that the kernel shares with its relatives.
	Family string
	// LaneBits is the size of one lane in operand 0. Kernels are called on
	// multiples of kernel.BlockLanes, so a loop must take a divisor of that.
	LaneBits int
	Params   reflect.Value // the struct that Body points into
	Body     func(*Program)
}

// Vec is a vector in a program.
type Vec struct {
	program *Program
	value   Value
	lane    Lane
}

// Mask is the result of a comparison.
type Mask struct{ vec Vec }

// Arg is a [Vec], [Lit], [Float], [Bytes] or a result of [Param].
type Arg interface {
	resolve(p *Program, lane Lane) Value
}

// Lit is an integer repeated in every lane.
type Lit uint64

// Float is a number repeated in every float lane.
type Float float64

// Bytes is repeated in every segment.
type Bytes [16]byte

func (v Vec) resolve(*Program, Lane) Value { return v.value }

func (c Constant) resolve(p *Program, _ Lane) Value {
	p.values++
	p.Constants[p.values] = c
	return p.values
}

func (b Bytes) resolve(p *Program, lane Lane) Value { return literal(8, b[:]).resolve(p, lane) }

func (l Lit) resolve(p *Program, lane Lane) Value {
	return literal(lane.Bits, slices.Repeat([]Lit{l}, 64/lane.Bits)).resolve(p, lane)
}

func literal[T int | byte | uint32 | Lit](laneBits int, lanes []T) (c Constant) {
	for _, x := range lanes {
		c.Literal = append(c.Literal, binary.LittleEndian.AppendUint64(nil, uint64(x))[:laneBits/8]...)
	}
	c.Size = len(c.Literal)
	return c
}

func (f Float) resolve(p *Program, lane Lane) Value {
	if lane.Bits == 64 {
		return Lit(math.Float64bits(float64(f))).resolve(p, lane)
	}
	return Lit(math.Float32bits(float32(f))).resolve(p, lane)
}

// Vec returns a constant as a vector of the given lanes.
func (p *Program) Vec(lane Lane, a Arg) Vec { return Vec{p, a.resolve(p, lane), lane} }

// record appends in, with count results of the given lanes.
func (p *Program) record(in Instruction, lane Lane, count int, args ...Arg) []Vec {
	for _, a := range args {
		in.Args = append(in.Args, a.resolve(p, in.Lane))
	}
	results := make([]Vec, count)
	for i := range results {
		p.values++
		results[i] = Vec{p, p.values, lane}
		in.Results = append(in.Results, p.values)
	}
	p.Instructions = append(p.Instructions, in)
	return results
}

package engine

import (
	"slices"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

// MaxPlanes is the most sources, and the most destinations, of a plan.
const MaxPlanes = 4

// Plan is a short list of steps from sources to destinations. Start from the
// zero value, set Tier, add sources and steps, and call [Plan.Finish]; it is
// then safe to run concurrently.
//
// An element is whatever the plan's user counts, such as a number or a pixel.
// A kernel runs over all the lanes of a buffer, however many an element has.
type Plan struct {
	// Tier must be available. It may be changed at any time before running.
	Tier asm.Tier
	// Packs says that the one destination has several elements in a byte. What they
	// leave of the last byte is then zero.
	Packs bool

	steps   []Step
	buffers []buffer // only until the plan is finished

	destinations int
	planes       []uint8            // the indexes in use in planeBits
	planeBits    [2 * MaxPlanes]int // of an element in the destinations, then the sources

	block                 int // elements that make whole blocks for every step
	scratchBits, edgeBits int // for each element: between steps; in all planes
	pace                  pace
	short                 short
}

// Buffer names a source or the result of a step. It is written only once.
type Buffer uint8

type buffer struct {
	place
	origin   Buffer // of which this is the shuffle below, if that has a size
	shuffled kernel.ByteMap
}

// place says where a buffer lies while a tile runs.
type place struct {
	bits   uint16 // for each element
	offset uint16 // in the scratch, in bits for each element
	stride uint16 // bits in a plane, and 0 in the scratch, which every tile uses anew
	plane  uint8  // an index into planeBits, or inScratch
	buffer Buffer
}

const inScratch = 2 * MaxPlanes

// Step is a [kernel.Op] on buffers.
type Step struct {
	operands, outputs int
	places            [kernel.MaxOperands]place
	// Whether it is the first step to read some source, and whether all of its
	// outputs are destinations. Only those steps wait for memory.
	readsFirst, writesOnlyPlanes bool
	kernel.Op
}

func (p *Plan) newBuffer(bits int, plane uint8) Buffer {
	b := Buffer(len(p.buffers))
	p.buffers = append(p.buffers, buffer{place: place{bits: uint16(bits), plane: plane, buffer: b}})
	return b
}

// BitsOf returns the size of an element of b.
func (p *Plan) BitsOf(b Buffer) int { return int(p.buffers[b].bits) }

// Source adds a source whose elements have the given size.
func (p *Plan) Source(bits int) Buffer {
	plane := MaxPlanes + len(p.planes)
	p.planeBits[plane], p.planes = bits, append(p.planes, uint8(plane))
	return p.newBuffer(bits, uint8(plane))
}

// Apply adds a step that has one output, and returns that.
func (p *Plan) Apply(op kernel.Op, in ...Buffer) Buffer { return p.ApplyAll(op, in...)[0] }

// ApplyAll adds a step and returns its outputs.
func (p *Plan) ApplyAll(op kernel.Op, in ...Buffer) (out []Buffer) {
	outputs, lanes := op.Kernel.Outputs(), op.Kernel.LaneBits()
	if len(in) != len(lanes)-outputs {
		panic("engine: wrong number of inputs for " + op.Kernel.String())
	}
	s := Step{operands: len(lanes), outputs: outputs, Op: op}
	for i, laneBits := range lanes {
		switch bits := p.BitsOf(in[0]) * laneBits / lanes[outputs]; {
		case i < outputs:
			out = append(out, p.newBuffer(bits, inScratch))
		case p.BitsOf(in[i-outputs]) != bits:
			panic("engine: inputs of different lengths for " + op.Kernel.String())
		}
	}
	for i, b := range slices.Concat(out, in) {
		s.places[i].buffer = b
	}
	p.steps = append(p.steps, s)
	return out
}

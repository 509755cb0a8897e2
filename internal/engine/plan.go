package engine

import (
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

const (
	maxBlock = 512 // elements
	// MaxPlanes is the most sources, and the most destinations, of a plan.
	MaxPlanes = 4
)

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

// Finish names the destinations, drops the steps that they do not need, and
// lays out the scratch.
func (p *Plan) Finish(destinations ...Buffer) {
	p.dropUnused(destinations)
	for i, b := range destinations {
		// Destinations are never read, since streaming leaves them out of cache.
		if p.buffers[b].plane != inScratch || p.lastRead(b) >= 0 {
			b = p.Apply(kernel.Copy(), b)
		}
		p.buffers[b].plane, p.planeBits[i], p.planes = uint8(i), p.BitsOf(b), append(p.planes, uint8(i))
	}
	p.destinations = len(destinations)
	for _, bits := range p.planeBits {
		p.edgeBits += wholeBytes(bits)
	}
	p.block = kernel.BlockLanes
	for i := range p.steps {
		s := &p.steps[i]
		p.place(i)
		for p.block*int(s.places[0].bits)%(kernel.BlockLanes*s.Kernel.LaneBits()[0]) != 0 {
			p.block *= 2
			if p.block > maxBlock {
				panic("engine: elements do not fill the lanes of " + s.Kernel.String())
			}
		}
	}
	p.steps, p.buffers = slices.Clone(p.steps), nil // a plan is kept for good, so it keeps no spare room
	p.setPace()
	p.setShort()
}

// place gives the operands of a step their places.
func (p *Plan) place(step int) {
	s := &p.steps[step]
	s.writesOnlyPlanes = true
	for i := range s.operands {
		b := &p.buffers[s.places[i].buffer]
		switch {
		case b.plane != inScratch:
			// A source gets its stride from the first step that reads it.
			s.readsFirst = s.readsFirst || i >= s.outputs && b.stride == 0 && b.bits != kernel.GroupBits && b.bits != kernel.TableBits
			b.stride = b.bits
		case i < s.outputs:
			p.allocate(b, step)
			s.writesOnlyPlanes = false
		}
		s.places[i] = b.place
	}
}

// wholeBytes rounds bits up so that buffers of 64 elements start on cache lines.
func wholeBytes(bits int) int { return (bits + 7) &^ 7 }

func (p *Plan) dropUnused(destinations []Buffer) {
	needed := func(out place) bool { return slices.Contains(destinations, out.buffer) || p.lastRead(out.buffer) >= 0 }
	for i, s := range slices.Backward(p.steps) {
		if s.outputs > 0 && !slices.ContainsFunc(s.places[:s.outputs], needed) {
			p.steps = slices.Delete(p.steps, i, i+1)
		}
	}
}

// lastRead returns the index of the last step that reads b, or −1.
func (p *Plan) lastRead(b Buffer) int {
	for i, s := range slices.Backward(p.steps) {
		if slices.ContainsFunc(s.places[s.outputs:s.operands], func(in place) bool { return in.buffer == b }) {
			return i
		}
	}
	return -1
}

// allocate gives b the lowest place that is free during the given step.
func (p *Plan) allocate(b *buffer, step int) {
	size := wholeBytes(int(b.bits))
	for moved := true; moved; {
		moved = false
		for i := range step + 1 {
			s := &p.steps[i]
			for _, other := range s.places[:s.outputs] {
				end := int(other.offset) + wholeBytes(int(other.bits))
				if other.plane == inScratch && int(other.offset) < int(b.offset)+size && int(b.offset) < end &&
					(i == step || p.lastRead(other.buffer) >= step) {
					b.offset, moved = uint16(end), true
				}
			}
		}
	}
	p.scratchBits = max(p.scratchBits, int(b.offset)+size)
}

// Bits returns the size of an element, over all destinations and all sources.
// Scales do not count.
func (p *Plan) Bits() (dst, src int) {
	for _, i := range p.planes {
		if bits := p.planeBits[i]; i < MaxPlanes {
			dst += bits
		} else if bits != kernel.GroupBits {
			src += bits
		}
	}
	return dst, src
}

// Steps returns the steps of a finished plan, which must not be changed.
func (p *Plan) Steps() []Step { return p.steps }

// OnlyCopies reports whether a finished plan gives its one source unchanged.
func (p *Plan) OnlyCopies() bool { return len(p.steps) == 1 && p.steps[0].Kernel == copyOp.Kernel }

// Operand describes a buffer of a step to a back end that runs plans elsewhere.
type Operand struct {
	Buffer   Buffer
	Bits     int // of an element
	LaneBits int
	Output   bool
	Plane    int // the index of the source or destination, or −1 between steps
}

// Operands returns the step's outputs and then its inputs.
func (s *Step) Operands() []Operand {
	all := make([]Operand, s.operands)
	for i, at := range s.places[:s.operands] {
		all[i] = Operand{at.buffer, int(at.bits), s.Kernel.LaneBits()[i], i < s.outputs, int(at.plane) % MaxPlanes}
		if at.plane == inScratch {
			all[i].Plane = -1
		}
	}
	return all
}

// String lists the kernels and the tier.
func (p *Plan) String() string {
	names := make([]string, len(p.steps))
	for i := range names {
		names[i] = p.steps[i].Kernel.String()
	}
	return strings.Join(names, ", ") + " on " + p.Tier.String()
}

package engine

import (
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// maxBlock is the most elements that it may take to fill whole blocks of every step.
const maxBlock = 512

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

package engine

import (
	"strings"

	"github.com/bufcast/bufcast/internal/kernel"
)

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

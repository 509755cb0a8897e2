package engine

import "github.com/bufcast/bufcast/internal/kernel"

// Reject makes the plan stop at the first element of in that has a lane, of 8
// to 64 bits, in either run. Nothing is written for that element or after it.
func (p *Plan) Reject(in Buffer, bits int, a, b kernel.Codes) {
	if a.Count != 0 || b.Count != 0 {
		p.ApplyAll(kernel.Reject(bits, a, b), in)
	}
}

// LargestMagnitude makes the plan find the largest of the floats in in, which
// have 16 or 32 bits and their sign on top, for [Plan.Scan].
func (p *Plan) LargestMagnitude(in Buffer) { p.ApplyAll(kernel.LargestMagnitude(p.BitsOf(in)), in) }

// Scan runs a plan that has no destination over n elements, and returns what
// [Plan.LargestMagnitude] found, in the top bits.
func (p *Plan) Scan(src []byte, n int) uint32 {
	if n == 0 {
		return 0
	}
	_, largest := p.runTiles(&Work{Src: [MaxPlanes]Plane{{Bytes: src}}}, Piece{Width: n, Height: 1})
	return largest
}

package engine

import (
	"math/bits"

	"github.com/bufcast/bufcast/internal/kernel"
)

// shortPad holds a block of the source and of the destination of a short run.
const shortPad = 512

// short describes a plan of one kernel, from one source to one destination,
// which can run without the runner's set-up.
type short struct {
	most             int // elements; 0 for any other plan
	dstSize, srcSize int // bytes of an element
}

func (p *Plan) setShort() {
	dst, src := p.planeBits[0], p.planeBits[MaxPlanes]
	if len(p.steps) == 1 && p.steps[0].operands == 2 && p.destinations == 1 && (dst|src)%8 == 0 && p.block*(dst+src) <= 8*shortPad {
		p.short = short{p.pace.chunk, dst / 8, src / 8}
	}
}

// RunShort converts all of src and returns the number of elements, for callers
// that have checked nothing. It does nothing and returns 0 unless the plan is one
// kernel, src is short and whole, and dst is long enough and apart from it.
func (p *Plan) RunShort(dst, src []byte) int {
	n := len(src) >> (bits.TrailingZeros(uint(p.short.srcSize)|16) & 7)
	if uint(n-1) >= uint(p.short.most) || n*p.short.srcSize != len(src) || n*p.short.dstSize > len(dst) || Overlap(dst, src) {
		return 0
	}
	p.runShort(dst, src, n)
	return n
}

func (p *Plan) runShort(dst, src []byte, n int) {
	var state kernel.Call
	s := &p.steps[0]
	whole := n &^ (p.block - 1)
	dstWhole, srcWhole := whole*p.short.dstSize, whole*p.short.srcSize
	if whole > 0 {
		state.Operand[0], state.Operand[1] = dst[:dstWhole], src[:srcWhole]
		s.Run(int(p.Tier), kernel.Hide(&state))
	}
	if whole == n {
		return
	}
	state.Operand[0], state.Operand[1] = dst[dstWhole:n*p.short.dstSize], src[srcWhole:n*p.short.srcSize]
	if s.Kernel.HasMasked(int(p.Tier)) {
		s.RunMasked(int(p.Tier), kernel.Hide(&state))
	} else {
		p.runPadded(kernel.Hide(&state))
	}
}

// runPadded is apart so that only it pays for clearing the pad.
//
//go:noinline
func (p *Plan) runPadded(c *kernel.Call) {
	var state [shortPad]byte
	pad := frameBytes(&state)
	dst, in, out := c.Operand[0], pad[:p.block*p.short.srcSize], pad[shortPad-p.block*p.short.dstSize:]
	copy(in, c.Operand[1])
	c.Operand[0], c.Operand[1] = out, in
	p.steps[0].Run(int(p.Tier), c)
	copy(dst, out)
}

// runRows runs a plan of one kernel over rows of whole blocks that are in cache.
// They are too few to hold the scheduler up.
func (p *Plan) runRows(w *Work, piece Piece) {
	var state kernel.Call
	var planes [kernel.MaxOperands]*Plane
	var starts [kernel.MaxOperands]int
	s, c := &p.steps[0], kernel.Hide(&state)
	for i, at := range s.places[:s.operands] {
		planes[i] = w.plane(at.plane)
		starts[i] = planes[i].Offset(piece.X, 0, piece.Z, int(at.bits))
	}
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		for i, plane := range planes[:s.operands] {
			if plane.Pitch == 0 && y > piece.Y {
				continue // all rows share it
			}
			start := starts[i] + y>>(plane.Shift&7)*plane.Pitch
			state.Operand[i] = plane.Bytes[start : start+piece.Width>>3*int(s.places[i].bits) : len(plane.Bytes)]
		}
		s.Run(int(p.Tier), c)
	}
}

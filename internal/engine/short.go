package engine

import (
	"math/bits"

	"github.com/bufcast/bufcast/internal/kernel"
)

// shortPad holds a block of the source and of the destination of a short run.
const shortPad = 512

// boundCall is a call with its operation, so that one pointer hides both.
type boundCall struct {
	kernel.Call
	op *kernel.Op
}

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
	var state boundCall
	s := &p.steps[0]
	state.op = &s.Op
	c := hide(&state)
	whole := n &^ (p.block - 1)
	dstWhole, srcWhole := whole*p.short.dstSize, whole*p.short.srcSize
	if whole > 0 {
		state.Operand[0], state.Operand[1] = dst[:dstWhole], src[:srcWhole]
		s.annotate(&c.Call)
		c.op.Run(int(p.Tier), &c.Call)
	}
	if whole == n {
		return
	}
	state.Operand[0], state.Operand[1] = dst[dstWhole:n*p.short.dstSize], src[srcWhole:n*p.short.srcSize]
	if s.Kernel.HasMasked(int(p.Tier)) {
		s.annotate(&c.Call)
		c.op.RunMasked(int(p.Tier), &c.Call)
	} else {
		p.runPadded(c)
	}
}

// runPadded is apart so that only it pays for clearing the pad.
//
//go:noinline
func (p *Plan) runPadded(c *boundCall) {
	var state [shortPad]byte
	pad := frameBytes(&state)
	dst, in, out := c.Operand[0], pad[:p.block*p.short.srcSize], pad[shortPad-p.block*p.short.dstSize:]
	copy(in, c.Operand[1])
	c.Operand[0], c.Operand[1] = out, in
	c.op.Run(int(p.Tier), &c.Call)
	copy(dst, out)
}

// isDirect reports whether a piece needs no tiles: it is in the cache, and either
// one short row, or rows of whole blocks for a plan of one kernel.
func (p *Plan) isDirect(piece Piece) bool {
	if piece.Height == 1 && piece.Width <= p.short.most {
		return true
	}
	return len(p.steps) == 1 && p.destinations > 0 && piece.Width&(p.block-1) == 0 && piece.Width <= p.pace.chunk && !p.isFar(piece)
}

// runDirect calls the kernel on the planes themselves. The rows are too few to
// hold the scheduler up.
func (p *Plan) runDirect(w *Work, piece Piece) {
	if piece.Width&(p.block-1) != 0 {
		dst, src := &w.Dst[0], &w.Src[0]
		p.runShort(dst.Bytes[dst.Offset(piece.X, piece.Y, piece.Z, p.planeBits[0]):],
			src.Bytes[src.Offset(piece.X, piece.Y, piece.Z, p.planeBits[MaxPlanes]):], piece.Width)
		return
	}
	var state boundCall
	var operands [kernel.MaxOperands]struct {
		*Plane
		start, size int
	}
	s := &p.steps[0]
	for i, at := range s.places[:s.operands] {
		o := &operands[i]
		operands[i].Plane = w.plane(at.plane)
		o.start, o.size = o.Offset(piece.X, 0, piece.Z, int(at.bits)), piece.Width>>3*int(at.bits)
	}
	state.op = &s.Op
	c := hide(&state)
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		for i := range operands[:s.operands] {
			o := &operands[i]
			start := o.start + y>>(o.Shift&7)*o.Pitch
			state.Operand[i] = o.Bytes[start : start+o.size : len(o.Bytes)]
		}
		s.annotate(&c.Call)
		c.op.Run(int(p.Tier), &c.Call)
	}
}

package asm

import "math/bits"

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
	if p.stepCount == 1 && p.steps[0].operands == 2 && p.destinations == 1 && (dst|src)%8 == 0 && p.block*(dst+src) <= 8*shortPad {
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
	state.params = &s.Params
	c := hide(&state)
	whole := n &^ (p.block - 1)
	dstWhole, srcWhole := whole*p.short.dstSize, whole*p.short.srcSize
	if whole > 0 {
		state.operand[0], state.operand[1] = dst[:dstWhole], src[:srcWhole]
		forms[s.Kernel][p.Tier](&c.call, c.params)
	}
	if whole == n {
		return
	}
	state.operand[0], state.operand[1] = dst[dstWhole:n*p.short.dstSize], src[srcWhole:n*p.short.srcSize]
	if masked := p.maskedForm(); masked != nil {
		masked(&c.call, c.params)
	} else {
		p.runPadded(c)
	}
}

// maskedForm returns the form of a short plan's kernel that takes any length, or nil.
func (p *Plan) maskedForm() form {
	if p.Tier != AVX512 {
		return nil
	}
	return maskedAVX512[p.steps[0].Kernel]
}

// runPadded is apart so that only it pays for clearing the pad.
//
//go:noinline
func (p *Plan) runPadded(c *boundCall) {
	var state [shortPad]byte
	pad := frameBytes(&state)
	dst, in, out := c.operand[0], pad[:p.block*p.short.srcSize], pad[shortPad-p.block*p.short.dstSize:]
	copy(in, c.operand[1])
	c.operand[0], c.operand[1] = out, in
	forms[p.steps[0].Kernel][p.Tier](&c.call, c.params)
	copy(dst, out)
}

// runRows runs a plan of one kernel over rows of whole blocks that are in cache.
// They are too few to hold the scheduler up.
func (p *Plan) runRows(job *Job) {
	var state boundCall
	var planes [maxOperands]*Rows
	s := &p.steps[0]
	for i, at := range s.places[:s.operands] {
		if planes[i] = &job.Dst[at.plane%MaxPlanes]; at.plane >= MaxPlanes {
			planes[i] = &job.Src[at.plane%MaxPlanes]
		}
	}
	state.params = &s.Params
	c, kernel, eights := hide(&state), forms[s.Kernel][p.Tier], job.Width>>3
	for y := range job.Height {
		for i, rows := range planes[:s.operands] {
			start := rows.start(y)
			state.operand[i] = rows.Bytes[start : start+eights*int(s.places[i].bits) : len(rows.Bytes)]
		}
		kernel(&c.call, c.params)
	}
}

package asm

import "math/bits"

const (
	maxBlock = 256
	// A job that moves farBytes or more is past the second-level cache. Its
	// kernels prefetch, and its tiles are small, so that memory is never left idle
	// for long. A tile is what one round of steps covers, of planes and scratch.
	farBytes, farAhead = 1 << 20, 12 << 10
	nearTile, farTile  = 8 << 10, 4 << 10
	// minTile keeps the cost of calling each step small.
	minTile = 256
	// chunkBytes bounds one call of a kernel, which cannot be preempted.
	chunkBytes = 256 << 10
	// StreamBytes is the output size from which stores pass the cache by.
	StreamBytes = 15 << 20
)

// Rows is one plane of a [Job]. Row y starts at Bytes[Start+(y>>Shift)*Pitch].
type Rows struct {
	Bytes        []byte
	Start, Pitch int // Pitch may be negative
	Shift        uint8
}

// Job is a rectangle of elements to convert. A destination may be exactly a
// source whose elements have the same size, if the plan has one destination.
type Job struct {
	Dst, Src      [MaxPlanes]Rows
	Width, Height int
	// Stream says that the job is part of an output of StreamBytes or more.
	Stream bool
}

// Run converts n elements with a plan of one source and one destination. It
// returns n, or the index of the element at which [Plan.Reject] stopped it.
func (p *Plan) Run(dst, src []byte, n int) int {
	if p.isShort && p.RunShort(dst, src[:n<<p.srcShift]) == n {
		return n
	}
	var job Job
	job.Dst[0].Bytes, job.Src[0].Bytes, job.Width, job.Height = dst, src, n, 1
	return p.RunJob(&job)
}

// shortPad holds a block of the source and of the destination of RunShort.
const shortPad = 384

// RunShort converts all of src with none of the runner's set-up, and returns
// the number of elements. It does nothing and returns 0 unless the plan is one
// kernel, src is short and whole, and dst is long enough and apart from it.
func (p *Plan) RunShort(dst, src []byte) int {
	dstShift, srcShift := p.dstShift&7, p.srcShift&7
	n := len(src) >> srcShift
	if !p.isShort || n > chunkBytes/32 || n<<srcShift != len(src) || n<<dstShift > len(dst) || Overlap(dst, src) {
		return 0
	}
	s := &p.steps[0]
	var operands call
	kernel, c, params := forms[s.Kernel][p.Tier], hide(&operands), hide(&s.Params)
	whole := n &^ (p.block - 1)
	if whole > 0 {
		operands.operand[0], operands.operand[1] = dst[:whole<<dstShift], src[:whole<<srcShift]
		kernel(c, params)
	}
	if whole < n {
		var room [shortPad + cacheLine]byte
		pad := (*[shortPad]byte)(room[-pastLine(room[:])&(cacheLine-1):])
		in, out := pad[:p.block<<srcShift], pad[shortPad-p.block<<dstShift:]
		if dstShift == srcShift {
			out = in
		}
		copy(in, src[whole<<srcShift:])
		operands.operand[0], operands.operand[1] = out, in
		kernel(c, params)
		copy(dst[whole<<dstShift:n<<dstShift], out)
	}
	return n
}

// allowShort works out whether a finished plan suits RunShort.
func (p *Plan) allowShort() {
	dst, src := uint(p.planeBits[0]), uint(p.planeBits[MaxPlanes])
	p.dstShift, p.srcShift = uint8(bits.TrailingZeros(dst/8)), uint8(bits.TrailingZeros(src/8))
	padBits := dst + src
	if dst == src {
		padBits = src
	}
	p.isShort = p.stepCount == 1 && p.steps[0].operands == 2 && p.destinations == 1 &&
		8<<p.dstShift == dst && 8<<p.srcShift == src && min(dst, src) >= 8 && p.block*int(padBits) <= 8*shortPad
}

// RunJob converts the rows of job. It returns Width, or the column at which
// [Plan.Reject] stopped it.
func (p *Plan) RunJob(job *Job) int {
	done, _ := p.run(job)
	return done
}

// Scan runs a plan that has no destination over n elements, and returns what
// [Plan.LargestMagnitude] found, in the top bits.
func (p *Plan) Scan(src []byte, n int) uint32 {
	var job Job
	job.Src[0].Bytes, job.Width, job.Height = src, n, 1
	_, largest := p.run(&job)
	return largest
}

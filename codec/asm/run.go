package asm

const (
	maxBlock = 256
	// tileBytes is how much of the planes and the scratch one round of a plan's
	// steps covers. It must stay in the first-level cache.
	tileBytes = 8 << 10
	// minTile keeps the cost of calling each step small.
	minTile = 256
	// chunkBytes bounds one call of a kernel, which cannot be preempted.
	chunkBytes = 256 << 10
	// StreamBytes is the output size from which stores pass the cache by.
	StreamBytes = 12 << 20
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
	const padBytes = 512
	if p.stepCount > 1 || p.steps[0].operands > 2 || n > chunkBytes/32 || p.block*p.edgeBits > 8*padBytes {
		var job Job
		job.Dst[0].Bytes, job.Src[0].Bytes, job.Width, job.Height = dst, src, n, 1
		return p.RunJob(&job)
	}
	// A short call of one kernel needs none of the runner's set-up.
	s := &p.steps[0]
	kernel, params := forms[s.Kernel][p.Tier], hide(&s.Params)
	dstBits, srcBits := p.planeBits[0], p.planeBits[MaxPlanes]
	var operands call
	c := hide(&operands)
	whole := n &^ (p.block - 1)
	if whole > 0 {
		operands.operand[0], operands.operand[1] = dst[:whole*dstBits>>3], src[:whole*srcBits>>3]
		kernel(c, params)
	}
	if whole < n {
		var pad [padBytes]byte
		out := pad[:p.block*dstBits>>3]
		in := pad[len(out):][:p.block*srcBits>>3]
		copy(in, src[whole*srcBits>>3:(n*srcBits+7)>>3])
		operands.operand[0], operands.operand[1] = out, in
		kernel(c, params)
		copy(dst[whole*dstBits>>3:(n*dstBits+7)>>3], out)
	}
	return n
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

package engine

const (
	// LineBytes is the size of a cache line.
	LineBytes = 64
	maxBlock  = 256
	// A job that moves farBytes or more is past the second-level cache. Its
	// kernels prefetch, and its tiles are small, so that memory is never left idle
	// for long. A tile is what one round of steps covers, of planes and scratch.
	farBytes          = 1 << 20
	nearTile, farTile = 12 << 10, 6 << 10
	// minTile keeps the cost of calling each step small.
	minTile = 256
	// chunkBytes bounds one call of a kernel, which cannot be preempted.
	chunkBytes = 256 << 10
	// StreamBytes is the output size from which stores pass the cache by.
	StreamBytes = 15 << 20
)

// pace holds the sizes above, in a plan's elements.
type pace struct{ far, nearTile, farTile, chunk int }

func (p *Plan) setPace() {
	tile := func(bytes int) int { return max(8*bytes/(p.scratchBits+p.edgeBits), minTile) &^ (p.block - 1) }
	p.pace = pace{8 * farBytes / p.edgeBits, tile(nearTile), tile(farTile), tile(chunkBytes)}
}

func (p *Plan) isFar(job *Job) bool {
	return job.Stream || int64(job.Width)*int64(job.Height) >= int64(p.pace.far)
}

// Rows is one plane of a [Job]. Row y starts at Bytes[Start+(y>>Shift)*Pitch].
type Rows struct {
	Bytes        []byte
	Start, Pitch int // Pitch may be negative
	Shift        uint8
}

func (rows *Rows) start(y int) int { return rows.Start + y>>(rows.Shift&7)*rows.Pitch }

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
	var job Job
	job.Dst[0].Bytes, job.Src[0].Bytes, job.Width, job.Height = dst, src, n, 1
	return p.RunJob(&job)
}

// RunJob converts the rows of job. It returns Width, or the column at which
// [Plan.Reject] stopped it.
func (p *Plan) RunJob(job *Job) int {
	switch n := job.Width; {
	case n <= 0 || job.Height <= 0 || job.Stream:
	case job.Height == 1 && n <= p.short.most:
		dst, src := &job.Dst[0], &job.Src[0]
		p.runShort(dst.Bytes[dst.Start:], src.Bytes[src.Start:], n)
		return n
	case p.stepCount == 1 && p.destinations > 0 && n&(p.block-1) == 0 && n <= p.pace.chunk && !p.isFar(job):
		p.runRows(job)
		return n
	}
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

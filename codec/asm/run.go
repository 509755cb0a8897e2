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

// runner takes one job through a plan, a tile at a time.
type runner struct {
	plan    *Plan
	job     *Job
	tile    int // elements
	stream  bool
	planes  [2 * MaxPlanes][]byte // what is left of the row
	scratch []byte
	edge    []byte // for a tail, or for an output on its way to be streamed
	largest uint32
	call    call
}

func (p *Plan) run(job *Job) (done int, largest uint32) {
	if job.Width <= 0 || job.Height <= 0 {
		return job.Width, 0
	}
	var state runner
	state.plan, state.job = p, job
	r := hide(&state)
	r.stream = p.streams(job)
	r.tile = max(8*tileBytes/(p.scratchBits+p.edgeBits), minTile) &^ (p.block - 1)
	r.tile = min(r.tile, (job.Width-1)&^(p.block-1)+p.block)

	scratch, edge := r.tile*p.scratchBits/8, p.block*p.edgeBits/8
	if r.stream {
		edge = max(edge, cacheLine+r.tile*p.planeBits[0]/8)
	}
	// Go clears the frame that holds the scratch, so small jobs get small ones.
	switch need := cacheLine + scratch + edge; {
	case need <= 2<<10:
		done = runWith[[2 << 10]byte](r, scratch)
	case need <= 8<<10:
		done = runWith[[8 << 10]byte](r, scratch)
	case need <= 20<<10:
		done = runWith[[20 << 10]byte](r, scratch)
	default:
		done = runWith[[64 << 10]byte](r, scratch)
	}
	if r.stream {
		fence()
	}
	return done, r.largest
}

// streams reports whether the output is too large to be worth caching.
func (p *Plan) streams(job *Job) bool {
	if p.Tier < AVX2 || p.destinations == 0 || Overlap(job.Dst[0].Bytes, job.Src[0].Bytes) {
		return false
	}
	bits := p.planeBits[0] + p.planeBits[1] + p.planeBits[2] + p.planeBits[3]
	return job.Stream || int64(job.Width)*int64(job.Height)*int64(bits) >= 8*StreamBytes
}

type frame interface {
	[2 << 10]byte | [8 << 10]byte | [20 << 10]byte | [64 << 10]byte
}

//go:noinline
func runWith[Frame frame](r *runner, scratch int) int {
	var f Frame
	memory := frameBytes(&f)
	memory = memory[-pastLine(memory)&(cacheLine-1):]
	r.scratch, r.edge = memory[:scratch], memory[scratch:]
	p, job := r.plan, r.job
	for y := range job.Height {
		for i := range p.destinations {
			r.planes[i] = job.Dst[i].row(y)
		}
		for i := range p.sources {
			r.planes[MaxPlanes+i] = job.Src[i].row(y)
		}
		if done := r.row(job.Width); done < job.Width {
			return done
		}
	}
	return job.Width
}

func (rows *Rows) row(y int) []byte { return rows.Bytes[rows.Start+y>>rows.Shift*rows.Pitch:] }

// row converts n elements, or as many as lie before a rejected one.
func (r *runner) row(n int) int {
	p := r.plan
	tile, stream, done := r.tile, r.stream, 0
	if p.stepCount == 1 {
		tile = 8 * chunkBytes / p.edgeBits &^ (p.block - 1)
	}
	for _, dst := range r.planes[:p.destinations] {
		stream = stream && pastLine(dst) == 0
	}
	if r.stream && !stream && p.destinations == 1 {
		done = r.streamUnaligned(n &^ (p.block - 1))
	}
	for n-done >= p.block {
		count := min(tile, (n-done)&^(p.block-1))
		if stop := r.steps(&r.planes, count, stream); stop < count {
			n = done + stop
			continue
		}
		r.advance(count)
		done += count
	}
	if done < n {
		done += r.tail(n - done)
	}
	return done
}

func (r *runner) advance(count int) {
	p := r.plan
	for i := range p.destinations {
		r.planes[i] = r.planes[i][count*p.planeBits[i]>>3:]
	}
	for i := MaxPlanes; i < MaxPlanes+p.sources; i++ {
		r.planes[i] = r.planes[i][count*p.planeBits[i]>>3:]
	}
}

// steps runs the plan over count elements, in whole blocks. It returns count,
// or the index of a rejected element, and has then written nothing. As a Go
// function between the kernels, it is where the scheduler can take over.
//
//go:noinline
func (r *runner) steps(planes *[2 * MaxPlanes][]byte, count int, stream bool) int {
	p, c := r.plan, &r.call
	for i := range p.steps[:p.stepCount] {
		s := &p.steps[i]
		c.stream = stream
		for j, at := range s.places[:s.operands] {
			size := count * int(at.bits) >> 3
			if at.plane < inScratch {
				c.operand[j] = planes[at.plane][:size:len(planes[at.plane])]
				continue
			}
			c.operand[j] = r.scratch[count*int(at.offset)>>3:][:size]
			c.stream = c.stream && j >= s.outputs
		}
		switch result := forms[s.Kernel][p.Tier](c, &s.Params); {
		case result == 0:
		case s.Kernel == largestMagnitude:
			r.largest = max(r.largest, result)
		default:
			return s.rejectedElement(c.operand[0])
		}
	}
	return count
}

// tail sends less than a block through padded copies of the planes.
func (r *runner) tail(n int) int {
	p := r.plan
	var padded [2 * MaxPlanes][]byte
	free := r.edge
	for i, bits := range p.planeBits {
		if bits == TableBits { // or the plane is not in use
			padded[i] = r.planes[i]
			continue
		}
		padded[i], free = free[:p.block*bits>>3], free[p.block*wholeBytes(bits)>>3:]
		if i >= MaxPlanes {
			size := (n*bits + 7) >> 3
			if bits == GroupBits {
				size = (size + 3) &^ 3
			}
			clear(padded[i][copy(padded[i], r.planes[i][:size]):])
			if bits == GroupBits {
				// A scale of zero could turn the padding into something to reject.
				for at := size / 4; at < len(padded[i])/4; at++ {
					putFloat(padded[i], at, 1)
				}
			}
		}
	}
	stop := r.steps(&padded, p.block, false)
	if stop == n {
		// What was rejected only shares a byte with the last element.
		padded[MaxPlanes][n/2] &= 0x0f
		stop = r.steps(&padded, p.block, false)
	}
	if stop == 0 {
		return 0
	} else if stop < n {
		return r.tail(stop)
	}
	for i := range p.destinations {
		copy(r.planes[i][:(n*p.planeBits[i]+7)>>3], padded[i])
	}
	return n
}

// streamUnaligned converts up to n elements, in whole blocks, for a destination
// that does not start on a cache line. Each tile is written after the last line
// of the one before, so that whole lines can be streamed from there.
func (r *runner) streamUnaligned(n int) (done int) {
	p := r.plan
	dst, lag := r.planes[0], pastLine(r.planes[0])
	written := 0 // bytes converted; all but the last lag of them are in dst
	for done < n {
		count := min(r.tile, n-done)
		size := count * p.planeBits[0] >> 3
		r.planes[0] = r.edge[cacheLine:]
		if r.steps(&r.planes, count, false) < count {
			break
		}
		from, to := r.edge[cacheLine-lag:][:size], written-lag
		if written == 0 {
			copy(dst, from[lag:cacheLine])
			from, to = from[cacheLine:], to+cacheLine
		}
		if len(from) > 0 {
			r.call.operand[0], r.call.operand[1], r.call.stream = dst[to:to+len(from)], from, true
			forms[copyBytes][p.Tier](&r.call, nil)
		}
		*(*[cacheLine]byte)(r.edge) = [cacheLine]byte(r.edge[size:])
		r.advance(count)
		done, written = done+count, written+size
	}
	if written > 0 {
		copy(dst[written-lag:written], r.edge[cacheLine-lag:])
	}
	r.planes[0] = dst[written:]
	return done
}

package asm

// runner takes one job through a plan, a tile at a time.
type runner struct {
	plan                    *Plan
	job                     *Job
	tile                    int // elements
	stream                  bool
	inputAhead, outputAhead int                   // see call
	planes                  [2 * MaxPlanes][]byte // what is left of the row
	scratch                 []byte
	edge                    []byte // for a tail, or for an output on its way to be streamed
	largest                 uint32
	call                    call
}

func (p *Plan) run(job *Job) (done int, largest uint32) {
	if job.Width <= 0 || job.Height <= 0 {
		return job.Width, 0
	}
	var state runner
	state.plan, state.job = p, job
	r := hide(&state)
	r.stream = p.streams(job)
	tileBytes := nearTile
	if job.Stream || int64(job.Width)*int64(job.Height) >= int64(8*farBytes/p.edgeBits) {
		tileBytes = farTile
		r.inputAhead, r.outputAhead = job.Src[0].ahead(job.Height), job.Dst[0].ahead(job.Height)
	}
	r.tile = max(8*tileBytes/(p.scratchBits+p.edgeBits), minTile) &^ (p.block - 1)
	r.tile = min(r.tile-p.block, (job.Width-1)&^(p.block-1)) + p.block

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

// ahead returns how far to prefetch. Whole rows keep it out of their padding.
func (rows *Rows) ahead(height int) int {
	pitch := max(rows.Pitch, -rows.Pitch)
	if height == 1 || pitch == 0 || pitch > 4*farAhead {
		return farAhead
	}
	return max(farAhead/pitch, 1) * rows.Pitch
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
		c.stream, c.inputAhead, c.outputAhead = stream, 0, 0
		for j, at := range s.places[:s.operands] {
			size := count * int(at.bits) >> 3
			if at.plane < inScratch {
				c.operand[j] = planes[at.plane][:size:len(planes[at.plane])]
				if j >= s.outputs {
					c.inputAhead = r.inputAhead
				} else {
					c.outputAhead = r.outputAhead
				}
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

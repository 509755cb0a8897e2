package engine

import (
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/race"
)

// WorthStreaming reports whether stores to the output dst should pass the cache
// by. It must be large, and its pages must exist: the system clears a new page
// through the cache, and streaming would then have to push it out again.
func WorthStreaming(dst []byte) bool { return len(dst) >= StreamBytes && isResident(&dst[len(dst)/2]) }

// streams is WorthStreaming for a job.
func (p *Plan) streams(job *Job) bool {
	const worthAsking = 256 << 10 // bytes that hide the cost of a system call
	if !p.Tier.Streams() || p.destinations == 0 || Overlap(job.Dst[0].Bytes, job.Src[0].Bytes) {
		return false
	}
	bits := p.planeBits[0] + p.planeBits[1] + p.planeBits[2] + p.planeBits[3]
	size := int64(job.Width) * int64(job.Height) * int64(bits) / 8
	switch {
	case size < worthAsking:
		return job.Stream
	case size < StreamBytes && !job.Stream:
		return false
	}
	return isResident(&job.Dst[0].Bytes[job.Dst[0].start(job.Height/2)+job.Width/16*p.planeBits[0]])
}

func (rows *Rows) pastLine() int { return pastLine(rows.Bytes[rows.Start:]) }

// headToAlign returns after how many elements a streamed run of a short plan
// reaches a cache line, or 0 if it never does or need not.
func (r *runner) headToAlign() int {
	if r.stream && r.job.Height == 1 && r.plan.short.most > 0 {
		past := r.job.Dst[0].pastLine()
		for n := range min(LineBytes, r.job.Width) {
			if (past+n*r.plan.short.dstSize)%LineBytes == 0 && (n%2 == 0 || !r.plan.steps[0].Kernel.TakesPairs()) {
				return n
			}
		}
	}
	return 0
}

// runAfterHead converts the head apart, so that the rest streams without a tile.
func (p *Plan) runAfterHead(job *Job, head int) int {
	rest := *job
	dst, src := &rest.Dst[0], &rest.Src[0]
	p.runShort(dst.Bytes[dst.Start:], src.Bytes[src.Start:], head)
	dst.Start, src.Start = dst.Start+head*p.short.dstSize, src.Start+head*p.short.srcSize
	rest.Width, rest.Stream = job.Width-head, true
	done, _ := p.run(&rest)
	return head + done
}

var copyOp = kernel.Copy()

// streamUnaligned converts up to n elements, in whole blocks, for a destination
// that does not start on a cache line. Each tile is written after the last line
// of the one before, so that whole lines can be streamed from there.
func (r *runner) streamUnaligned(n int) (done int) {
	p, w := r.plan, &r.current
	plane, start, ahead := w.bytes[0], w.start[0], r.outputAhead
	dst := plane[start:]
	lag := pastLine(dst)
	w.bytes[0], r.outputAhead = r.edge, 0
	written := 0 // bytes converted; all but the last lag of them are in dst
	for done < n {
		count := min(r.tile, n-done)
		size := count >> 3 * p.planeBits[0]
		w.start[0] = LineBytes - written
		if r.steps(w, done, count, false) < count {
			break
		}
		from, to := r.edge[LineBytes-lag:][:size], written-lag
		if written == 0 {
			copy(dst, from[lag:LineBytes])
			from, to = from[LineBytes:], to+LineBytes
		}
		if len(from) > 0 {
			r.call.Operand[0], r.call.Operand[1] = dst[to:to+len(from)], from
			r.call.Stream, r.call.InputAhead = true, 0
			race.Write(r.call.Operand[0])
			copyOp.Run(int(p.Tier), &r.call)
		}
		*(*[LineBytes]byte)(r.edge) = [LineBytes]byte(r.edge[size:])
		done, written = done+count, written+size
	}
	if written > 0 {
		copy(dst[written-lag:written], r.edge[LineBytes-lag:])
	}
	w.bytes[0], w.start[0], r.outputAhead = plane, start, ahead
	return done
}

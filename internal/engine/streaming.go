package engine

import "github.com/bufcast/bufcast/internal/kernel"

// StreamBytes is the output size from which stores pass the cache by.
const StreamBytes = 15 << 20

// PrepareScattered is [Work.Prepare] for an output that is written in short runs far
// apart. Plain stores wait for each run to be read first, even from the last-level
// cache, so streaming pays as soon as the output is past the second level.
func (w *Work) PrepareScattered() { w.Stream = w.Stream || w.worthStreaming(2*FarBytes) }

// worthStreaming is the one decision to stream. The output must have the given bytes,
// and its pages must exist: the system clears a new page through the cache, and
// streaming would then have to push it out again. In place, the output is in the
// cache already.
func (w *Work) worthStreaming(bytes int64) bool {
	const largestElement = 16 * MaxPlanes // bytes
	if w.InPlace || int64(w.Elements()) < bytes/largestElement {
		return false
	}
	if bits, _ := w.Bits(); int64(w.Elements())*int64(bits) < 8*bytes {
		return false
	}
	// An allocator may have touched the ends of the output, so ask in the middle.
	x, size := 0, 0
	if w.Plan != nil {
		x, size = w.Width/2, w.Plan.planeBits[0]
	}
	return isResident(&w.Dst[0].Bytes[w.Dst[0].Offset(x, w.Height/2, w.Depth/2, size)])
}

// WorthStreaming is that decision for an output that many works fill, each of which
// then takes it as its Stream.
func WorthStreaming(dst []byte) bool { return len(dst) >= StreamBytes && isResident(&dst[len(dst)/2]) }

// WorthPopulating reports whether dst is large, and its pages are still to come. Each
// part is then best given to [Populate] just before it is written.
func WorthPopulating(dst []byte) bool { return len(dst) >= FarBytes && !isResident(&dst[len(dst)/2]) }

// runUnalignedHead converts the few elements after which a streamed row of a
// short plan reaches a cache line, so that the rest streams without a tile. It
// takes them off the piece, and returns their number.
func (r *runner) runUnalignedHead() int {
	p := r.plan
	if !r.stream || r.piece.Height > 1 || p.short.most == 0 {
		return 0
	}
	dst, src := r.current.from(0, 0, 0), r.current.from(MaxPlanes, 0, 0)
	for n := range min(LineBytes, r.piece.Width) {
		if (pastLine(dst)+n*p.short.dstSize)%LineBytes == 0 && (n%2 == 0 || !p.steps[0].Kernel.TakesPairs()) {
			p.runShort(dst, src, n)
			r.current.start[0] += n * p.short.dstSize
			r.current.start[MaxPlanes] += n * p.short.srcSize
			r.piece.Width -= n
			return n
		}
	}
	return 0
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
			r.call.Stream, r.call.InputAhead, r.call.OutputAhead = true, 0, ahead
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

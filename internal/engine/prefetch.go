package engine

import "github.com/bufcast/bufcast/codec/asm"

// How many bytes ahead a far piece prefetches: in one run, in rows, and where it
// only shuffles. A shuffle keeps up with the processor's own prefetching, which
// requests from far ahead would only hinder.
const runAhead, rowsAhead, shuffleAhead = 8 << 10, 12 << 10, 384

func (r *runner) setAhead() {
	p, dst, src := r.plan, &r.work.Dst[0], &r.work.Src[0]
	oneRow := r.piece.Height == 1
	direct := !r.stream || pastLine(r.current.from(0, 0, 0)) == 0 && (oneRow || dst.Pitch%LineBytes == 0)
	unbroken := oneRow || r.narrowGap(0) >= 0 && r.narrowGap(MaxPlanes) >= 0
	if len(p.steps) == 1 && p.steps[0].Kernel.IsShuffle() && direct && unbroken {
		r.inputAhead, r.outputAhead = shuffleAhead, shuffleAhead
		if r.stream {
			r.outputAhead = dst.ahead(r.piece.Height) // for its pages, not its lines
		}
		return
	}
	r.inputAhead, r.outputAhead = src.ahead(r.piece.Height), dst.ahead(r.piece.Height)
}

// ahead returns how far to prefetch. Whole rows keep it out of their padding.
func (p *Plane) ahead(height int) int {
	pitch := max(p.Pitch, -p.Pitch)
	if height == 1 || pitch == 0 || pitch > 4*rowsAhead {
		return runAhead
	}
	return max(rowsAhead/pitch, 1) * p.Pitch
}

// narrowGap returns the bytes between a plane's rows, or a negative number if
// the rows are far apart or run backwards.
func (r *runner) narrowGap(plane uint8) int {
	pitch := r.work.plane(plane).Pitch
	if size := pitch - r.piece.Width>>3*r.plan.planeBits[plane]; size <= pitch/4 {
		return size
	}
	return -1
}

// prefetchPadding asks for the narrow gaps in what the kernels prefetch. The
// processor then sees one unbroken run, and its own prefetching, which would
// stumble at each gap, keeps going.
func (r *runner) prefetchPadding() {
	gap := func(plane uint8, ahead int) {
		size, end := r.narrowGap(plane), r.current.start[plane]+ahead
		if b := r.current.bytes[plane]; size >= LineBytes && size <= end && end <= len(b) {
			asm.Prefetch(b[end-size : end])
		}
	}
	gap(MaxPlanes, r.inputAhead)
	if !r.stream {
		gap(0, r.outputAhead)
	}
}

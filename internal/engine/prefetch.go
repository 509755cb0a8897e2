package engine

import "github.com/bufcast/bufcast/codec/asm"

// How many bytes ahead a far job prefetches: in one run, in rows, and where it
// only shuffles. A shuffle keeps up with the processor's own prefetching, which
// requests from far ahead would only hinder.
const runAhead, rowsAhead, shuffleAhead = 8 << 10, 12 << 10, 384

func (r *runner) setAhead() {
	p, job := r.plan, r.job
	direct := !r.stream || job.Dst[0].pastLine() == 0 && job.Dst[0].Pitch%LineBytes == 0
	if p.stepCount == 1 && p.steps[0].Kernel.IsShuffle() && direct &&
		(job.Height == 1 || r.narrowGap(0, &job.Dst[0]) >= 0 && r.narrowGap(MaxPlanes, &job.Src[0]) >= 0) {
		r.inputAhead, r.outputAhead = shuffleAhead, shuffleAhead
		return
	}
	r.inputAhead, r.outputAhead = job.Src[0].ahead(job.Height), job.Dst[0].ahead(job.Height)
}

// ahead returns how far to prefetch. Whole rows keep it out of their padding.
func (rows *Rows) ahead(height int) int {
	pitch := max(rows.Pitch, -rows.Pitch)
	if height == 1 || pitch == 0 || pitch > 4*rowsAhead {
		return runAhead
	}
	return max(rowsAhead/pitch, 1) * rows.Pitch
}

// narrowGap returns the bytes between a plane's rows, or a negative number if
// the rows are far apart or run backwards.
func (r *runner) narrowGap(plane int, rows *Rows) int {
	if size := rows.Pitch - r.job.Width>>3*r.plan.planeBits[plane]; size <= rows.Pitch/4 {
		return size
	}
	return -1
}

// prefetchPadding asks for the narrow gaps in what the kernels prefetch. The
// processor then sees one unbroken run, and its own prefetching, which would
// stumble at each gap, keeps going.
func (r *runner) prefetchPadding() {
	gap := func(plane int, rows *Rows, ahead int) {
		size, end := r.narrowGap(plane, rows), r.current.start[plane]+ahead
		if b := r.current.bytes[plane]; size >= LineBytes && size <= end && end <= len(b) {
			asm.Prefetch(b[end-size : end])
		}
	}
	gap(MaxPlanes, &r.job.Src[0], r.inputAhead)
	if !r.stream {
		gap(0, &r.job.Dst[0], r.outputAhead)
	}
}

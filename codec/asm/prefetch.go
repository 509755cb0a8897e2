package asm

// How many bytes ahead a far job prefetches: in one run, in rows, and in one run
// that is only shuffled and streamed. That keeps up with the processor's own
// prefetching, which requests from far ahead would only hinder.
const runAhead, rowsAhead, shuffleAhead = 8 << 10, 12 << 10, 384

// ahead returns how far to prefetch. Whole rows keep it out of their padding.
func (rows *Rows) ahead(height int) int {
	pitch := max(rows.Pitch, -rows.Pitch)
	if height == 1 || pitch == 0 || pitch > 4*rowsAhead {
		return runAhead
	}
	return max(rowsAhead/pitch, 1) * rows.Pitch
}

func (r *runner) setAhead() {
	p, job := r.plan, r.job
	r.inputAhead, r.outputAhead = job.Src[0].ahead(job.Height), job.Dst[0].ahead(job.Height)
	if r.stream && job.Height == 1 && p.stepCount == 1 && p.steps[0].Kernel.isShuffle() && job.Dst[0].pastLine() == 0 {
		r.inputAhead = shuffleAhead
	}
}

// prefetchPadding asks for the narrow gaps before the rows that the kernels are
// about to prefetch. The processor takes them for one unbroken run, and its own
// prefetching, which would stumble at each gap, keeps going.
func (r *runner) prefetchPadding() {
	gap := func(plane, pitch, ahead int) {
		size, end := pitch-r.job.Width>>3*r.plan.planeBits[plane], r.current.start[plane]+ahead
		if b := r.current.bytes[plane]; size >= LineBytes && size <= pitch/4 && size <= end && end <= len(b) {
			prefetch(b[end-size : end])
		}
	}
	gap(MaxPlanes, r.job.Src[0].Pitch, r.inputAhead)
	if !r.stream {
		gap(0, r.job.Dst[0].Pitch, r.outputAhead)
	}
}

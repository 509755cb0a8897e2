package asm

// ahead returns how far to prefetch. Whole rows keep it out of their padding.
func (rows *Rows) ahead(height int) int {
	pitch := max(rows.Pitch, -rows.Pitch)
	if height == 1 || pitch == 0 || pitch > 4*farAhead {
		return farAhead
	}
	return max(farAhead/pitch, 1) * rows.Pitch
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

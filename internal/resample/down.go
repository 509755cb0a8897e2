package resample

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/internal/engine"
)

// scaleDown returns some rows of the strip's result, the right way round.
func (r *resampler) scaleDown(results span) (planes [engine.MaxPlanes]engine.Plane) {
	part, pitch := engine.Aligned(r.part[:]), r.rowPitch()
	if r.wideDown {
		r.scaleWideRows(part, results)
	} else {
		r.convolveRows(part, results)
	}
	lane, rows := r.lane, engine.Plane{Bytes: part, Pitch: pitch}
	if r.rounded && lane > 1 {
		roundToBytes(part[:results.len()*pitch])
		lane, rows.Pitch = 1, pitch/r.lane
	}
	run := rows.Pitch / r.src.Channels
	if r.across.mirrored {
		rows.Start = run - r.strip.len()*lane
	}
	if r.down.mirrored {
		rows.Start, rows.Pitch = rows.Start+(results.len()-1)*rows.Pitch, -rows.Pitch
	}
	for channel := range r.src.Channels {
		planes[channel] = rows
		planes[channel].Start += channel * run
	}
	return planes
}

// convolveRows gives the kernel as many results at a time as the held rows are enough for.
func (r *resampler) convolveRows(dst []byte, results span) {
	t, pitch := r.downTable, r.rowPitch()
	t.cover(&r.down, r.integers, results, r.lastRow)
	limit := r.down.taps(r.lastRow - 1).end
	if r.down.packed {
		limit = r.lastRow * r.down.maxTaps()
	}
	for ready := (span{results.start, results.start}); ready.end < results.end; {
		ready = span{ready.end, ready.end + 1}
		r.hold(t.reach(ready), limit)
		for ready.end < results.end && t.reach(span{ready.start, ready.end + 1}).end <= r.heldRows.end {
			ready.end++
		}
		taps := t.taps(ready)
		r.downKernel.Run(r.tier, dst, pitched((ready.start-results.start)*pitch, 0, pitch),
			engine.Aligned(r.held[:]), pitched(0, r.heldRows.start, pitch), pitch, &taps)
	}
}

// hold makes sure that some rows of the source are held, scaled across. It adds whole
// bands, but no row from the limit on.
func (r *resampler) hold(rows span, limit int) {
	held, pitch := engine.Aligned(r.held[:]), r.rowPitch()
	switch {
	case rows.start < r.heldRows.start || rows.start >= r.heldRows.end:
		r.heldRows = span{rows.start, rows.start}
	case rows.end > r.heldRows.end:
		copy(held, held[(rows.start-r.heldRows.start)*pitch:r.heldRows.len()*pitch])
		r.heldRows.start = rows.start
	}
	for r.heldRows.end < rows.end {
		next := span{r.heldRows.end, min(r.heldRows.end+r.bandRows, limit)}
		r.scaleAcross(held[r.heldRows.len()*pitch:], next)
		r.heldRows.end = next.end
	}
}

// roundToBytes turns floats into bytes at the start of the same memory.
func roundToBytes(floats []byte) {
	for i := range len(floats) / 4 {
		x := math.Float32frombits(binary.LittleEndian.Uint32(floats[4*i:]))
		floats[i] = byte(min(max(int32(x+0.5), 0), 255))
	}
}

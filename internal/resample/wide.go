package resample

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// An axis is wide if a result has more than maxTaps. Each is then made alone and in
// floats, from runs of up to maxTaps, whose sums are added in float64. That leaves no
// limit on the ratio.

// wideLanes is the most lanes of one result.
const wideLanes = 1024

type wideSums struct {
	entry  [kernel.EntryHeader + 4*maxTaps]byte
	sums   [4 * wideLanes]byte
	totals [wideLanes]float64
}

// add fills dst with the floats of one result. convolve runs a kernel on one run of it.
func (w *wideSums) add(dst []byte, a *axis, result int, convolve func(sums []byte, run span, entry kernel.Taps)) {
	t, totals, weight := a.taps(result), w.totals[:len(dst)/4], 0.0
	clear(totals)
	var room [maxTaps]float64
	for all := a.trimmed(&t); all.len() > 0; all.start += maxTaps {
		run := span{all.start, min(all.start+maxTaps, all.end)}
		heights := room[:run.len()]
		weight += a.heights(heights, &t, run.start)
		// Any divisor would do that keeps a sum within the range of the samples.
		entry := appendFloats(w.entry[:0], run.start, heights, 2*maxTaps)
		convolve(w.sums[:len(dst)], run, kernel.Taps{Entries: entry, Count: 1, First: run.start, End: run.end})
		for i := range totals {
			totals[i] += float64(math.Float32frombits(binary.LittleEndian.Uint32(w.sums[4*i:])))
		}
	}
	for i, total := range totals {
		binary.LittleEndian.PutUint32(dst[4*i:], kernel.CanonicalBits(float32(total*(2*maxTaps)/weight)))
	}
}

func (r *resampler) scaleWideColumn(dst []byte, result int, rows span) {
	r.wide[0].add(dst, &r.across, result, func(sums []byte, run span, entry kernel.Taps) {
		b := r.readBand(run, rows)
		src, from := r.columnsOf(&b, run)
		entry.Mask = r.src.WordMask
		r.acrossKernel.Run(r.tier, sums, kernel.Rows{}, src, from, len(sums), &entry)
	})
}

func (r *resampler) scaleWideRows(dst []byte, results span) {
	pitch, limit := r.rowPitch(), r.down.taps(r.lastRow-1).end
	for i := range results.len() {
		r.wide[1].add(dst[i*pitch:][:pitch], &r.down, results.start+i, func(sums []byte, run span, entry kernel.Taps) {
			r.hold(run, limit)
			r.downKernel.Run(r.tier, sums, kernel.Rows{}, engine.Aligned(r.held[:]), pitched(0, r.heldRows.start, pitch), pitch, &entry)
		})
	}
}

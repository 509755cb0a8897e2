package resample

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// scaleAcross scales up to bandRows rows of the source into dst, and writes that many.
// The runs of a mirrored strip are laid down backwards, so their padding comes first.
func (r *resampler) scaleAcross(dst []byte, rows span) {
	var b band
	if !r.wideAcross && !r.farApart {
		b = r.readBand(r.acrossTable.reach(r.strip), rows)
	}
	scaled := engine.Aligned(r.scaled[:])
	for first := r.strip.start; first < r.strip.end; first += block {
		results := span{first, min(first+block, r.strip.end)}
		at, to := (first-r.strip.start)*r.lane, engine.Plane{Bytes: scaled, Pitch: r.columnBytes()}
		if r.across.mirrored {
			at, to.Start, to.Pitch = r.planePitch-block*r.lane-at, (block-1)*to.Pitch, -to.Pitch
		}
		if r.wideAcross || r.farApart {
			r.scaleEachColumn(to, results, rows)
		} else {
			r.convolveColumns(to, &b, results, rows)
		}
		r.transposeBack(dst[at:], scaled)
	}
}

// columnBytes returns the size of a scaled column of a band.
func (r *resampler) columnBytes() int { return r.bandRows * r.src.Channels * r.lane }

// convolveColumns makes some results from the band of the given rows, as the rows of dst.
func (r *resampler) convolveColumns(dst engine.Plane, b *band, results, rows span) {
	taps, reach := r.acrossTable.taps(results), r.acrossTable.reach(results)
	taps.Mask, taps.Ahead = r.src.WordMask, r.nextBand(reach, rows)
	src, from := r.columnsOf(b, reach)
	r.acrossKernel.Run(r.tier, dst.Bytes, pitched(dst.Start, 0, dst.Pitch), src, from, r.columnBytes(), &taps)
}

// scaleEachColumn is convolveColumns for results that cannot share a band.
func (r *resampler) scaleEachColumn(dst engine.Plane, results, rows span) {
	for result := results.start; result < results.end; result++ {
		if one := (span{result, result + 1}); r.wideAcross {
			r.scaleWideColumn(dst.Bytes[dst.Start:][:r.columnBytes()], result, rows)
		} else {
			b := r.readBand(r.acrossTable.reach(one), rows)
			r.convolveColumns(dst, &b, one, rows)
		}
		dst.Start += dst.Pitch
	}
}

// transposeBack makes a block of scaled columns part of the rows in dst, which sorts
// their samples by channel.
func (r *resampler) transposeBack(dst, scaled []byte) {
	t := kernel.Hide(new(kernel.Transposer))
	channels, run := r.src.Channels, r.bandRows*r.lane
	if r.transposes {
		t.Set(r.tier, r.lane, dst, r.planePitch, scaled, channels*run)
		t.Run(0, 0, block, channels*r.bandRows)
		return
	}
	t.Set(r.tier, r.lane, dst, r.rowPitch(), scaled, channels*run)
	t.WalkDown(true) // tall blocks store whole cache lines
	for channel := range channels {
		t.Run(channel*r.planePitch, channel*run, block, r.bandRows)
	}
}

package resample

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// scaleAcross scales up to bandRows rows of the source into dst, and writes that many.
// The runs of a mirrored strip are laid down backwards, so their padding comes first.
func (r *resampler) scaleAcross(dst []byte, rows span) {
	var b band
	if !r.wideAcross {
		b = r.readBand(r.acrossTable.reach(r.strip), rows)
	}
	scaled, size := engine.Aligned(r.scaled[:]), r.bandRows*r.src.Channels*r.lane
	for first := r.strip.start; first < r.strip.end; first += block {
		results := span{first, min(first+block, r.strip.end)}
		at, to := (first-r.strip.start)*r.lane, engine.Plane{Bytes: scaled, Pitch: size}
		if r.across.mirrored {
			at, to.Start, to.Pitch = r.planePitch-block*r.lane-at, (block-1)*to.Pitch, -to.Pitch
		}
		if r.wideAcross {
			r.scaleWideColumns(to, results, rows)
		} else {
			taps := r.acrossTable.taps(results)
			taps.Mask, taps.Ahead = r.src.WordMask, r.nextBand(r.acrossTable.reach(results), rows)
			src, from := r.columnsOf(&b, r.acrossTable.reach(results))
			r.acrossKernel.Run(r.tier, scaled, pitched(to.Start, 0, to.Pitch), src, from, size, &taps)
		}
		r.transposeBack(dst[at:], scaled)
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

package yuv

import (
	"image"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/yuvfmt"
)

// A frame is turned a plane at a time, as if each were an image. The result is a frame
// again, and the usual routines read its tiles from scratch. Two steps, neither of which
// loses anything, make that work for every layout:
//
//   - A source whose planes are not images, such as YUYV, is first unpacked.
//   - A result that those routines cannot read, such as transposed 4:2:2, gets chroma
//     for every pixel.

// turning is everything that turning a source depends on.
type turning struct {
	tier        asm.Tier
	orientation orient.Orientation
	src         siting
	unpacked    Layout      // whose planes are turned; it may be the source's
	phase       image.Point // once they are turned
	fullChroma  bool
}

func newTurning(o orient.Orientation, f *Frame, src siting) turning {
	t := turning{tier: tier, orientation: o, src: src, unpacked: f.Layout, fullChroma: o.Transposes() && src.ShiftX != src.ShiftY}
	if src.IsPacked() || src.HasGaps() {
		t.unpacked = planarLayout(src.Bits, src.Subsampling)
	}
	// A phase counts the pixels of the first chroma that lie outside the frame. A flip
	// brings the last chroma first.
	width, height := o.Size(f.Width, f.Height)
	across, down := o.Size(1<<src.ShiftX, 1<<src.ShiftY)
	t.phase = image.Pt(o.Size(src.phase.X, src.phase.Y))
	if o.FlipsX() {
		t.phase.X = -(t.phase.X + width) & (across - 1)
	}
	if o.FlipsY() {
		t.phase.Y = -(t.phase.Y + height) & (down - 1)
	}
	return t
}

// planarLayout returns a layout with three planes. Every depth has one for 4:2:0, 4:2:2 and 4:4:4.
func planarLayout(bits int, subsampling yuvfmt.Subsampling) Layout {
	for l := Layout(1); ; l++ {
		if d := l.row(); d.Planes == 3 && d.Bits == bits && d.Subsampling == subsampling && !d.ReadOnly {
			return l
		}
	}
}

// result describes the frame that the usual routines are given.
func (t *turning) result() (Layout, siting) {
	if t.fullChroma {
		l := planarLayout(t.src.Bits, yuvfmt.Subsampling{})
		return l, siting{description: l.row()}
	}
	return t.unpacked, siting{description: t.unpacked.row(), phase: t.phase}
}

// decode sets the routine of w, which has the size of its image. r is for the source.
func (t turning) decode(w *engine.Work, r request) {
	c := coding{request: r}
	c.layout, c.siting = t.result()
	w.Unit = engine.Unit{Rows: 1 << c.ShiftY, Phase: c.phase.Y}
	turner{turning: t, Routine: engine.Cached(c, newCoder)}.apply(w)
}

// convert sets the routine of w, whose frames have been placed. c is for the source.
func (t turning) convert(w *engine.Work, c conversion) {
	c.from, c.src = t.result()
	if !c.pairsAgree() { // plans take 4:4:4 to chroma of either phase
		t.fullChroma = true
		c.from, c.src = t.result()
	}
	onlyTurns := c.dst.description == t.src.description && c.layout == c.from && c.dst.phase == c.src.phase
	turner{turning: t, Routine: engine.Cached(c, newConverter), dstPhase: c.dst.phase, onlyTurns: onlyTurns}.apply(w)
}

// apply makes t the routine of w.
func (t turner) apply(w *engine.Work) {
	routine := engine.Cached(t, turner.build)
	if t.orientation.Transposes() {
		w.Unit.Rows = routine.tiling.BandRows()
	}
	w.Routine, w.Scattered = routine, true
}

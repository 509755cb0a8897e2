package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

// Convert writes the samples of src to dst, which has the same size, repeating
// or averaging chroma. Halves round up. It needs no Matrix or Range, but two
// that are stated must agree. Between depths it scales by a power of two, or by
// the ratio of the largest codes if either frame's range is Full.
//
// The options may flip or turn the picture, and [pixel.Transpose] then exchanges the
// width and the height. Without any, a plane of dst may be exactly that of src if the
// layouts differ only in the order within it, as NV12 and NV21 do.
func Convert(dst, src Frame, opts ...pixel.Option) error {
	w, err := checks{}.Convert(&dst, &src, opts...)
	if err == nil {
		_, err = w.Run()
	}
	return err
}

// conversion is everything that the routine between two frames depends on.
type conversion struct {
	dst, src siting
	request
}

// converter is the [engine.Routine] of Convert.
type converter struct {
	conversion
	// Each sweep, for one row of the source's chroma and for two. The second has no
	// plan unless the sweep writes chroma that two rows share.
	sweeps [][2]sweep
}

// pairsAgree reports whether plans apply. They take pixels in twos, which must
// share chroma in both frames if in either.
func (c *conversion) pairsAgree() bool {
	return c.src.ShiftX <= 1 && (c.dst.ShiftX != c.src.ShiftX || c.dst.phase.X == c.src.phase.X)
}

// fillsChroma reports whether the destination has planes of chroma, and the source no chroma.
func (c *conversion) fillsChroma() bool { return c.src.IsGray() && c.dst.Planes > 1 }

func newConverter(what conversion) *converter {
	c := &converter{conversion: what}
	if !c.pairsAgree() {
		return c
	}
	for _, components := range c.sweptTogether() {
		both := [2]sweep{c.planSweep(components, 1)}
		if c.dst.ShiftY > 0 && components[len(components)-1] != luma {
			both[1] = c.planSweep(components, 2)
		}
		c.sweeps = append(c.sweeps, both)
	}
	return c
}

func (c *converter) Bits() (dst, src int) { return c.dst.pixelBits(), c.src.pixelBits() }

func (c *converter) Run(w *engine.Work, piece engine.Piece) int {
	dst, src := samples{&c.dst, &w.Dst}, samples{&c.src, &w.Src}
	columns := span{piece.X, piece.Width}
	for _, part := range src.parts(span{piece.Y, piece.Height}, dst.phase.Y) {
		if part.rows.count == 0 {
			continue
		}
		before, body, after := columns, span{}, span{}
		if c.pairsAgree() {
			before, body, after = columns.divideLeaving(part.reserved, max(dst.phase.X, src.phase.X), 1, 2)
		}
		c.bySamples(dst, src, before, part.rows)
		for i := 0; i < len(c.sweeps) && body.count > 0; i++ {
			c.bySweep(w, &c.sweeps[i], body, part.rows)
		}
		for plane := 1; plane < dst.Planes && body.count > 0 && c.fillsChroma(); plane++ {
			dst.fillNeutral(c.tier, plane, body, part.rows)
		}
		c.bySamples(dst, src, after, part.rows)
		dst.repeatLastLuma(columns, part.rows)
	}
	return piece.Width
}

// onlyReorders reports whether plane i of dst holds the samples of plane j of src.
func (c *conversion) onlyReorders(i, j int) bool {
	dst, src := &c.dst, &c.src
	for k := range dst.Components {
		if dst.Holds(i, k) != src.Holds(j, k) {
			return false
		}
	}
	return dst.Depth == src.Depth && (!dst.HoldsChroma(i) || dst.Subsampling == src.Subsampling && dst.phase == src.phase)
}

// bySweep writes a rectangle of some components.
func (c *converter) bySweep(w *engine.Work, both *[2]sweep, columns, rows span) {
	dst, src, x := samples{&c.dst, &w.Dst}, samples{&c.src, &w.Src}, columns.start
	bands, stride := src.bands(rows, 1), 1
	if both[1].plan != nil {
		bands, stride = dst.bands(rows, 2), 2
	}
	for _, b := range bands {
		if b.groups == 0 {
			continue
		}
		s, y := &both[src.chromaRow(b.bottom)-src.chromaRow(b.top)], [2]int{b.top, b.bottom}
		part := engine.Work{Plan: s.plan, Width: columns.count / 2, Height: b.groups, Stream: w.Stream, Warmth: w.FitsCache(c, engine.Hot)}
		for i, at := range s.dst {
			part.Dst[i] = dst.operand(at.component, x, y[at.row], stride, false)
		}
		for i, at := range s.src {
			part.Src[i] = src.operand(at.component, x, y[at.row], stride, false)
		}
		part.RunPlan()
	}
}

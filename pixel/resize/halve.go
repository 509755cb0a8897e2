package resize

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/resample"
)

// Box to exactly half the size is the mean of four pixels, which one kernel makes of
// bytes as fast as memory gives them. It rounds once, where two passes round twice.

// halves reports whether w is that case.
func halves(w *engine.Work, s *resample.Scaling) bool {
	return s.Filter == resample.Box && s.Turn == 0 && w.SourceWidth-w.Width == w.Width && w.SourceHeight-w.Height == w.Height
}

// halved adds the sources for two rows of pixels of 1, 2 or 4 bytes, and returns their means.
func halved(p *engine.Plan, pixelSize int) engine.Buffer {
	return p.Apply(kernel.Halve(pixelSize), sources(p, 2, 2*8*pixelSize)...)
}

// newHalver returns the routine for steps that start with [halved].
func newHalver(s *resample.Scaling, steps func(p *engine.Plan) []engine.Buffer) engine.Routine {
	p := newPlan(s, steps)
	if len(p.Steps()) > 1 {
		return p
	}
	return halver{p}
}

// halver runs a plan that is only the kernel. It always prefetches the next two rows,
// which the runner would not for a part as small as an encoder takes.
type halver struct{ *engine.Plan }

func (h halver) Run(w *engine.Work, piece engine.Piece) int {
	const longestCall = 32 << 10 // bytes, since assembly cannot be preempted
	bits, _ := h.Bits()
	whole := piece.Width &^ (kernel.BlockLanes - 1)
	dst, top, bottom, size := &w.Dst[0], &w.Src[0], &w.Src[1], whole*bits/8
	op, call := &h.Steps()[0].Op, kernel.Hide(&kernel.Call{InputAhead: top.Pitch, OutputAhead: dst.Pitch})
	for y := range piece.Height {
		for at := 0; at < size; at += longestCall {
			n := min(size-at, longestCall)
			call.Operand[0] = dst.Bytes[dst.Start+y*dst.Pitch+at:][:n]
			call.Operand[1] = top.Bytes[top.Start+y*top.Pitch+2*at:][:2*n]
			call.Operand[2] = bottom.Bytes[bottom.Start+y*bottom.Pitch+2*at:][:2*n]
			op.Run(int(h.Tier), call)
		}
		if whole < piece.Width {
			h.Plan.Run(w, engine.Piece{X: whole, Y: y, Width: piece.Width - whole, Height: 1})
		}
	}
	return piece.Width
}

func (s *stream) runHalving(w *engine.Work, window image.Rectangle) {
	if s.encoder == nil {
		s.halvePart(w, window)
		return
	}
	// Two rows at a time stay in the first-level cache on their way to the encoder.
	const columns, rows = 2048, 2
	phase := s.scaling.CutPhase
	for y := window.Min.Y - (window.Min.Y+phase.Y)&1; y < window.Max.Y; y += rows {
		for x := window.Min.X - (window.Min.X+phase.X)&1; x < window.Max.X; x += columns {
			s.halvePart(w, image.Rect(x, y, x+columns, y+rows).Intersect(window))
		}
	}
}

func (s *stream) halvePart(w *engine.Work, part image.Rectangle) {
	step := engine.Work{Routine: s.halve}
	for row := range 2 {
		step.Src[row] = s.from[0].at(&w.Src, part.Min.Mul(2).Add(image.Pt(0, row)))
		step.Src[row].Pitch *= 2
	}
	s.write(w, &step, part)
}

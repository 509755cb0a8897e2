package engine

import (
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// Warmth says how far a work relies on its buffers being in the last-level cache, as
// a frame that passes from one call to the next mostly is.
type Warmth uint8

// The degrees of warmth.
const (
	// Cold runs a large work as if it came from memory.
	Cold Warmth = iota
	// Warm has large tiles, since calling the steps then costs more than waiting does.
	Warm
	// Hot also does not prefetch. For kernels that do little but move bytes, the cache's
	// bandwidth is the limit, and prefetching takes a tenth of it.
	Hot
)

// FitsCache returns warmth if a routine's work is small enough for the last-level cache,
// and else Cold.
func (w *Work) FitsCache(r Routine, warmth Warmth) Warmth {
	if w.Stream || w.Elements() < FarBytes/(16*MaxPlanes) { // too small to be far, whatever its elements
		return Cold
	}
	if dst, src := r.Bits(); int64(w.Elements())*int64(dst+src) > 8*warmBytes {
		return Cold
	}
	return warmth
}

// RunPlan does all of a work of one slice that a routine has made up for a plan. It
// joins the rows if it can.
func (w *Work) RunPlan() {
	w.JoinRows()
	p := w.Plan
	if w.Warmth != Hot || w.Height > 1 || len(p.steps) > 1 || p.steps[0].Kernel != copyOp.Kernel {
		p.Run(w, Piece{Width: w.Width, Height: w.Height})
		return
	}
	dst, src := w.Dst[0].Bytes[w.Dst[0].Start:], w.Src[0].Bytes[w.Src[0].Start:]
	for done, size := 0, w.Width*p.planeBits[0]/8; done < size; done += chunkBytes {
		kernel.CopyLong(int(p.Tier), dst[done:size], src[done:min(done+chunkBytes, size)])
	}
}

// runHotRows is runRows for a hot work. It takes a chunk of rows at a time, so that the
// scheduler can take over between them.
func (p *Plan) runHotRows(w *Work, piece Piece) {
	for rows, end := p.pace.chunk/piece.Width, piece.Y+piece.Height; piece.Y < end; piece.Y += rows {
		piece.Height = min(rows, end-piece.Y)
		p.slideDown(w, piece)
	}
}

// slideDown moves each operand to the next row with one store. Stores leave in order, so
// those between two calls wait behind the kernel's and hold its next ones up.
//
//go:noinline
func (p *Plan) slideDown(w *Work, piece Piece) {
	var state kernel.Call
	var planes [kernel.MaxOperands]*Plane
	s, c, last := &p.steps[0], kernel.Hide(&state), piece.Y+piece.Height-1
	for i, at := range s.places[:s.operands] {
		plane, size := w.plane(at.plane), piece.Width>>3*int(at.bits)
		row := func(y int) []byte {
			return slices.Clip(plane.Bytes)[plane.Offset(piece.X, y, piece.Z, int(at.bits)):][:size:size]
		}
		_ = row(last) // all rows lie between this and the first, so all are within the plane
		planes[i], state.Operand[i] = plane, row(piece.Y)
	}
	for y := piece.Y; ; y++ {
		s.Run(int(p.Tier), c)
		if y == last {
			return
		}
		for i, plane := range planes[:s.operands] {
			if (y+1)&(1<<(plane.Shift&7)-1) == 0 {
				slide(&c.Operand[i], plane.Pitch) // through the hidden call, or the buffers would escape
			}
		}
	}
}

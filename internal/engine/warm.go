package engine

import "github.com/bufcast/bufcast/internal/kernel"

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

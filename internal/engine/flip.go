package engine

// FlipsInPlace reports whether one row of w would overwrite the source of another.
func (w *Work) FlipsInPlace() bool { return w.InPlace && w.Plan != nil && w.Src[0].Pitch < 0 }

// TakeSwaps takes the flip out of a work that [Work.FlipsInPlace]. It returns the
// work that exchanges the rows, which must be done first.
func (w *Work) TakeSwaps() Work {
	swaps := *w
	swaps.Plan, swaps.Routine, swaps.Height = nil, rowSwapper{w.Plan}, w.Height/2
	w.Src[0].Start, w.Src[0].Pitch = w.Dst[0].Start, w.Dst[0].Pitch
	return swaps
}

// rowSwapper exchanges the destination's rows with the source's. Its plan gives
// only the size of an element.
type rowSwapper struct{ *Plan }

func (s rowSwapper) Run(w *Work, piece Piece) int {
	var spare [4096]byte
	bits, _ := s.Bits()
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		a := w.Dst[0].Bytes[w.Dst[0].Offset(piece.X, y, piece.Z, bits):][:bits/8*piece.Width]
		b := w.Src[0].Bytes[w.Src[0].Offset(piece.X, y, piece.Z, bits):]
		for len(a) > 0 {
			n := copy(spare[:], a)
			copy(a[:n], b)
			copy(b, spare[:n])
			a, b = a[n:], b[n:]
		}
	}
	return piece.Width
}

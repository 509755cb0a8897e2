package engine

// Piece is a rectangle of a work's elements, in slice Z.
type Piece struct{ X, Y, Z, Width, Height int }

// Unit says where a work may be cut. The zero value allows a cut between any two
// rows, and within a row at a multiple of 8 elements.
type Unit struct {
	// Rows, if set, keeps each row whole, and row y with the one above it unless
	// y + Phase is a multiple of Rows.
	Rows, Phase int
}

// Pieces is a work cut into bands of rows, or its long rows cut into runs.
type Pieces struct {
	work          *Work
	width, height int // of a whole piece
	across, down  int // pieces in a slice
}

// Cut returns pieces of at most the given number of elements, a multiple of 8,
// or of one [Unit] if that is more. Unless [Work.InOrder], they may run at the
// same time.
func (w *Work) Cut(elements int) Pieces {
	if w.Elements() == 0 {
		return Pieces{work: w}
	}
	p := Pieces{work: w, width: min(w.Width, elements), height: max(elements/w.Width, 1)}
	if rows := w.Unit.Rows; rows > 0 {
		p.width, p.height = w.Width, max(p.height/rows, 1)*rows
	}
	p.across, p.down = (w.Width-1)/p.width+1, (w.Height+w.Unit.Phase-1)/p.height+1
	return p
}

// Len returns the number of pieces.
func (p Pieces) Len() int { return p.across * p.down * max(p.work.Depth, 1) }

// At returns piece i. They are in the order of the elements.
func (p Pieces) At(i int) Piece {
	x, y, z := i%p.across*p.width, i/p.across%p.down*p.height-p.work.Unit.Phase, i/p.across/p.down
	return Piece{x, max(y, 0), z, min(p.width, p.work.Width-x), min(p.height, p.work.Height-y) + min(y, 0)}
}

// InOrder reports whether the pieces of w must run one after another. In place,
// the source must stay whole from a rejected element on.
func (w *Work) InOrder() bool { return w.InPlace && w.Explainer != nil }

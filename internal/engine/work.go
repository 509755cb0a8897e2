package engine

import "github.com/bufcast/bufcast/internal/kernel"

// Work is a conversion that has been checked: what to do, where its elements
// lie, how many there are, and where it may be cut.
//
// The function that declares a Work sets the Bytes of its planes, and a check
// fills in the rest. A slice that is stored through a pointer would move the
// caller's buffer to the heap, and a Work is too large to return from a short call.
type Work struct {
	// Plan converts a row. It is nil if only the Routine knows how.
	Plan *Plan
	// Routine, if set, runs on the processor in place of the plan.
	Routine Routine
	// Explainer is set if the plan can reject an element. The work is then one row.
	Explainer Explainer

	Dst, Src [MaxPlanes]Plane
	Scales   Scales

	Width, Height, Depth int // a Depth of 0 means 1
	Unit                 Unit
	// SourceWidth and SourceHeight are set only for a routine that resizes.
	SourceWidth, SourceHeight int

	// InPlace says that a destination is exactly a source.
	InPlace bool
	// Scattered says that the output is not written in the order of its bytes.
	Scattered bool
	// Stream asks for stores that pass the cache by. [Work.Prepare] decides it.
	Stream bool
	// Warmth is how a routine asks its plans to run a work that [Work.FitsCache].
	Warmth Warmth
}

// Plane says where the rows of one source or destination lie. Row y of slice z
// starts at Bytes[Start + z*SlicePitch + (y>>Shift)*Pitch].
type Plane struct {
	Bytes                    []byte // nil in a device's memory
	Start, Pitch, SlicePitch int    // Pitch is negative if the rows are flipped
	Shift                    uint8
}

// Offset returns where an element of the given size starts.
func (p *Plane) Offset(x, y, z, bits int) int {
	return p.Start + z*p.SlicePitch + y>>(p.Shift&7)*p.Pitch + x>>3*bits + x&7*bits>>3
}

// A Routine converts any piece of a work. A [Plan] is the simplest. Others
// choose among several plans as they go, as scales and the edges of frames need.
// Routines are shared, and must keep no pointer into a work.
type Routine interface {
	// Run returns the piece's width, or how many elements precede a rejected one.
	Run(w *Work, piece Piece) int
	// Bits returns the size of an element, over all destinations and all sources.
	Bits() (dst, src int)
}

// An Explainer words the error for the rejected element with the given index.
// The source starts at the byte that holds it.
type Explainer interface {
	Explain(w *Work, index int, source []byte) error
}

// routine may be given only a hidden work: see [kernel.Hide].
func (w *Work) routine() Routine {
	if w.Routine != nil {
		return w.Routine
	}
	return w.Plan
}

// Elements returns how many elements w converts.
func (w *Work) Elements() int { return w.Width * w.Height * max(w.Depth, 1) }

// Bits returns the size of an element, over all destinations and all sources.
func (w *Work) Bits() (dst, src int) { return kernel.Hide(w).routine().Bits() }

// Run does all of w on the calling goroutine. It returns the number of elements,
// or of those before a rejected one.
func (w *Work) Run() (int, error) {
	if w.Elements() == 0 {
		return 0, nil
	}
	if w.FlipsInPlace() {
		swaps := w.TakeSwaps()
		if _, err := swaps.Run(); err != nil {
			return 0, err
		}
	}
	w.Prepare()
	for z := range max(w.Depth, 1) {
		if done, err := w.RunPiece(Piece{Z: z, Width: w.Width, Height: w.Height}); err != nil {
			return done, err
		}
	}
	return w.Elements(), nil
}

// Prepare settles what holds for all pieces of w. It comes before [Work.Cut].
func (w *Work) Prepare() {
	w.JoinRows()
	w.Stream = w.worthStreaming(StreamBytes)
	if w.Scattered {
		w.PrepareScattered()
	}
}

// RunPiece does a piece of w. It returns the piece's width, or how many of its
// elements precede a rejected one.
func (w *Work) RunPiece(piece Piece) (int, error) {
	hidden := kernel.Hide(w)
	done := hidden.routine().Run(hidden, piece)
	if done == piece.Width {
		return done, nil
	}
	_, bits := w.Bits()
	src, index := &hidden.Src[0], piece.X+done
	return done, hidden.Explainer.Explain(hidden, index, src.Bytes[src.Offset(index, 0, 0, bits):])
}

// Read does a piece of a work that rejects nothing, into tightly packed rows of
// dst in place of its own destination.
func (w Work) Read(dst []byte, piece Piece) Plane {
	hidden := kernel.Hide(&w)
	routine := hidden.routine()
	bits, _ := routine.Bits()
	rows := Plane{Bytes: dst, Pitch: piece.Width * bits / 8}
	w.Dst[0] = rows
	w.Dst[0].Start = -rows.Offset(piece.X, piece.Y, piece.Z, bits)
	routine.Run(hidden, piece)
	return rows
}

// JoinRows makes one of slices, and then of rows, that follow each other evenly
// in every plane of a plan.
func (w *Work) JoinRows() {
	if w.Routine != nil || w.Height == 1 && w.Depth <= 1 {
		return
	}
	evenSlices := true
	for _, i := range w.Plan.planes {
		plane := w.plane(i)
		evenSlices = evenSlices && plane.SlicePitch == w.Height*plane.Pitch
	}
	if evenSlices && w.Depth > 1 {
		w.Height, w.Depth = w.Height*w.Depth, 1
	}
	joined := w.Plan.JoinRows(w, Piece{Width: w.Width, Height: w.Height})
	w.Width, w.Height = joined.Width, joined.Height
}

// JoinRows returns a piece of w as one row, if its rows follow each other in every plane.
func (p *Plan) JoinRows(w *Work, piece Piece) Piece {
	for _, i := range p.planes {
		if plane, bits := w.plane(i), p.planeBits[i]; bits%8 != 0 || plane.Shift != 0 || plane.Pitch != bits/8*piece.Width {
			return piece
		}
	}
	piece.Width, piece.Height = piece.Width*piece.Height, 1
	return piece
}

// plane counts the destinations and then the sources, as a plan does.
func (w *Work) plane(i uint8) *Plane {
	if i < MaxPlanes {
		return &w.Dst[i]
	}
	return &w.Src[i%MaxPlanes]
}

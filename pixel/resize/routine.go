package resize

import (
	"image"
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/resample"
)

// resizer is the [engine.Routine] of all four functions. Sizes come with the work, so
// that a new size allocates nothing.
type resizer struct {
	streams          []stream
	dstBits, srcBits int
	// finish, if set, follows the streams of a piece.
	finish func(w *engine.Work, piece engine.Piece)
}

// stream is samples that are scaled together: all the channels of an image, or the luma
// or the chroma of a frame.
//
//	planes ─source→ interleaved samples ─scaling→ a plane for each ─store→ planes or encoder
type stream struct {
	// source lacks its size and its planes, unless it is a constant.
	source   resample.Source
	scaling  resample.Scaling // without its size
	from, to []place
	store    *engine.Plan
	// keeps says that store also reads its destination, after the channels, for the
	// samples there that are another stream's.
	keeps bool
	// halve, if set, does the work of the source, the scaling and store: see halve.go.
	halve engine.Routine
	// encoder, if set, writes the destination from what store makes.
	encoder engine.Routine
}

// place is where the elements of a plan's operand lie in a work's plane.
type place struct {
	plane       int
	start, size int // bytes before the first element of a row, and of each
}

// at returns the rows from an element on.
func (p place) at(planes *[engine.MaxPlanes]engine.Plane, corner image.Point) engine.Plane {
	rows := planes[p.plane]
	rows.Start += p.start + corner.Y*rows.Pitch + corner.X*p.size
	return rows
}

func (r *resizer) Bits() (dst, src int) { return r.dstBits, r.srcBits }

func (r *resizer) Run(w *engine.Work, piece engine.Piece) int {
	for i := range r.streams {
		s := &r.streams[i]
		window := s.scaling.Siting.Samples(image.Rect(piece.X, piece.Y, piece.X+piece.Width, piece.Y+piece.Height))
		if s.halve != nil {
			s.runHalving(w, window)
		} else {
			s.run(w, window)
		}
	}
	if r.finish != nil {
		r.finish(w, piece)
	}
	return piece.Width
}

func (s *stream) run(w *engine.Work, window image.Rectangle) {
	src, scaling := s.source, s.scaling
	scaling.Size = image.Pt(w.Width, w.Height)
	for i, p := range s.from {
		src.Src[i], src.Width, src.Height = p.at(&w.Src, image.Point{}), w.SourceWidth, w.SourceHeight
	}
	scaling.Run(&src, window, func(part image.Rectangle, planes [engine.MaxPlanes]engine.Plane) {
		s.write(w, &engine.Work{Routine: s.store, Src: planes}, part)
	})
}

// pixelsToEncode holds buffers for a part on its way to an encoder.
var pixelsToEncode = sync.Pool{New: func() any { return new([resample.MaxPartBytes + engine.LineBytes]byte) }}

// write runs a step, which has its routine and its sources, into a part of w's
// destination. No routine here rejects an element, so there are no errors.
func (s *stream) write(w *engine.Work, step *engine.Work, part image.Rectangle) {
	whole := engine.Piece{Width: part.Dx(), Height: part.Dy()}
	if s.encoder == nil {
		for i, p := range s.to {
			step.Dst[i] = p.at(&w.Dst, part.Min)
		}
		if s.keeps {
			step.Src[s.source.Channels] = step.Dst[0]
		}
		_, _ = step.RunPiece(whole)
		return
	}
	buffer := pixelsToEncode.Get().(*[resample.MaxPartBytes + engine.LineBytes]byte)
	defer pixelsToEncode.Put(buffer)
	bits, _ := step.Bits()
	step.Dst[0] = engine.Plane{Bytes: engine.Aligned(buffer[:]), Pitch: part.Dx() * bits / 8}
	_, _ = step.RunPiece(whole)

	encoding := engine.Work{Routine: s.encoder, Dst: w.Dst, Width: w.Width, Height: w.Height}
	encoding.Src[0] = step.Dst[0]
	encoding.Src[0].Start = -step.Dst[0].Offset(part.Min.X, part.Min.Y, 0, bits)
	_, _ = encoding.RunPiece(engine.Piece{X: part.Min.X, Y: part.Min.Y, Width: part.Dx(), Height: part.Dy()})
}

// newPlan returns the finished plan with the destinations that steps gives.
func newPlan(s *resample.Scaling, steps func(p *engine.Plan) []engine.Buffer) *engine.Plan {
	p := &engine.Plan{Tier: s.Tier}
	p.Finish(steps(p)...)
	return p
}

// sources adds a source for each channel, whose samples have the given bits.
func sources(p *engine.Plan, channels, bits int) (planes []engine.Buffer) {
	for range channels {
		planes = append(planes, p.Source(bits))
	}
	return planes
}

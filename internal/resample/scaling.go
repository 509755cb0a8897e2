package resample

import (
	"image"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/orient"
)

// MaxSide is the most pixels along a side, before and after scaling.
const MaxSide = 1 << 30

// MaxPartBytes bounds the size of a part, over all its planes.
const MaxPartBytes = partBytes

// Source is a picture that has been checked and is not empty.
type Source struct {
	// Work has the picture's size in pixels, and no destination. Its plan or routine
	// makes the samples. If it has neither, they are the rows of its first source.
	engine.Work
	Channels int  // 1 to 4, interleaved
	Floats   bool // little-endian float32, and else bytes; Nearest takes any 32 bits
	// WordMask, if set, says that samples are little-endian 16-bit words, and which bits count.
	WordMask uint16
	Siting   Siting
}

// Siting is for subsampled chroma, which lies at the centre of the pixels that share
// it. The zero value is a sample for each pixel.
type Siting struct {
	ShiftX, ShiftY uint8       // from a pixel's position to its sample's
	Phase          image.Point // the pixels before the first that share its sample
}

func (s Siting) sides(size image.Point) (x, y side) {
	return side{size.X, s.Phase.X, s.ShiftX}, side{size.Y, s.Phase.Y, s.ShiftY}
}

// Samples returns those that belong to a rectangle of pixels.
func (s Siting) Samples(pixels image.Rectangle) image.Rectangle {
	r := pixels.Add(s.Phase)
	return image.Rect(r.Min.X>>s.ShiftX, r.Min.Y>>s.ShiftY, (r.Max.X-1)>>s.ShiftX+1, (r.Max.Y-1)>>s.ShiftY+1)
}

// Scaling says what to make of a source.
type Scaling struct {
	Turn   orient.Orientation // comes first
	Size   image.Point        // in pixels
	Siting Siting
	Filter Filter
	// NoAntialias keeps the filter at its own width when the picture shrinks.
	NoAntialias bool
	// Rounded makes bytes of a source of bytes. Otherwise the results are floats, on the
	// scale of the source's samples.
	Rounded bool
	// Parts are cut only where a coordinate plus CutPhase is even, which keeps together
	// the pixels that will share chroma.
	CutPhase image.Point
	Tier     asm.Tier
}

// A Sink takes a part of the result, with a plane for each channel. The planes start at
// the part's corner, and are valid until it returns.
type Sink func(part image.Rectangle, planes [engine.MaxPlanes]engine.Plane)

// Run gives the sink all the samples inside a window of the result, which is not
// empty, a part at a time. No sample depends on the window.
func (s *Scaling) Run(src *Source, window image.Rectangle, sink Sink) {
	r := resampler{buffers: pool.Get().(*buffers), src: kernel.Hide(src), tier: int(s.Tier), rounded: s.Rounded}
	defer pool.Put(r.buffers)
	r.setUp(s)
	if r.acrossFirstIsWasteful() {
		r.runDownFirst(*s, window, sink)
	} else {
		r.run(window, s.CutPhase, sink)
	}
}

func (r *resampler) run(window image.Rectangle, cutPhase image.Point, sink Sink) {
	columns, rows := span{window.Min.X, window.Max.X}, span{window.Min.Y, window.Max.Y}
	r.lastColumn = r.across.inOrder(columns, r.across.results).end
	r.lastRow = r.down.inOrder(rows, r.down.results).end
	for strip := range r.across.cut(columns, r.stripColumns(), cutPhase.X) {
		r.startStrip(r.across.inOrder(strip, r.across.results))
		for part := range r.down.cut(rows, r.partRows(), cutPhase.Y) {
			sink(image.Rect(strip.start, part.start, strip.end, part.end), r.scaleDown(r.down.inOrder(part, r.down.results)))
		}
	}
}

package resize

import (
	"image"
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/yuvfmt"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// frameSide says where the samples of a frame lie.
type frameSide struct {
	*yuvfmt.Layout
	phase     image.Point
	pixelBits int // over all planes
}

func newFrameSide(f *yuv.Frame, pixelBits int) frameSide {
	return frameSide{yuvfmt.Of(f.Layout), f.Phase(), pixelBits}
}

func (f frameSide) siting(component int) resample.Siting {
	if component == yuvfmt.Y {
		return resample.Siting{}
	}
	return resample.Siting{ShiftX: f.ShiftX, ShiftY: f.ShiftY, Phase: f.phase}
}

// places returns each plane that holds some of the components. An element is one of
// their samples, with all that lies between it and the next.
func (f frameSide) places(components []int) (all []place) {
	for _, component := range components {
		c := f.Components[component]
		p := place{plane: c.Plane, size: c.Step}
		if component == yuvfmt.Y && f.IsPacked() {
			p.start = f.phase.X * c.Step
		}
		all = append(all, p)
	}
	return slices.Compact(all)
}

func (f frameSide) sharesChromaPlane() bool {
	return f.Components[yuvfmt.U].Plane == f.Components[yuvfmt.V].Plane
}

// frameRequest is everything that the routine between two frames depends on.
type frameRequest struct {
	scaling          resample.Scaling
	to, from         frameSide
	levels           yuv.Range
	halves, evenSize bool // the size is that of the destination
	spareLuma        bool
}

func (r frameRequest) build() *resizer {
	routine := &resizer{streams: []stream{r.stream(yuvfmt.Y)}, dstBits: r.to.pixelBits, srcBits: r.from.pixelBits}
	switch {
	case r.to.IsGray():
	case r.from.IsGray():
		routine.streams = append(routine.streams, r.neutralChroma())
	case r.from.sharesChromaPlane() || r.to.sharesChromaPlane():
		order := r.from.ChromaOrder()
		routine.streams = append(routine.streams, r.stream(order[:]...))
	default:
		routine.streams = append(routine.streams, r.stream(yuvfmt.U), r.stream(yuvfmt.V))
	}
	if r.spareLuma {
		routine.finish = r.to.repeatLastLuma
	}
	return routine
}

// repeatLastLuma fills the spare sample that a packed row of odd width ends with.
func (f frameSide) repeatLastLuma(w *engine.Work, piece engine.Piece) {
	luma, c := f.places([]int{yuvfmt.Y})[0], f.Components[yuvfmt.Y]
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		row := luma.at(&w.Dst, image.Pt(w.Width-1, y))
		last := row.Bytes[row.Start+c.Offset:]
		copy(last[c.Step:], last[:f.SampleSize()])
	}
}

// stream scales the components together, as its channels in that order.
func (r *frameRequest) stream(components ...int) stream {
	s := stream{from: r.from.places(components)}
	s.source.Channels, s.source.Siting = len(components), r.from.siting(components[0])
	if r.from.Bits > 8 {
		s.source.WordMask = uint16(r.from.Largest() << r.from.Shift)
	}
	direct := len(s.from) == 1 && s.from[0].size == len(components)*r.from.SampleSize()
	if !direct {
		s.source.Plan = newPlan(&r.scaling, func(p *engine.Plan) []engine.Buffer { return []engine.Buffer{r.load(p, components)} })
	}
	if r.from.HasGaps() && components[0] != yuvfmt.Y {
		s.source.Routine = gappedReader{s.source.Plan}
	}
	r.planStore(&s, components, r.from.Depth)

	// Chroma halves with its picture if both lie alike, and no sample hangs over an edge.
	alike := s.source.Siting == s.scaling.Siting && s.source.Siting.Phase == image.Point{} && (r.evenSize || s.source.Siting == resample.Siting{})
	if r.halves && alike && direct && s.scaling.Rounded && !s.keeps {
		s.halve = newHalver(&r.scaling, func(p *engine.Plan) []engine.Buffer {
			means := halved(p, len(components))
			if len(s.to) == 1 && slices.Equal(r.to.inOrder(components), components) {
				return []engine.Buffer{means}
			}
			return r.to.arrange(p, components, p.Split(means, len(components), 8))
		})
	}
	return s
}

// neutralChroma scales a picture of one colourless pixel.
func (r *frameRequest) neutralChroma() stream {
	var s stream
	s.source.Src[0].Bytes, s.source.Width, s.source.Height, s.source.Channels = []byte{128, 128}, 1, 1, 2
	r.planStore(&s, []int{yuvfmt.U, yuvfmt.V}, yuvfmt.Depth{Bits: 8})
	return s
}

// load returns the source's components in turn.
func (r *frameRequest) load(p *engine.Plan, components []int) engine.Buffer {
	size, places := r.from.SampleSize(), r.from.places(components)
	var picked []engine.Buffer
	for _, place := range places {
		var samples kernel.ByteMap
		for _, component := range components {
			if c := r.from.Components[component]; c.Plane == place.plane {
				samples.Take(c.Offset, size)
			}
		}
		picked = append(picked, p.Shuffle(p.Source(8*place.size), samples))
	}
	return p.Merge(8*size, picked...)
}

// planStore gives s its destination, for channels that hold samples of the given depth.
func (r *frameRequest) planStore(s *stream, components []int, from yuvfmt.Depth) {
	s.scaling, s.to, s.keeps = r.scaling, r.to.places(components), r.to.IsPacked()
	s.scaling.Siting, s.scaling.Rounded = r.to.siting(components[0]), from.Bits == 8 && r.to.Bits == 8
	s.store = newPlan(&r.scaling, func(p *engine.Plan) []engine.Buffer {
		if s.scaling.Rounded {
			return r.to.arrange(p, components, sources(p, len(components), 8))
		}
		planes, largest := sources(p, len(components), 32), float64(r.to.Largest())
		field := kernel.Field{Shift: r.to.Shift, Integer: kernel.Integer{Bits: r.to.Bits}}
		for i, samples := range planes {
			slope, offset := yuvChecks.Rescale(r.levels, components[i], r.to.Bits, from.Bits)
			fractions := p.Apply(kernel.MixColours([3]float64{math.Ldexp(slope, -from.Shift) / largest}, offset/largest), samples, samples, samples)
			words := p.Apply(kernel.FloatToField(kernel.Place{Field: field}, true), fractions, fractions)
			planes[i] = p.Resize(words, r.to.SampleSize())
		}
		return r.to.arrange(p, components, planes)
	})
}

// inOrder returns the components as one plane holds them.
func (f frameSide) inOrder(components []int) []int {
	return slices.SortedFunc(slices.Values(components), func(a, b int) int { return f.Components[a].Offset - f.Components[b].Offset })
}

// arrange returns the elements of the frame's planes, given the samples of each
// component. For a packed layout it adds a source, with the elements as they were.
func (f frameSide) arrange(p *engine.Plan, components []int, samples []engine.Buffer) []engine.Buffer {
	places, size := f.places(components), f.SampleSize()
	if len(places) > 1 {
		return samples
	}
	lanes := make([]engine.Buffer, places[0].size/size)
	if f.IsPacked() {
		lanes = p.Split(p.Source(8*places[0].size), len(lanes), 8*size)
	}
	for i, component := range components {
		lanes[f.Components[component].Offset/size] = samples[i]
	}
	return []engine.Buffer{p.Merge(8*size, lanes...)}
}

// gappedReader runs a plan on Android's planes of chroma, whose rows may lack the gap
// after their last sample.
type gappedReader struct{ *engine.Plan }

func (g gappedReader) Run(w *engine.Work, piece engine.Piece) int {
	body, last := piece, piece.X+piece.Width-1
	body.Width--
	g.Plan.Run(w, body)
	bits, _ := g.Bits()
	for y := piece.Y; y < piece.Y+piece.Height; y++ {
		for channel := range bits / 8 {
			dst, src := &w.Dst[0], &w.Src[channel]
			dst.Bytes[dst.Offset(last, y, 0, bits)+channel] = src.Bytes[src.Offset(last, y, 0, 16)]
		}
	}
	return piece.Width
}

package resize

import (
	"slices"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/internal/resample"
)

// pictureRequest is everything that the routine between two pixel formats depends on.
// A frame on either side has a format that its decoder makes or its encoder takes.
type pictureRequest struct {
	scaling          resample.Scaling
	to, from         pixelfmt.Format
	decoder, encoder engine.Routine
	// A side with a curve holds sRGB, and what is filtered is linear light.
	toCurve, fromCurve bool
	// keepsAlpha says that the source has alpha beside its colour, and the destination
	// takes it. weighs says that colour must first be multiplied by it.
	keepsAlpha, weighs bool
	halves             bool
}

func (r pictureRequest) build() *resizer {
	s := wholePixels(r.scaling, r.to, r.from)
	s.source.Routine, s.encoder = r.decoder, r.encoder
	if r.decoder != nil {
		s.from = []place{{plane: 0}, {plane: 1}, {plane: 2}}
	}
	if pixelplan.HoldsBytes(r.to) && pixelplan.HoldsBytes(r.from) && !r.toCurve && !r.fromCurve && !r.weighs {
		r.planBytes(&s)
	} else {
		r.planFloats(&s)
	}
	routine := &resizer{streams: []stream{s}, dstBits: 8 * r.to.Layout().Size, srcBits: 8 * r.from.Layout().Size}
	if r.encoder != nil {
		routine.dstBits, _ = r.encoder.Bits()
	}
	return routine
}

// wholePixels starts the one stream between two images.
func wholePixels(scaling resample.Scaling, to, from pixelfmt.Format) stream {
	return stream{scaling: scaling, from: []place{{size: from.Layout().Size}}, to: []place{{size: to.Layout().Size}}}
}

// convert adds steps for a pair of formats that the rules allow.
func convert(p *engine.Plan, in engine.Buffer, to, from pixelfmt.Format, curve bool) []engine.Buffer {
	choice := pixelplan.KeepEncoding
	if curve {
		choice = pixelplan.ApplyCurve
	}
	out, _ := pixelplan.Convert(p, in, to, from, choice)
	return []engine.Buffer{out}
}

// planBytes scales the source's own bytes, and converts the result.
func (r *pictureRequest) planBytes(s *stream) {
	from := r.from.Layout()
	s.source.Channels, s.scaling.Rounded = from.Size, true
	s.store = newPlan(&s.scaling, func(p *engine.Plan) []engine.Buffer {
		planes := sources(p, from.Size, 8)
		if r.keepsAlpha && r.from.IsPremultiplied() && r.scaling.Filter.Overshoots() {
			// Colour above its alpha would overflow when it is composited.
			withAlpha(p, kernel.LeastBytes(), planes, from)
		}
		return convert(p, p.Merge(8, planes...), r.to, r.from, false)
	})
	if r.halves && from.Size != 3 {
		s.halve = newHalver(&s.scaling, func(p *engine.Plan) []engine.Buffer { return convert(p, halved(p, from.Size), r.to, r.from, false) })
	}
}

// withAlpha replaces each plane of colour with what op makes of it and alpha.
func withAlpha(p *engine.Plan, op kernel.Op, planes []engine.Buffer, l *pixelfmt.Layout) {
	alpha := int(l.Find(pixelfmt.Alpha) - pixelfmt.X)
	for i := range planes {
		if i != alpha {
			planes[i] = p.Apply(op, planes[i], planes[alpha])
		}
	}
}

// planFloats scales floats, whose colour is premultiplied if alpha is kept.
func (r *pictureRequest) planFloats(s *stream) {
	from := r.from.Layout()
	working := floatFormat(from, r.keepsAlpha)
	if r.weighs || r.from.IsPremultiplied() {
		working = working.Premultiplied()
	}
	s.source.Channels, s.source.Floats = len(working.Layout().Fields()), true
	if working != r.from {
		s.source.Plan = newPlan(&s.scaling, func(p *engine.Plan) []engine.Buffer {
			return convert(p, p.Source(8*from.Size), working, r.from, r.fromCurve)
		})
	}
	s.store = newPlan(&s.scaling, func(p *engine.Plan) []engine.Buffer {
		planes := sources(p, s.source.Channels, 32)
		if (from.Kind == pixelfmt.Unorm || r.decoder != nil) && r.scaling.Filter.Overshoots() {
			// Dividing comes before clamping, so that an edge of alpha leaves colour as it is.
			if r.keepsAlpha && working.IsPremultiplied() {
				withAlpha(p, kernel.DivideAlpha(), planes, working.Layout())
				working = working.Straight()
			}
			planes = clamped(p, planes)
		}
		return convert(p, p.Merge(32, planes...), r.to, working, r.toCurve)
	})
}

// clamped limits planes of floats to between 0 and 1.
func clamped(p *engine.Plan, planes []engine.Buffer) (out []engine.Buffer) {
	for three := range slices.Chunk(planes, 3) {
		out = append(out, p.ApplyAll(kernel.ClampColours(), slices.Repeat(three, 3)[:3]...)[:len(three)]...)
	}
	return out
}

// verbatimRequest is a [pictureRequest] for Nearest, which moves pixels of any format
// as they are, and then converts them.
type verbatimRequest struct {
	scaling  resample.Scaling
	to, from pixelfmt.Format
	curve    pixelplan.Curve
}

func (r verbatimRequest) build() *resizer {
	s, size := wholePixels(r.scaling, r.to, r.from), r.from.Layout().Size
	laneSize := 1
	if size > engine.MaxPlanes {
		laneSize = 4
	}
	s.source.Channels, s.source.Floats, s.scaling.Rounded = ceil.Div(size, laneSize), laneSize == 4, laneSize == 1
	if padded := s.source.Channels * laneSize; padded > size {
		s.source.Plan = newPlan(&s.scaling, func(p *engine.Plan) []engine.Buffer { return []engine.Buffer{p.Resize(p.Source(8*size), padded)} })
	}
	s.store = newPlan(&s.scaling, func(p *engine.Plan) []engine.Buffer {
		pixels := p.Resize(p.Merge(8*laneSize, sources(p, s.source.Channels, 8*laneSize)...), size)
		out, _ := pixelplan.Convert(p, pixels, r.to, r.from, r.curve) // the plain conversion has been checked
		return []engine.Buffer{out}
	})
	return &resizer{streams: []stream{s}, dstBits: 8 * r.to.Layout().Size, srcBits: 8 * size}
}

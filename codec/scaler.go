package codec

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
)

// scaling is a conversion that multiplies or divides.
type scaling struct {
	conversion
	variant variant
}

// scaler is the [engine.Routine] of a scaling. It goes through the elements in
// stretches, spreads out the scales of each, and takes the fastest plan that
// gives the general one's bits for those scales.
type scaler struct {
	scaling
	general *engine.Plan
	// fused takes scales below fusedLimit, which is 0 if there is no such plan.
	fused      *engine.Plan
	fusedLimit uint32
	tables     *tablePlans // nil unless the formats allow tables
}

func newScaler(c scaling) *scaler {
	s := &scaler{scaling: c, general: c.build(c.variant), fusedLimit: c.fusedLimit()}
	if s.fusedLimit > 0 {
		s.fused, s.tables = c.build(multiplyFused), c.buildTablePlans()
	}
	return s
}

// fusedLimit returns the bits of the largest scale that the fused kernel may
// take, or 0 if there is no such kernel. Under Strict nothing may overflow.
func (c scaling) fusedLimit() uint32 {
	to, from := c.to.layout(), c.from.layout()
	switch {
	case c.variant != multiply || !c.from.IsFloat() || c.from.Bits() > 8 || c.from == E8M0 || to.Bits() <= 8 || to.Bits() > 32:
		return 0
	case c.option == Strict:
		return math.Float32bits(float32(to.Value(to.Largest())/from.Value(from.Largest()))) - 1
	}
	return math.Float32bits(math.MaxFloat32)
}

func (s *scaler) Bits() (dst, src int) { return s.general.Bits() }

func (s *scaler) Run(w *engine.Work, piece engine.Piece) int {
	var groups groupBuffer
	stretch := engine.Work{Stream: w.Stream}
	stretch.Src[1].Bytes = groups[:]
	for at, end := piece.X, piece.X+piece.Width; at < end; {
		// A stretch whose scales repeat becomes rows that share them.
		length, rows := period(&w.Scales, at, end-at)
		width, widest := groups.spread(&w.Scales, at, length)
		fused := widest < s.fusedLimit
		if width < length || s.option == Strict && !fused { // a plan that stops does not say in which row
			rows = 1
		}
		stretch.Dst[0] = engine.Plane{Bytes: w.Dst[0].Bytes[s.to.bytesFor(at):], Pitch: int(s.to.bytesFor(width))}
		stretch.Src[0] = engine.Plane{Bytes: w.Src[0].Bytes[s.from.bytesFor(at):], Pitch: int(s.from.bytesFor(width))}
		done := s.runStretch(&stretch, engine.Piece{Width: width, Height: rows}, fused)
		at += done * rows
		if s.to.Bits() == 4 && at%2 == 1 {
			// The spare half of the last byte is zero, not zero times a scale.
			w.Dst[0].Bytes[at/2] &= 0x0f
		}
		if done == width {
			continue
		}
		// The plan cannot tell an overflow of float32 from an Inf in the source.
		value := s.from.valueOf(at, w.Src[0].Bytes[w.Src[0].Offset(at, 0, 0, s.from.Bits()):])
		if !math.IsInf(value, 0) || !w.Scales.KeepsInf {
			return at - piece.X
		}
		infinite := [1]float32{float32(s.apply(value, w.Scales.At(at)))}
		conversion{to: s.to, from: FormatOf[float32]()}.planned().plan.RunRow(w.Dst[0].Bytes[s.to.bytesFor(at):], bytesOf(infinite[:]), 1)
		at++
	}
	return piece.Width
}

func (s *scaler) runStretch(stretch *engine.Work, size engine.Piece, fused bool) int {
	if !fused {
		return s.general.Run(stretch, size)
	}
	if plan := s.tables.choose(stretch, size); plan != nil {
		return s.tables.run(plan, stretch, size)
	}
	return s.fused.Run(stretch, size)
}

func (c scaling) apply(value float64, scale float32) float64 {
	if c.variant == divide {
		return value / float64(scale)
	}
	return value * float64(scale)
}

// Explain implements [engine.Explainer].
func (s *scaler) Explain(w *engine.Work, index int, source []byte) error {
	return &RangeError{index, s.apply(s.from.valueOf(index, source), w.Scales.At(index)), s.to}
}

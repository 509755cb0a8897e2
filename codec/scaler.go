package codec

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// scaler is the [engine.Routine] of a scaling. It goes through the elements in
// stretches, spreads out the terms of each, and takes the fastest plan that gives
// the general one's bits for those terms.
type scaler struct {
	scaling
	general *engine.Plan // for other devices: forEach, or forGroup if that has only scales

	forEach    *engine.Plan
	eachKind   kernel.Terms
	forGroup   *engine.Plan // nil for steps in float64
	groupTerms int          // that any plan for groups reads

	// These are for groups too, and nil unless the formats allow them.
	smallInt, plainSmallInt, float8 *engine.Plan
	hints                           kernel.Op // for plainSmallInt, if that quantizes
	tables                          *tablePlans
	codeTable                       *codeTablePlans
	largestForFloat8                uint32 // the bits of a scale
}

func newScaler(c scaling) *scaler {
	s := &scaler{scaling: c, eachKind: kernel.FloatForEach, groupTerms: engine.Terms}
	if c.inFloat64() {
		s.eachKind = kernel.DoubleForEach
	}
	s.forEach = c.buildGeneral(s.eachKind)
	s.general = s.forEach
	switch {
	case c.onlyScales():
		s.forGroup, s.smallInt = c.build(c.variant), c.buildSmallInt(false)
		if s.general = s.forGroup; s.smallInt == nil {
			s.groupTerms = 1
		}
	case !c.inFloat64():
		s.forGroup, s.smallInt = c.buildGeneral(kernel.FloatForGroup), c.buildSmallInt(false)
	}
	if s.smallInt != nil {
		s.plainSmallInt, s.codeTable = c.buildSmallInt(true), c.buildCodeTablePlans()
		if c.variant == divide {
			s.hints = kernel.QuantizeHints(c.wholeCodes().integer(), c.from.layout())
		}
	}
	if s.largestForFloat8 = c.float8Limit(); s.largestForFloat8 > 0 {
		s.float8, s.tables = c.build(multiplyFused), c.buildTablePlans()
	}
	return s
}

func (s *scaler) Bits() (dst, src int) { return s.to.Bits(), s.from.Bits() }

func (s *scaler) Run(w *engine.Work, piece engine.Piece) int {
	kind, count := s.eachKind, engine.Terms
	if s.forGroup != nil && sharesGroups(&w.Scales, piece.X+piece.Width, int64(s.perByte())) {
		kind, count = kernel.FloatForGroup, s.groupTerms
	}
	switch {
	case piece.Width <= 8*shortStretchBytes/kind.Bits():
		var room [engine.Terms * (shortStretchBytes + engine.LineBytes)]byte
		return s.run(w, piece, kind, count, room[:])
	case kind == kernel.FloatForGroup && len(w.Scales.Grids[engine.Scale]) <= 1:
		return s.runOneBlock(w, piece, count)
	case count == 1:
		return s.runOneTerm(w, piece, kind)
	}
	return s.runAllTerms(w, piece, kind)
}

// runOneBlock, runOneTerm and runAllTerms are apart so that each pays only for clearing its own buffers.
//
//go:noinline
func (s *scaler) runOneBlock(w *engine.Work, piece engine.Piece, count int) int {
	const share = periodElements*kernel.GroupBits/8 + engine.LineBytes
	var room [engine.Terms*share + engine.LineBytes]byte
	return s.run(w, piece, kernel.FloatForGroup, count, engine.Aligned(room[:])[:count*share])
}

//go:noinline
func (s *scaler) runOneTerm(w *engine.Work, piece engine.Piece, kind kernel.Terms) int {
	var room [stretchBytes + engine.LineBytes]byte
	return s.run(w, piece, kind, 1, room[:])
}

//go:noinline
func (s *scaler) runAllTerms(w *engine.Work, piece engine.Piece, kind kernel.Terms) int {
	var room [engine.Terms*(stretchBytes+engine.LineBytes) + engine.LineBytes]byte
	return s.run(w, piece, kind, engine.Terms, engine.Aligned(room[:])[:len(room)-engine.LineBytes])
}

// run divides room among the first count terms.
func (s *scaler) run(w *engine.Work, piece engine.Piece, kind kernel.Terms, count int, room []byte) int {
	terms, rows, share := stretch{grid: &w.Scales, kind: kind, needsSmallest: s.float8 != nil}, engine.Work{Stream: w.Stream}, len(room)/count
	for i := range count {
		terms.buffers[i] = room[i*share:][:share-engine.LineBytes+fillBytes]
		rows.Src[1+i].Bytes = terms.buffers[i]
	}
	for at, end := piece.X, piece.X+piece.Width; at < end; {
		// A stretch whose terms repeat becomes rows that share them.
		length, height := terms.period(at, end-at)
		if length&(s.perByte()-1) != 0 {
			length, height = end-at, 1
		}
		size := engine.Piece{Width: terms.spread(count, at, length), Height: height}
		if size.Width < length {
			size.Height = 1
		}
		rows.Dst[0] = engine.Plane{Bytes: w.Dst[0].Bytes[s.to.bytesFor(at):], Pitch: int(s.to.bytesFor(size.Width))}
		rows.Src[0] = engine.Plane{Bytes: w.Src[0].Bytes[s.from.bytesFor(at):], Pitch: int(s.from.bytesFor(size.Width))}
		done := s.runRows(&rows, size, &terms, count)
		if at += done; done == size.Width*size.Height {
			continue
		}
		if !s.passInf(w, at) {
			return at - piece.X
		}
		at++
	}
	return piece.Width
}

// runRows returns how many elements it has converted, in all rows.
func (s *scaler) runRows(rows *engine.Work, size engine.Piece, terms *stretch, count int) int {
	if terms.kind == kernel.FloatForGroup && s.smallInt != nil && s.smallIntSuits(terms) {
		return s.runSmallInt(rows, size, terms) * size.Height
	}
	terms.fillConstants(count, size.Width)
	plan := s.forGroup
	switch {
	case terms.kind != kernel.FloatForGroup:
		plan = s.forEach
	case s.float8 != nil && terms.ranges[engine.Scale].low > 0 && terms.ranges[engine.Scale].high <= s.largestForFloat8:
		if lookUp := s.tables.choose(rows, size); lookUp != nil {
			return s.tables.run(lookUp, rows, size) * size.Height
		}
		return s.float8.Run(rows, size) * size.Height
	}
	if !s.isStrict() {
		return plan.Run(rows, size) * size.Height
	}
	// A plan that stops does not say in which row.
	for y := range size.Height {
		if done := plan.Run(rows, engine.Piece{Y: y, Width: size.Width, Height: 1}); done < size.Width {
			return y*size.Width + done
		}
	}
	return size.Width * size.Height
}

// runSmallInt takes the quickest of the plans for small integers.
func (s *scaler) runSmallInt(rows *engine.Work, size engine.Piece, terms *stretch) int {
	isPlain := s.hasPlainTerms(terms)
	if isPlain && s.variant == divide {
		terms.fillConstants(engine.Bias, size.Width)
		terms.fillHints(&s.hints, s.tier, size.Width)
		return s.plainSmallInt.Run(rows, size)
	}
	terms.fillConstants(engine.Terms, size.Width)
	switch {
	case s.codeTable != nil && terms.blocks <= 1 && size.Width >= codes && size.Width*size.Height >= codeTableElements:
		return s.codeTable.run(rows, size)
	case isPlain:
		return s.plainSmallInt.Run(rows, size)
	}
	return s.smallInt.Run(rows, size)
}

// passInf converts a rejected element if it is an Inf that the target can hold. A
// plan cannot tell that from an overflow of its steps.
func (s *scaler) passInf(w *engine.Work, index int) bool {
	value := s.from.valueOf(index, w.Src[0].Bytes[w.Src[0].Offset(index, 0, 0, s.from.Bits()):])
	if !math.IsInf(value, 0) || !w.Scales.KeepsInf {
		return false
	}
	infinite := [1]float32{float32(s.apply(value, &w.Scales, index))}
	conversion{to: s.to, from: FormatOf[float32]()}.planned().plan.RunRow(w.Dst[0].Bytes[s.to.bytesFor(index):], bytesOf(infinite[:]), 1)
	return true
}

// apply is the formula in float64, where an overflow of float32 still shows its size.
func (c scaling) apply(value float64, g *engine.Scales, index int) float64 {
	scale, zero, bias := g.At(index)
	switch {
	case c.variant == multiply:
		return float64((value-zero)*scale) + bias
	case !c.roundsQuotient():
		return (value-bias)/scale + zero
	}
	// The quotient is that of the steps, since another might round to a code that fits.
	quotient := (value - bias) / scale
	if narrow := float64((float32(value) - float32(bias)) / float32(scale)); !c.inFloat64() && isFinite(narrow) {
		quotient = narrow
	}
	return math.RoundToEven(quotient) + zero
}

// Explain implements [engine.Explainer].
func (s *scaler) Explain(w *engine.Work, index int, source []byte) error {
	return &RangeError{index, s.apply(s.from.valueOf(index, source), &w.Scales, index), s.to}
}

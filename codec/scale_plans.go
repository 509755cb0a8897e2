package codec

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// scaling is a conversion that multiplies or divides.
type scaling struct {
	conversion
	variant variant
	shifts  bool // it has zero points or biases
}

// inFloat64 reports whether a side has more digits than float32 steps would keep.
func (c scaling) inFloat64() bool {
	isWide := func(f Format) bool { return f.Bits() == 64 || f.IsInteger() && f.Bits() > 24 }
	return isWide(c.to) || isWide(c.from)
}

func (c scaling) roundsQuotient() bool { return c.variant == divide && c.to.IsInteger() }

func (c scaling) isStrict() bool { return c.option&Strict != 0 }

// onlyScales reports whether one product or quotient of floats is all there is to do.
func (c scaling) onlyScales() bool { return !c.shifts && c.to.IsFloat() && !c.inFloat64() }

// perByte returns the fewest elements that make whole bytes on both sides.
func (c scaling) perByte() int { return max(c.to.perByte(), c.from.perByte()) }

// buildGeneral returns the plan for any terms.
func (c scaling) buildGeneral(kind kernel.Terms) *engine.Plan {
	p, b := c.begin()
	if kind == kernel.DoubleForEach {
		b.convert(p, F64)
	} else {
		b.convert(p, F32)
	}
	op := kernel.Dequantize(kind)
	if c.variant == divide {
		op = kernel.Quantize(kind, c.to.IsInteger(), c.to.IsInteger() && !c.isStrict())
	}
	b.applyTerms(p, op, kind, b.format)
	b.option, b.round, b.rejectInf = c.option&overflowOptions, c.to.IsInteger(), true
	if to := c.to.LittleEndian(); to.IsFloat() {
		b.floatToFloat(p, to)
	} else {
		b.convert(p, to)
	}
	return c.finish(p, b)
}

func (b *planner) applyTerms(p *engine.Plan, op kernel.Op, kind kernel.Terms, result Format) {
	b.x, b.format = p.Apply(op, b.x, p.Source(kind.Bits()), p.Source(kind.Bits()), p.Source(kind.Bits())), result
}

// buildSmallInt returns the plan that has one kernel between a small integer and
// a float, or nil. That kernel rejects nothing.
func (c scaling) buildSmallInt(plainTerms bool) *engine.Plan {
	to, from := c.to.LittleEndian(), c.from.LittleEndian()
	isCommon := func(f Format) bool { return f == F32 || f == F16 || f == BF16 }
	p, b := c.begin()
	switch {
	case c.variant == multiply && isCommon(to) && (from.IsInteger() || from == Bit) && from.Bits() <= 16:
		if from == Bit {
			b.unpack(p)
		}
		b.applyTerms(p, kernel.DequantizeSmallInt(to.layout(), b.format.integer(), plainTerms), kernel.FloatForGroup, to)
	case c.roundsQuotient() && isCommon(from) && to.Bits() <= 16 && !c.isStrict():
		b.applyTerms(p, kernel.QuantizeToSmallInt(c.wholeCodes().integer(), from.layout(), plainTerms), kernel.FloatForGroup, c.wholeCodes())
		b.option = Saturate
		b.convert(p, to)
	default:
		return nil
	}
	return c.finish(p, b)
}

// wholeCodes returns the integer of whole bytes that quantizing goes through.
func (c scaling) wholeCodes() Format {
	if c.to.Bits() < 8 {
		return I8
	}
	return c.to.LittleEndian()
}

// smallIntSuits reports whether that plan gives the general one's bits for terms
// of at most the given magnitudes.
func (c scaling) smallIntSuits(terms *stretch) bool {
	if c.variant == divide {
		return true
	}
	term := func(i int) float64 { return terms.ranges[i].largest() }
	bound := (float64(uint(1)<<c.from.Bits())+term(engine.Zero))*term(engine.Scale) + term(engine.Bias)
	if c.option&(Strict|Saturate) == 0 {
		return isFinite(bound)
	}
	// Nothing may overflow, though each step rounds.
	if c.to.LittleEndian() == F16 {
		return bound < 65000
	}
	return bound < 3e38
}

// hasPlainTerms reports whether the terms of a stretch are what package kernel calls plain.
func (c scaling) hasPlainTerms(s *stretch) bool {
	integer := c.from.integer()
	if c.variant == divide {
		integer = c.to.integer()
	}
	scales, zeros := &s.ranges[engine.Scale], &s.ranges[engine.Zero]
	return s.mayBePlain && scales.smallest() >= 1/kernel.PlainScale && scales.largest() <= kernel.PlainScale &&
		!zeros.fractions && zeros.largest() <= integer.Beyond() && (integer.Signed || !zeros.negatives || zeros.largest() == 0)
}

// float8Limit returns the bits of the largest scale that the kernel which scales
// float8 may take, or 0 if there is no such kernel. Under Strict nothing may overflow.
func (c scaling) float8Limit() uint32 {
	to, from := c.to.layout(), c.from.layout()
	switch {
	case !c.onlyScales() || c.variant != multiply || !c.from.IsFloat() || c.from.Bits() > 8 || c.from == E8M0 || to.Bits() <= 8:
		return 0
	case c.isStrict():
		return math.Float32bits(float32(to.Value(to.Largest())/from.Value(from.Largest()))) - 1
	}
	return math.Float32bits(math.MaxFloat32)
}

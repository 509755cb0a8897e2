package codec

import (
	"math"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// variant is what a plan does besides converting.
type variant uint8

const (
	plain         variant = iota
	multiply              // by any scales; scale_plans.go has the plans with other terms
	multiplyFused         // float8 by moderate scales, in one kernel: see float8Limit
	fillTables            // is multiplyFused with the low and the high bytes of the result apart
	lookUp                // reads those tables
	lookUpRegular         // is lookUp for regular tables: see kernel.LookUpRuns
	divide
	findLargest
)

// planner adds steps to a plan, and tracks the format of the latest result.
// That is little-endian, and for complex numbers the format of their parts.
type planner struct {
	x      engine.Buffer
	format Format
	option Option // one of overflowOptions, or none
	round  bool   // floats to the nearest integer
	// rejectInf makes Strict reject an Inf that the target could hold.
	rejectInf bool
}

// begin returns a plan that has read the source, in either byte order.
func (c conversion) begin() (*engine.Plan, *planner) {
	p := &engine.Plan{Tier: c.tier, Packs: c.to.Bits() < 8}
	b := &planner{x: p.Source(c.from.Bits()), format: c.from.Part().LittleEndian()}
	b.swap(p, c.from)
	return p, b
}

// finish writes the latest result in the target's byte order.
func (c conversion) finish(p *engine.Plan, b *planner) *engine.Plan {
	b.swap(p, c.to)
	p.Finish(b.x)
	return p
}

func (c conversion) build(v variant) *engine.Plan {
	p, b := c.begin()
	to := c.to.Part().LittleEndian()
	switch v {
	case plain:
		b.option, b.round = c.option&overflowOptions, c.option&Round != 0
		b.convert(p, to)
	case multiplyFused, fillTables:
		b.unpack(p)
		b.x, b.format = p.Apply(kernel.ScaleFloat8(to.layout(), b.format.layout()), b.x, p.Source(kernel.GroupBits)), to
		b.option = c.option
		b.limit(p)
		if v == fillTables {
			tables := p.Split(b.x, 2, 8)
			p.Finish(tables[:2]...)
			return p
		}
	case lookUp, lookUpRegular:
		b.x = p.Apply(kernel.LookUpRuns(v == lookUpRegular), b.x, p.Source(8), p.Source(8))
	case multiply, divide:
		b.convert(p, F32)
		op := kernel.MultiplyGroups()
		if v == divide {
			op = kernel.DivideGroups()
		}
		b.x, b.option, b.rejectInf = p.Apply(op, b.x, p.Source(kernel.GroupBits)), c.option, true
		b.floatToFloat(p, to)
	case findLargest:
		b.convert(p, to)
		p.LargestMagnitude(b.x)
		p.Finish()
		return p
	}
	return c.finish(p, b)
}

func (b *planner) apply(p *engine.Plan, op kernel.Op, result Format) {
	b.x, b.format = p.Apply(op, b.x), result
}

func (b *planner) swap(p *engine.Plan, f Format) {
	if f.IsBigEndian() {
		b.x = p.Swap(b.x, f.Part().Size())
	}
}

func (b *planner) convert(p *engine.Plan, to Format) {
	if b.format == to && to != Bool {
		return
	}
	b.unpack(p)
	switch {
	case b.format == E8M0:
		b.apply(p, kernel.ExponentToFloat(), F32)
	case b.format == Bool && to != Bool:
		b.toBool(p)
		b.format = U8
	}
	switch {
	case to == Bool:
		b.toBool(p)
	case to == Bit:
		b.toBit(p)
	case b.format == to: // unpacking was enough
	case b.format.IsInteger() && to.IsInteger():
		b.integerToInteger(p, to)
	case b.format.IsInteger():
		b.integerToFloat(p, to)
	case to.IsInteger():
		b.floatToInteger(p, to)
	default:
		b.floatToFloat(p, to)
	}
	b.format = to
}

// unpack gives elements of less than a byte one each.
func (b *planner) unpack(p *engine.Plan) {
	switch b.format {
	case E2M1:
		b.apply(p, kernel.ExpandNibbles(E4M3FN.layout(), E2M1.layout()), E4M3FN)
	case I4:
		b.apply(p, kernel.ExpandIntegerNibbles(true), I8)
	case U4:
		b.apply(p, kernel.ExpandIntegerNibbles(false), U8)
	case Bit:
		b.apply(p, kernel.ExpandBits(), U8)
	}
}

// pack cuts integers that fit the format to its size.
func (b *planner) pack(p *engine.Plan, to Format) {
	b.x, b.format = p.Resize(b.x, max(to.Size(), 1)), to
	if to.Bits() == 4 {
		b.apply(p, kernel.PackNibbles(), to)
	}
}

// widen pads integers of three bytes to four, since no lane has three.
func (b *planner) widen(p *engine.Plan) {
	if b.format.Bits() == 24 {
		b.x = p.Resize(b.x, 4)
	}
}

// toBit finds the numbers above zero, whose codes run from 1 to the largest or to Inf.
func (b *planner) toBit(p *engine.Plan) {
	positive := kernel.Codes{First: 1, Count: b.format.integer().Max()}
	if l := b.format.layout(); l.HasInf() && b.format.IsFloat() {
		positive.Count = l.Largest() + 1
	} else if b.format.IsFloat() {
		positive.Count = l.Largest()
	}
	b.widen(p)
	b.x = p.Resize(p.Apply(kernel.InRun(p.BitsOf(b.x), positive), b.x), 1)
	b.apply(p, kernel.PackBits(), Bit)
}

func (b *planner) toBool(p *engine.Plan) {
	mask := uint64(math.MaxUint64)
	if l := b.format.layout(); b.format.IsFloat() && l.Specials != kernel.NegativeZeroIsNaN {
		mask = l.Sign() - 1
	}
	b.widen(p)
	b.x = p.Resize(p.Apply(kernel.NonZero(p.BitsOf(b.x), mask), b.x), 1)
}

func (b *planner) integerToInteger(p *engine.Plan, format Format) {
	to, from := format.integer(), b.format.integer()
	if b.option == Strict {
		// What fits is one run of codes, round zero, so what does not is another.
		first := min(to.Max(), from.Max()) + 1
		count := (uint64(max(to.Min(), from.Min())) - first) << (64 - from.Bits) >> (64 - from.Bits)
		b.widen(p)
		p.Reject(b.x, p.BitsOf(b.x), kernel.Codes{First: first, Count: count}, kernel.Codes{})
	}
	b.clamp(p, format)
}

// clamp saturates integers. Those that always fit need only zeros above them.
func (b *planner) clamp(p *engine.Plan, to Format) {
	if from := b.format.integer(); from.Signed || from.Max() > to.integer().Max() {
		b.widen(p)
		b.apply(p, kernel.ClampInteger(to.integer(), from), to)
	}
	b.pack(p, to)
}

// integerToFloat rounds once. Where it takes two steps, the first changes only
// numbers that overflow the target anyway, or rounds to odd.
func (b *planner) integerToFloat(p *engine.Plan, to Format) {
	holdsLongs := to == F64 || to == F32 || to == BF16
	if b.format.Bits() == 64 && !holdsLongs {
		b.clamp(p, I32)
	}
	b.widen(p)
	switch from := b.format.integer(); {
	case from.Bits == 64 && to != F64:
		b.apply(p, kernel.LongToFloat(from.Signed, to != F32), F32)
	case from.Bits == 24 && to != F64:
		b.apply(p, kernel.FieldToFloat(kernel.Field{Integer: from}, false), F32)
	case holdsLongs || to == F16 && b.option&(Strict|Saturate) == 0:
		b.apply(p, kernel.IntegerToFloat(to.layout(), from), to)
	default:
		b.apply(p, kernel.IntegerToFloat(kernel.Float, from), F32)
	}
	if b.format != to {
		b.floatToFloat(p, to)
	}
}

func (b *planner) floatToInteger(p *engine.Plan, to Format) {
	switch {
	case to.Bits() == 64 && b.format != F64:
		b.changeFloat(p, F32)
	case b.format.Bits() == 8:
		b.changeFloat(p, BF16)
	}
	b.reject(p, to)
	b.apply(p, kernel.FloatToInteger(to.integer(), b.format.layout(), b.round), to)
	b.pack(p, to)
}

func (b *planner) floatToFloat(p *engine.Plan, to Format) {
	if b.format.Bits() == 8 && to.Bits() <= 8 {
		b.changeFloat(p, BF16)
	}
	if b.format.Bits() > 8 {
		b.reject(p, to)
	}
	b.changeFloat(p, to)
	b.limit(p)
}

// changeFloat takes one step after another toward a float format. Only the last
// can round, but for the rounding to odd that leaves it unchanged.
func (b *planner) changeFloat(p *engine.Plan, target Format) {
	for b.format != target {
		to := target
		if to == F64 && b.format != F32 || b.format == F64 {
			to = F32
		}
		toLayout, from := to.layout(), b.format.layout()
		switch {
		case b.format == F64:
			b.apply(p, kernel.DoubleToFloat(target != F32), to)
		case to == F64:
			b.apply(p, kernel.FloatToDouble(), to)
		case to.Bits() <= 8:
			saturate := b.option == Saturate || b.option != NoSaturate && !toLayout.HasInf()
			b.apply(p, kernel.EncodeFloat8(toLayout, from, saturate), to)
			if to == E2M1 {
				b.apply(p, kernel.PackNibbles(), to)
			}
		case to.Bits() == 2*from.Bits() && toLayout.Bias == from.Bias && from.HasInf():
			var upperHalf kernel.ByteMap
			upperHalf.Fill(0, b.format.Size())
			upperHalf.Take(0, b.format.Size())
			b.x, b.format = p.Shuffle(b.x, upperHalf), to
		case from.Bits() == 8:
			b.apply(p, kernel.DecodeFloat8(toLayout, from), to)
		default:
			b.apply(p, kernel.ConvertFloat(toLayout, from), to)
		}
	}
}

// limit saturates the wider floats. The float8 encoder does so itself.
func (b *planner) limit(p *engine.Plan) {
	if b.option == Saturate && b.format.Bits() > 8 {
		b.apply(p, kernel.Limit(b.format.Bits(), b.format.layout().Largest()+1), b.format)
	}
}

// reject adds Strict's check of IEEE floats. For either sign, the codes that do
// not fit run from some magnitude up to Inf or through the NaNs.
func (b *planner) reject(p *engine.Plan, to Format) {
	if b.option != Strict {
		return
	}
	l := b.format.layout()
	inf := l.Largest() + 1
	end := inf + 1
	switch {
	case to.IsInteger() || to.layout().Specials == kernel.NoSpecials:
		end = l.Sign()
	case to.layout().HasInf() && !b.rejectInf:
		end = inf
	}
	var runs [2]kernel.Codes
	for i, sign := range [2]uint64{0, l.Sign()} {
		fitting, first := uint64(0), inf
		for first-fitting > 1 {
			middle := (fitting + first) / 2
			v := l.Value(sign | middle)
			if b.round {
				v = math.RoundToEven(v)
			}
			if fits(to, v) {
				fitting = middle
			} else {
				first = middle
			}
		}
		runs[i] = kernel.Codes{First: sign | first, Count: end - first}
	}
	p.Reject(b.x, l.Bits(), runs[0], runs[1])
}

// fits reports whether the finite v is within the range of f after rounding.
func fits(f Format, v float64) bool {
	if f.IsInteger() {
		return math.Trunc(v) >= float64(f.integer().Min()) && v < f.integer().Beyond()
	}
	return f.layout().Round(v) <= f.layout().Largest()
}

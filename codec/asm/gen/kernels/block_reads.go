package kernels

import (
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// This file reads the codes for the kernels of block_codes.go.

// stepsInRead is two for trits, so that each read takes whole rows of patterns.
func (s codeStep) stepsInRead() int {
	if s.Shape == kernel.Trits {
		return 2
	}
	return 1
}

// reader returns what reads from a step of the round on. It gives the prepared codes of each step that it takes.
func (s codeStep) reader(prepare func(fields [][]v.Vec) []v.Vec) func(step int) [][]v.Vec {
	switch {
	case s.Shape == kernel.Trits:
		return func(int) (steps [][]v.Vec) {
			codes := s.runs * kernel.CodeRun
			for digits := range slices.Chunk(readTrits(s.p, s.stepsInRead()*codes), codes/s.p.Target.Bytes()) {
				steps = append(steps, prepare([][]v.Vec{digits}))
			}
			return steps
		}
	case s.Shape == kernel.TwoRuns && s.hasBiases && s.storesEvensAndOdds():
		shared := sharedRuns{p: s.p}
		return func(run int) [][]v.Vec { return [][]v.Vec{{shared.dealtLevels(run)}} }
	}
	return func(int) [][]v.Vec { return [][]v.Vec{prepare(s.readFields())} }
}

// sharedRuns reads the four runs of a round, which share their bytes as [kernel.TwoRuns]
// with biases must. It loads and deals those bytes only once.
type sharedRuns struct {
	p             *v.Program
	nibbles, bits v.Vec // of two runs; their fifth bits are worth 16 and 32
}

// dealtLevels takes the runs in turn. It makes both fields of every second run worth twice
// as much, so that their mean is the level.
func (r *sharedRuns) dealtLevels(run int) v.Vec {
	const offsetBytes = 2
	nextField := func() v.Vec { return r.p.LoadRunsAt(codeBlocks, codeOffsets, kernel.CodeRun, 1)[0][0].Deal(2) }
	switch run {
	case 0:
		r.nibbles = nextField()
		r.bits = nextField().ShrEach(r.p.LoadWordAt(codeShifts, 4, v.U32)).As(v.U16).Shl(4).As(v.U8)
	case 2:
		r.nibbles, r.bits = nextField(), r.bits.As(v.U16).Shr(2).As(v.U8)
		r.p.LoadNothing(codeOffsets, offsetBytes)
	default:
		r.p.LoadNothing(codeOffsets, 2*offsetBytes)
	}
	r.p.LoadNothing(codeShifts, kernel.ShiftBytes)
	if run%2 == 1 {
		return r.nibbles.As(v.U16).Shr(3).As(v.U8).And(v.Lit(2 * 15)).Average(r.bits.And(v.Lit(2 * 16)))
	}
	return r.nibbles.And(v.Lit(15)).Or(r.bits.And(v.Lit(16)))
}

// readFields returns the vectors of each field, with a byte for each code. It shifts whole
// words, and masks off what comes down from the next byte. Bits would need a shift for each
// byte, so it masks those where they lie, and tests them or folds the two nibbles together.
func (s codeStep) readFields() [][]v.Vec {
	if s.Shape.InRuns() {
		return s.readRuns()
	}
	if s.Shape == kernel.Entries {
		return [][]v.Vec{s.readEntries()}
	}
	order, _ := s.order()
	fields := s.p.LoadRunsAt(codeBlocks, codeOffsets, kernel.WindowBytes, s.Shape.Fields())
	for f, windows := range fields {
		for i, window := range windows {
			at := i * s.p.Target.Bytes()
			spread, picks := window.Shuffle(s.p.VectorParam(&order.Indexes[f], at)), s.p.VectorParam(&order.Picks[f], at)
			switch {
			case s.Shape == kernel.Bits:
				masked := spread.And(picks)
				windows[i] = masked.Or(masked.As(v.U16).Shr(4)).And(v.Lit(15))
			case s.looksUpMagnitudes() && f == 1:
				windows[i] = s.p.Vec(v.U8, v.Lit(0x80)).TimesSignOf(spread.And(picks)) // which is its own negative
			case s.addsFields() && f == 1:
				windows[i] = s.p.Vec(v.U8, s.p.VectorParam(&order.Sixteens, at)).TimesSignOf(spread.And(picks))
			case f == 1:
				windows[i] = spread.And(picks).Min(v.Lit(1))
			default:
				windows[i] = spread.ShrEach(picks).And(v.Lit(15))
			}
		}
	}
	return fields
}

func (s codeStep) readEntries() (levels []v.Vec) {
	for range s.runs * kernel.CodeRun / s.p.Target.Bytes() {
		levels = append(levels, loadEights(s.p, codeBlocks, codeOffsets))
	}
	return levels
}

// readTrits takes the even and the odd bytes apart, to the top of 16-bit lanes. One
// product drops the digits above the one wanted, and the upper half of another is that digit.
func readTrits(p *v.Program, count int) (digits []v.Vec) {
	const patterns = codeShifts
	for at := 0; at < count; at += p.Target.Bytes() {
		row := func(row int) v.Vec {
			return p.LoadVectorAt(patterns, kernel.PatternAt(at, 0, 1, row, kernel.TritRows), v.U16)
		}
		x, power := p.LoadSegmentsAt(codeBlocks, codeOffsets, v.U16, 1)[0].Shuffle(row(kernel.IndexRow)), row(kernel.PowerRow)
		even, odd := x.Shl(8).Mul(power), x.And(v.Lit(0xff00)).Mul(power)
		digits = append(digits, even.MulHigh(v.Lit(3)).OrMasked(odd.MulHigh(v.Lit(3<<8)), v.Lit(0xff00)).As(v.U8))
	}
	p.LoadNothing(patterns, count*kernel.TritRows)
	return digits
}

// readRuns spreads the shifts with a shuffle where a vector has two runs.
func (s codeStep) readRuns() [][]v.Vec {
	fields := s.p.LoadRunsAt(codeBlocks, codeOffsets, kernel.CodeRun, s.Shape.Fields())
	if s.Shape == kernel.WholeBytes {
		return fields
	}
	for f, vs := range fields {
		var shifts v.Vec
		if s.runs == 2 {
			shifts = spreadWords(s.p.LoadAt(codeShifts, 0), func(lane int) int { return lane/8*kernel.ShiftBytes/4 + f })
		} else {
			shifts = s.p.LoadWordAt(codeShifts, 4*f, v.U32)
		}
		for i := range vs {
			vs[i] = vs[i].ShrEach(shifts).And(v.Param(&s.k.Masks[f]))
		}
	}
	s.p.LoadNothing(codeShifts, s.runs*kernel.ShiftBytes)
	return fields
}

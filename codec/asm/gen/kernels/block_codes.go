package kernels

import (
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// These are the kernels of kernel.ScaleCodes. Each reads the fields of a run, a byte for
// each code, and then either scales the codes one by one (block_values.go) or looks their
// results up (block_tables.go).
func init() {
	for _, kind := range kernel.CodeKernels() {
		define(kind.String(), func(p *v.Program, k *kernel.LevelParams) { scaleCodes(p, k, kind) })
	}
}

// The operands of kernel.ScaleCodes.
const (
	codeOffsets = iota + 1
	codeBlocks
	codeScales
	codeBiases
	codeShifts
)

// codeStep is one run of codes, or two if a vector holds as many.
type codeStep struct {
	kernel.CodeKernel
	p         *v.Program
	k         *kernel.LevelParams
	runs      int
	hasBiases bool
}

// scaleCodes on x86 takes several steps. It reads their codes, and makes their tables, a round
// before it finishes them. The work on a step is one long chain, of which the processor holds too few.
func scaleCodes(p *v.Program, k *kernel.LevelParams, kind kernel.CodeKernel) {
	const widestStride = 3 * 64 // bytes of blocks from the first field of a round to that of the next
	p.InCache(codeOffsets, codeScales, codeBiases, codeShifts)
	takesBiases := kind.Results == 0 || kind.Shape.Fields() == 1 // two fields with biases have too many levels for a table
	s := codeStep{kind, p, k, max(p.Target.Bytes()/kernel.CodeRun, 1), takesBiases && p.Uses(v.Param(&k.HasBiases))}
	way := s.way()
	for step := 0; step < s.stepsInRound(); step += s.stepsInRead() {
		var codes, tables [][]v.Vec
		p.Lead(func() []v.Vec {
			if step == 0 && p.Target.Segments > 1 && kind.Shape != kernel.Entries {
				p.LoadAhead(codeBlocks, codeOffsets, widestStride)
			}
			for _, fields := range s.readSteps() {
				codes = append(codes, way.prepare(fields))
				if way.tabulate != nil {
					tables = append(tables, way.tabulate())
					s.passFactors()
				}
			}
			return slices.Concat(slices.Concat(codes, tables)...)
		})
		for i := range codes {
			if way.tabulate != nil {
				way.lookUp(codes[i], tables[i])
				continue
			}
			way.scale(codes[i])
			s.passFactors()
		}
	}
}

// stepsInRound is the most for bfloat16, where the vector units set the pace.
func (s codeStep) stepsInRound() int {
	switch {
	case s.p.Target.Segments <= 1:
		return s.stepsInRead()
	case s.To == kernel.BFloat:
		return kernel.CodeBlock / kernel.CodeRun / s.runs
	}
	return 2
}

// stepsInRead is two for trits, so that each read takes whole rows of patterns.
func (s codeStep) stepsInRead() int {
	if s.Shape == kernel.Trits {
		return 2
	}
	return 1
}

// readSteps returns the fields of each step of a read.
func (s codeStep) readSteps() (steps [][][]v.Vec) {
	if s.Shape != kernel.Trits {
		return append(steps, s.readFields())
	}
	codes := s.runs * kernel.CodeRun
	for digits := range slices.Chunk(readTrits(s.p, s.stepsInRead()*codes), codes/s.p.Target.Bytes()) {
		steps = append(steps, [][]v.Vec{digits})
	}
	return steps
}

// passFactors moves past the scales and biases of a step.
func (s codeStep) passFactors() {
	const runBytes = 4 * kernel.CodeRun / kernel.GroupSize
	s.p.LoadNothing(codeScales, s.runs*runBytes)
	if s.hasBiases && !s.biasesAmongScales() {
		s.p.LoadNothing(codeBiases, s.runs*runBytes)
	}
}

func (s codeStep) biasesAmongScales() bool {
	return kernel.BlockCodes{Shape: s.Shape, HasBiases: s.hasBiases}.BiasesAmongScales()
}

// factorAt returns which operand, and which of its floats, has a group's scale or bias.
func (s codeStep) factorAt(factor, group int) (operand, index int) {
	if s.biasesAmongScales() {
		return codeScales, group&^1 + factor - codeScales
	}
	return factor, group
}

// codeWay makes a byte of each code's fields. It then either scales those bytes, or
// looks them up in a table of results.
type codeWay struct {
	prepare  func(fields [][]v.Vec) []v.Vec
	scale    func(codes []v.Vec)
	tabulate func() []v.Vec
	lookUp   func(codes, table []v.Vec)
}

func (s codeStep) way() codeWay {
	isAVX2 := s.p.Target.Segments == 2
	switch {
	case s.Results == kernel.SmallTable && isAVX2:
		return codeWay{prepare: s.placesOfFloats, tabulate: s.runFloatTable, lookUp: s.storeByFloatTable}
	case s.Results == kernel.TwoSmallTables && isAVX2:
		return codeWay{prepare: s.placesInGroups, tabulate: s.groupFloatTables, lookUp: s.storeByGroupTables}
	case s.looksUpMagnitudes():
		return codeWay{prepare: signedNibbles, tabulate: s.tableBySplitting, lookUp: s.storeByMagnitudes}
	case s.Results > 0 && isAVX2:
		return codeWay{prepare: s.entries, tabulate: s.tableBySplitting, lookUp: s.storeBySplitTable}
	case s.Results > 0 && s.p.Target.Permutes:
		return codeWay{prepare: s.entries, tabulate: s.wordTable, lookUp: s.storeByWordTable}
	case s.Results > 0:
		return codeWay{prepare: s.entries, tabulate: s.tableByHalves, lookUp: s.storeByByteTables}
	case s.storesEvensAndOdds():
		return codeWay{prepare: s.dealtLevels, scale: s.storeEvensAndOdds}
	}
	return codeWay{prepare: s.raisedLevels, scale: s.storeInOrder}
}

// order returns the parameters that place the codes of a step. Where the last shuffle
// would be to deal a window's codes in halves, the first does that too.
func (s codeStep) order() (order *kernel.CodeOrder, dealt bool) {
	if s.p.Target.Segments == 2 && s.To == kernel.BFloat && !s.Shape.InRuns() && !s.Shape.AreLevels() && s.Shape != kernel.Trits {
		return &s.k.Dealt, true
	}
	return &s.k.InOrder, false
}

func (s codeStep) dealInHalves(codes v.Vec) v.Vec {
	if _, dealt := s.order(); dealt {
		return codes
	}
	return codes.Deal(2)
}

// addsFields reports whether readFields gives each field's part of the level, which saves a look-up.
func (s codeStep) addsFields() bool {
	return s.storesEvensAndOdds() && s.Shape == kernel.NibblesAndBit
}

// looksUpMagnitudes reports whether the levels are −16 to 15, on a target that gains by a table of half of them.
func (s codeStep) looksUpMagnitudes() bool { return s.addsFields() && !s.hasBiases }

// selectsByBit reports whether readFields leaves a fifth bit at the top of its byte, which saves a mask.
func (s codeStep) selectsByBit() bool {
	return s.storesEvensAndOdds() && s.Shape == kernel.TwoRuns && s.hasBiases
}

func (s codeStep) storesEvensAndOdds() bool {
	return s.Results == 0 && s.To == kernel.BFloat && s.p.Target.Segments == 2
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
		if f == 1 && s.selectsByBit() {
			vs[0] = vs[0].ShlEach(s.p.LoadWordAt(codeShifts, 0, v.U32))
			continue
		}
		var shifts v.Vec
		if s.runs == 2 {
			shifts = spreadWords(s.p.LoadAt(codeShifts, kernel.FieldShifts+4*f), func(lane int) int { return lane / 8 * kernel.ShiftBytes / 4 })
		} else {
			shifts = s.p.LoadWordAt(codeShifts, kernel.FieldShifts+4*f, v.U32)
		}
		for i := range vs {
			vs[i] = vs[i].ShrEach(shifts).And(v.Param(&s.k.Masks[f]))
		}
	}
	s.p.LoadNothing(codeShifts, s.runs*kernel.ShiftBytes)
	return fields
}

// spreadWords gives each 32-bit lane one of the four words of its segment.
func spreadWords(x v.Vec, word func(lane int) int) v.Vec {
	return x.Shuffle(v.Lanes(v.U8, func(i int) int { return 4*word(i/4) + i%4 }))
}

// combine looks the last field up in a table, and adds the first if there are two.
func (s codeStep) combine(fields [][]v.Vec, table *kernel.Table) (sums []v.Vec) {
	for i, last := range fields[len(fields)-1] {
		sum := s.p.Vec(v.U8, v.Param(table)).Shuffle(last)
		if len(fields) == 2 {
			sum = sum.Add(fields[0][i])
		}
		sums = append(sums, sum)
	}
	return sums
}

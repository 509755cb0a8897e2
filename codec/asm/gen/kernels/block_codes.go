package kernels

import (
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// These are the kernels of kernel.ScaleCodes. Each reads the fields of a run, a byte for
// each code, and then either scales the codes one by one or looks their results up.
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

// scaleCodes on x86 takes two steps, and reads their codes a round before it finishes
// them. The work on a step is one long chain, of which the processor holds too few.
func scaleCodes(p *v.Program, k *kernel.LevelParams, kind kernel.CodeKernel) {
	const widestStride = 3 * 64 // bytes of blocks from the first field of a round to that of the next
	p.InCache(codeOffsets, codeScales, codeBiases, codeShifts)
	s := codeStep{kind, p, k, max(p.Target.Bytes()/kernel.CodeRun, 1), p.Uses(v.Param(&k.HasBiases))}
	way := s.way()
	var steps [][]v.Vec
	if p.Target.Segments > 1 {
		p.LoadAhead(codeBlocks, codeOffsets, widestStride)
		steps = [][]v.Vec{way.prepare(s.readFields()), way.prepare(s.readFields())}
		p.EndLead(slices.Concat(steps...)...)
	} else {
		steps = [][]v.Vec{way.prepare(s.readFields())}
	}
	for _, prepared := range steps {
		way.finish(prepared)
		p.LoadNothing(codeScales, 8*s.runs)
		if s.hasBiases {
			p.LoadNothing(codeBiases, 8*s.runs)
		}
	}
}

// codeWay makes a byte of each code's fields, and then stores the values of those bytes.
type codeWay struct {
	prepare func(fields [][]v.Vec) []v.Vec
	finish  func(prepared []v.Vec)
}

func (s codeStep) way() codeWay {
	switch {
	case s.ByTable:
		return codeWay{s.entries, s.storeByTable}
	case s.To == kernel.BFloat && s.p.Target.Segments == 2:
		return codeWay{s.dealtLevels, s.storeEvensAndOdds}
	}
	return codeWay{s.raisedLevels, s.storeInOrder}
}

// order returns the parameters that place the codes of a step. Where the last shuffle
// would be to deal a window's codes in halves, the first does that too.
func (s codeStep) order() (order *kernel.CodeOrder, dealt bool) {
	if s.p.Target.Segments == 2 && s.To == kernel.BFloat && !s.Shape.InRuns() {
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

// readFields shifts whole words, and masks off what comes down from the next byte.
func (s codeStep) readFields() [][]v.Vec {
	if s.Shape.InRuns() {
		return s.readRuns()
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
			case f == 1:
				windows[i] = spread.And(picks).Min(v.Lit(1))
			default:
				windows[i] = spread.ShrEach(picks).And(v.Lit(15))
			}
		}
	}
	return fields
}

func (s codeStep) readRuns() [][]v.Vec {
	fields := s.p.LoadRunsAt(codeBlocks, codeOffsets, kernel.CodeRun, s.Shape.Fields())
	if s.Shape == kernel.WholeBytes {
		return fields
	}
	var twoRuns v.Vec
	if s.runs == 2 {
		twoRuns = s.p.LoadAt(codeShifts, 0)
	}
	for f, vs := range fields {
		var shifts v.Vec
		if s.runs == 2 {
			shifts = spreadWords(twoRuns, func(lane int) int { return lane/8*2 + f })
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

// scaler returns what gives level·scale + bias for a group of the step.
func (s codeStep) scaler(group int) func(levels v.Vec) v.Vec {
	return s.scalerOf(func(operand int) v.Vec { return s.p.LoadWordAt(operand, 4*group, v.F32) })
}

func (s codeStep) scalerOf(load func(operand int) v.Vec) func(levels v.Vec) v.Vec {
	scale := load(codeScales)
	if !s.hasBiases {
		return func(levels v.Vec) v.Vec { return levels.Mul(scale) }
	}
	bias := load(codeBiases)
	return func(levels v.Vec) v.Vec { return levels.MulAdd(scale, bias) }
}

// raisedLevels returns the levels plus 128, dealt as floatsOfLevels wants them.
func (s codeStep) raisedLevels(fields [][]v.Vec) []v.Vec {
	raised := fields[0]
	if s.Shape != kernel.WholeBytes {
		raised = s.combine(fields, &s.k.RaisedLevels)
	}
	for i := range raised {
		if s.Shape == kernel.WholeBytes {
			raised[i] = raised[i].Xor(v.Lit(0x80))
		}
		if !s.p.Target.Permutes {
			raised[i] = raised[i].Deal(4)
		}
	}
	return raised
}

func (s codeStep) storeInOrder(raised []v.Vec) {
	var scale func(v.Vec) v.Vec
	lanes := 0
	next := func(levels v.Vec) v.Vec {
		if lanes%kernel.GroupSize == 0 {
			scale = s.scaler(lanes / kernel.GroupSize)
		}
		lanes += s.p.Target.Bytes() / 4
		return scale(levels)
	}
	for _, levels := range raised {
		quarter := floatsOfLevels(levels)
		s.storeTwo(next(quarter(0)), next(quarter(1)))
		s.storeTwo(next(quarter(2)), next(quarter(3)))
	}
}

func (s codeStep) storeTwo(a, b v.Vec) {
	switch s.To {
	case kernel.Float:
		s.p.Store(dst, a, b)
	case kernel.Half:
		s.p.StoreHalves(dst, a)
		s.p.StoreHalves(dst, b)
	default:
		s.p.Store(dst, ordinaryToBFloats(a, b))
	}
}

// floatsOfLevels gives each quarter of bytes that have 128 added. It makes a byte the
// end of the mantissa of 2^23, and subtracts.
func floatsOfLevels(raised v.Vec) func(quarter int) v.Vec {
	const twoToThe23 = 0x4b000000
	p := raised.Program()
	finish := func(x v.Vec) v.Vec { return x.As(v.F32).Sub(v.Float(1<<23 + 128)) }
	if p.Target.Permutes {
		return func(quarter int) v.Vec {
			index := v.Lanes(v.U8, func(i int) int {
				if i%4 == 0 {
					return 16*quarter + i/4
				}
				return 64 + i%4
			})
			return finish(p.Vec(v.U8, index).Pick(raised, p.Vec(v.U32, v.Lit(twoToThe23))))
		}
	}
	words := raised.Zip(v.Lit(0))
	return func(quarter int) v.Vec {
		if quarter%2 == 0 {
			return finish(words[quarter/2].ZipLow(v.Lit(twoToThe23 >> 16)))
		}
		return finish(words[quarter/2].ZipHigh(v.Lit(twoToThe23 >> 16)))
	}
}

func (s codeStep) dealtLevels(fields [][]v.Vec) []v.Vec {
	levels := fields[0]
	if s.Shape != kernel.WholeBytes {
		levels = s.combine(fields, &s.k.Levels)
	}
	return []v.Vec{s.dealInHalves(levels[0])}
}

// storeEvensAndOdds is for AVX2, whose shuffles are the first to run out. It computes the
// even and the odd values of a group apart, so that a shift and an OR put them in order.
//
// One shuffle widens a level. If it can be negative, it goes to the top of its lane, and
// the rounding takes the factor of 2^24 out again.
func (s codeStep) storeEvensAndOdds(levels []v.Vec) {
	place, round := 3, roundEnlarged
	if s.hasBiases {
		place, round = 0, roundBySplitting
	}
	for group := range 2 {
		scale := s.scaler(group)
		values := func(parity int) v.Vec {
			var index v.Bytes
			for i := range index {
				if index[i] = 0x80; i%4 == place {
					index[i] = byte(8*group + i/4*2 + parity)
				}
			}
			return round(scale(levels[0].Shuffle(index).ToFloat()))
		}
		s.p.Store(dst, joinUpperHalves(values(0), values(1)))
	}
}

// roundBySplitting rounds floats to the 8 bits of a bfloat16, as Dekker splits a number:
// x·2^16 − x has room for only that many bits of x. Ties go to even, and zeros keep their sign.
func roundBySplitting(x v.Vec) v.Vec {
	return x.MulSub(v.Float(0x1p16), x.MulSub(v.Float(0x1p16), x))
}

// roundEnlarged is roundBySplitting of x/2^24. Adding a zero clears the sign of one.
func roundEnlarged(x v.Vec) v.Vec {
	return x.MulSub(v.Float(0x1p-8), x.MulAdd(v.Float(0x1p-8-0x1p-24), v.Float(0)))
}

// joinUpperHalves alternates the bfloat16s of two vectors of rounded floats.
func joinUpperHalves(evens, odds v.Vec) v.Vec { return evens.As(v.U32).Shr(16).Or(odds) }

// storeByTable scales and rounds only a table of 16 levels for each run, and looks the
// codes up in it. The run's second group has the table's second half, unless they share it.
func (s codeStep) storeByTable(entries []v.Vec) {
	var low, high v.Vec // the bytes of the table, in every segment
	switch {
	case s.p.Target.Permutes:
		s.storeByWordTable(entries[0])
		return
	case s.p.Target.Segments == 2:
		low, high = s.tableBySplitting()
	default:
		low, high = s.tableByHalves()
	}
	for _, index := range entries {
		s.p.Store(dst, low.Shuffle(index).Zip(high.Shuffle(index))...)
	}
}

// entries returns where the table has the result of each code, dealt for a zip.
func (s codeStep) entries(fields [][]v.Vec) []v.Vec {
	codes := fields[0]
	if len(fields) == 2 {
		codes = s.combine(fields, &s.k.HighEntries)
	}
	order, _ := s.order()
	for i := range codes {
		codes[i] = s.dealInHalves(codes[i].Or(s.p.VectorParam(&order.GroupEntries, i*s.p.Target.Bytes())))
	}
	return codes
}

// entryLevels returns a vector of the table's levels, from the given entry on.
func (s codeStep) entryLevels(entry int) v.Vec {
	return s.p.Vec(v.F32, s.p.VectorParam(&s.k.EntryLevels, 4*entry))
}

// storeByWordTable has the tables of two runs in one vector.
func (s codeStep) storeByWordTable(entries v.Vec) {
	factors := map[int]v.Vec{codeScales: s.p.LoadAt(codeScales, 0)}
	if s.hasBiases {
		factors[codeBiases] = s.p.LoadAt(codeBiases, 0)
	}
	results := func(run int) v.Vec {
		return s.scalerOf(func(operand int) v.Vec {
			return spreadWords(factors[operand], func(lane int) int { return 2*run + lane/8 })
		})(s.entryLevels(0))
	}
	table := ordinaryToBFloats(results(0), results(1))
	for _, index := range entries.Zip(v.Lit(0)) {
		s.p.Store(dst, index.Permute(table))
	}
}

func (s codeStep) tableBySplitting() (low, high v.Vec) {
	half := func(group int) v.Vec { return roundBySplitting(s.scaler(group)(s.entryLevels(8 * group))) }
	// Each word then has one byte of four entries.
	sorted := joinUpperHalves(half(0), half(1)).Shuffle(v.Bytes{0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15})
	bytesFrom := func(word int) v.Vec {
		return sorted.Arrange(v.Lanes(v.U32, func(i int) int { return word + i%2*4 + i/2%2 })).As(v.U8)
	}
	return bytesFrom(0), bytesFrom(2)
}

func (s codeStep) tableByHalves() (low, high v.Vec) {
	half := func(group int) v.Vec {
		scale := s.scaler(group)
		return ordinaryToBFloats(scale(s.entryLevels(8*group)), scale(s.entryLevels(8*group+4)))
	}
	first, second := half(0), half(1)
	return first.LowerHalves(second), first.Shr(8).PackUnsigned(second.Shr(8))
}

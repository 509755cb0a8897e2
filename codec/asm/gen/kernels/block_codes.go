package kernels

import (
	"slices"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// These are the kernels of kernel.ScaleCodes. Each reads the fields of a run, a byte for
// each code (block_reads.go), and then either scales the codes one by one (block_values.go)
// or looks their results up (block_tables.go).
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
	read := s.reader(way.prepare)
	for step := 0; step < s.stepsInRound(); step += s.stepsInRead() {
		var codes, tables [][]v.Vec
		p.Lead(func() []v.Vec {
			if step == 0 && p.Target.Segments > 1 && kind.Shape != kernel.Entries {
				p.LoadAhead(codeBlocks, codeOffsets, widestStride)
			}
			codes = read(step)
			for way.tabulate != nil && len(tables) < len(codes) {
				tables = append(tables, way.tabulate())
				s.passFactors()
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

// stepsInRound is as many as a call allows for bfloat16, where the vector units set the pace.
func (s codeStep) stepsInRound() int {
	switch {
	case s.p.Target.Segments <= 1:
		return s.stepsInRead()
	case s.To == kernel.BFloat:
		return kernel.CodeBlock / kernel.CodeRun / s.runs
	}
	return 2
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

func (s codeStep) storesEvensAndOdds() bool {
	return s.Results == 0 && s.To == kernel.BFloat && s.p.Target.Segments == 2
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

package vector

import "github.com/bufcast/bufcast/internal/kernel"

// LoadRunsAt reads runs of kernel.CodeRun bytes, each from its own place in table, an
// operand that is not read in order. The operand offsets says where, with a uint16 for
// each way of each run. A size of 16 reads only that many bytes, and repeats them.
//
// For each way, the result has the vectors of one run, or one vector of two runs.
func (p *Program) LoadRunsAt(table, offsets, size, ways int) (vs [][]Vec) {
	each := max(kernel.CodeRun/p.Target.Bytes(), 1)
	all := p.record(Instruction{Op: "LoadRunsAt", Operand: offsets, Table: table, Lane: Lane{Bits: 8 * size}, N: ways}, U8, ways*each)
	for way := range ways {
		vs = append(vs, all[way*each:][:each])
	}
	return vs
}

// LoadWordAt is [Program.LoadAt] for four bytes, which fill every 32-bit lane.
func (p *Program) LoadWordAt(operand, offset int, lane Lane) Vec {
	return p.load("LoadWordAt", operand, lane, offset, 1)[0]
}

// ShrEach shifts each 32-bit lane of v by that lane of counts, which is below 32.
func (v Vec) ShrEach(counts Arg) Vec { return v.As(U32).with("ShrEach", counts).As(v.lane) }

// The operations below are for a target with more than one segment.

// LoadAhead prefetches bytes of table for a later [Program.LoadRunsAt]. They lie as far
// past the next of the offsets as the call's InputAhead says.
func (p *Program) LoadAhead(table, offsets, bytes int) {
	p.record(Instruction{Op: "LoadAhead", Operand: offsets, Table: table, N: bytes}, Lane{}, 0)
}

// MulSub is v × a − b with one rounding, for F32.
func (v Vec) MulSub(a, b Arg) Vec { return v.with("MulSub", a, b) }

// Arrange takes, for each 32-bit lane of indexes, that lane of v.
func (v Vec) Arrange(indexes Arg) Vec { return v.with("Arrange", indexes) }

// TimesSignOf multiplies each byte of v by −1, 0 or 1, as that int8 of a is. It is for AVX2 alone.
func (v Vec) TimesSignOf(a Arg) Vec { return v.with("TimesSignOf", a) }

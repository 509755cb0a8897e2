package x86

import (
	"maps"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// side is the source or the destination of a transposing kernel.
type side struct {
	block  reg.Register // the block's first row
	cursor reg.Register // the row that was last used
	pitch  reg.Register
	row    int // of the cursor, or −1
}

// Registers for the distance between the rows of two segments, and three times that.
var segmentPitch, tripleSegmentPitch = reg.R12, reg.R13

var prefetchDistance, prefetchTurn = reg.R15, reg.R14

// compileTranspose repeats a block across the source, and that down the source. It
// returns nil if there are too few registers.
func (t Tier) compileTranspose(k vector.Kernel, data *literals) *ir.Function {
	f, trial := t.start(k, k.Name+t.Name, "", data), t.start(k, "", "", data)
	rows, columns, size := f.program.Block()
	dst, src := side{reg.RDI, reg.R8, reg.R10, -1}, side{reg.RSI, reg.R9, reg.R11, -1}
	f.sides, trial.sides = [2]side{dst, src}, [2]side{dst, src}
	trial.body()
	for _, c := range slices.SortedFunc(maps.Keys(trial.uses), func(a, b constant) int { return a.offset - b.offset }) {
		f.hoisted[c] = f.constant(c)
	}
	f.flush()
	column, row := reg.RCX, reg.RDX
	p := f.transposeParams()

	f.MOVQ(f.param(&p.Dst.Pitch), dst.pitch)
	f.MOVQ(f.param(&p.Src.Pitch), src.pitch)
	f.MOVQ(f.param(&p.Ahead), prefetchDistance)
	inSegments := dst
	if f.program.Has("LoadSegments") {
		inSegments = src
		f.XORL(prefetchTurn.As32(), prefetchTurn.As32())
	}
	f.IMUL3Q(operand.U8(f.program.Instructions[0].Lane.PerSegment()), inSegments.pitch, segmentPitch)
	f.IMUL3Q(operand.U8(3), segmentPitch, tripleSegmentPitch)
	f.XORL(row.As32(), row.As32())

	f.Label("down")
	f.IMUL3Q(operand.U8(size), row, dst.block)
	f.ADDQ(field("call_Operand", 0, callRegister), dst.block)
	f.ADDQ(f.param(&p.Dst.Start), dst.block)
	f.MOVQ(row, src.block)
	f.IMULQ(src.pitch, src.block)
	f.ADDQ(field("call_Operand", sliceSize, callRegister), src.block)
	f.ADDQ(f.param(&p.Src.Start), src.block)
	f.MOVQ(f.param(&p.Columns), column)

	f.Label("across")
	f.body()
	f.flush()
	f.ADDQ(operand.U8(columns*size), src.block)
	f.IMUL3Q(operand.U8(columns), dst.pitch, dst.cursor)
	f.ADDQ(dst.cursor, dst.block)
	f.SUBQ(operand.U8(columns), column)
	f.JG(operand.LabelRef("across"))

	f.ADDQ(operand.U8(rows), row)
	f.CMPQ(row, f.param(&p.Rows))
	f.JB(operand.LabelRef("down"))
	f.XORL(reg.EAX, reg.EAX)
	f.finish(reg.EAX)
	return f.assemble()
}

func (f *function) transposeParams() *kernel.TransposeParams {
	return f.kernel.Params.Addr().Interface().(*kernel.TransposeParams)
}

func (f *function) loadRow(in vector.Instruction) reg.Register {
	at := f.seek(in)[0]
	v := f.emit("VMOVUPS", at)
	if in.N%2 == 0 {
		f.PREFETCHT1(operand.Mem{Base: at.Base, Index: prefetchDistance, Scale: 1})
	}
	return v
}

// loadSegments prefetches for one segment's row. Four blocks side by side read the
// same cache lines, so the segments take turns.
func (f *function) loadSegments(in vector.Instruction) (v reg.Register) {
	rows := f.seek(in)
	if in.N == 0 {
		f.MOVL(prefetchTurn.As32(), prefetchDistance.As32())
		f.INCL(prefetchTurn.As32())
		f.ANDL(operand.U8(len(rows)-1), prefetchDistance.As32())
		f.IMULQ(segmentPitch, prefetchDistance)
		f.ADDQ(f.param(&f.transposeParams().Ahead), prefetchDistance)
	}
	f.PREFETCHT0(operand.Mem{Base: rows[0].Base, Index: prefetchDistance, Scale: 1, Disp: in.Offset})
	for segment, at := range rows {
		v = f.loadSegment(v, segment, at.Offset(in.Offset))
	}
	return v
}

// seekOutput returns the address of a row to store, and prefetches where the block
// below will end in that row.
func (f *function) seekOutput(in vector.Instruction) operand.Mem {
	at := f.seek(in)[0]
	f.PREFETCHT0(at.Offset(2*cacheLine - 1))
	return at
}

// storeRowOfTwelves closes the gaps, and stores half a vector and then a quarter.
func (f *function) storeRowOfTwelves(in vector.Instruction, v reg.Register) {
	v = f.emit("VPERMD", v, f.indexes(func(w int) int { return w/3*4 + w%3 }))
	at := f.seekOutput(in)
	f.emitTo(at, "VMOVUPS", resize(v, f.width/2))
	if f.wide() {
		f.emitTo(at.Offset(32), "VEXTRACTF32X4", operand.U8(2), v)
	} else {
		f.emitTo(at.Offset(16), "VMOVQ", f.upperHalf(v))
	}
}

func (f *function) storeSegments(in vector.Instruction, v reg.Register) {
	at := f.seek(in)
	f.emitTo(at[0], "VMOVUPS", resize(v, 16))
	for segment := 1; segment < len(at); segment++ {
		f.emitTo(at[segment], f.pick("VEXTRACTF128", "VEXTRACTF32X4"), operand.U8(segment), v)
	}
}

// seek moves a side's cursor to the row of a load or store, and returns the address
// of each segment that starts there.
func (f *function) seek(in vector.Instruction) []operand.Mem {
	f.flush() // what came before still needs the cursor
	s, row := &f.sides[in.Operand], in.N
	switch row {
	case 0:
		f.MOVQ(s.block, s.cursor)
	case s.row + 1:
		f.ADDQ(s.pitch, s.cursor)
	default:
		f.IMUL3Q(operand.U8(row), s.pitch, s.cursor)
		f.ADDQ(s.block, s.cursor)
	}
	s.row = row
	return []operand.Mem{
		{Base: s.cursor},
		{Base: s.cursor, Index: segmentPitch, Scale: 1},
		{Base: s.cursor, Index: segmentPitch, Scale: 2},
		{Base: s.cursor, Index: tripleSegmentPitch, Scale: 1},
	}[:f.width/16]
}

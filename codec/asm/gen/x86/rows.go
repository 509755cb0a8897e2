package x86

import (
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

var prefetchDistance = reg.R15

// compileTranspose repeats a block across the source, and that down the source. It
// returns nil if there are too few registers.
func (t Tier) compileTranspose(k vector.Kernel) *ir.Function {
	f := t.start(k, k.Name+t.Name, "", &literals{})
	rows, columns, size := f.program.Block()
	dst, src := side{reg.RDI, reg.R8, reg.R10, -1}, side{reg.RSI, reg.R9, reg.R11, -1}
	f.sides = [2]side{dst, src}
	column, row := reg.RCX, reg.RDX
	p := k.Params.Addr().Interface().(*kernel.TransposeParams)

	f.MOVQ(f.param(&p.Dst.Pitch), dst.pitch)
	f.MOVQ(f.param(&p.Src.Pitch), src.pitch)
	f.MOVQ(f.param(&p.Ahead), prefetchDistance)
	inSegments := dst
	if rows > columns {
		inSegments = src
	}
	f.IMUL3Q(operand.U8(16/size), inSegments.pitch, segmentPitch)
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

func (f *function) loadRow(in vector.Instruction) reg.Register {
	at := f.seek(in)[0]
	v := f.emit("VMOVUPS", at)
	if in.N%2 == 0 {
		f.PREFETCHT1(operand.Mem{Base: at.Base, Index: prefetchDistance, Scale: 1})
	}
	return v
}

func (f *function) loadSegments(in vector.Instruction) (v reg.Register) {
	for segment, at := range f.seek(in) {
		v = f.loadSegment(v, segment, at)
	}
	return v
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

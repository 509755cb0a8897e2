package x86

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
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

// compileTranspose repeats a block across the source, and that down the source.
func (t Tier) compileTranspose(k vector.Kernel) (*ir.Function, error) {
	f := t.start(k, k.Name+t.Name, "", &literals{})
	rows, columns, size := f.program.Block()
	dst, src := &side{reg.RDI, reg.R8, reg.R10, -1}, &side{reg.RSI, reg.R9, reg.R11, -1}
	column, row := reg.RCX, reg.RDX
	param := func(name string, offset int) operand.Mem {
		return field("transposeParams_"+name, offset, paramsRegister)
	}

	f.Load(f.Param("c"), callRegister)
	f.Load(f.Param("p"), paramsRegister)
	f.MOVQ(param("Dst", 8), dst.pitch)
	f.MOVQ(param("Src", 8), src.pitch)
	f.MOVQ(param("Ahead", 0), prefetchDistance)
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
	f.ADDQ(param("Dst", 0), dst.block)
	f.MOVQ(row, src.block)
	f.IMULQ(src.pitch, src.block)
	f.ADDQ(field("call_Operand", sliceSize, callRegister), src.block)
	f.ADDQ(param("Src", 0), src.block)
	f.MOVQ(param("Columns", 0), column)

	f.Label("across")
	f.transposeBlock(dst, src)
	f.ADDQ(operand.U8(columns*size), src.block)
	f.IMUL3Q(operand.U8(columns), dst.pitch, dst.cursor)
	f.ADDQ(dst.cursor, dst.block)
	f.SUBQ(operand.U8(columns), column)
	f.JG(operand.LabelRef("across"))

	f.ADDQ(operand.U8(rows), row)
	f.CMPQ(row, param("Rows", 0))
	f.JB(operand.LabelRef("down"))
	f.XORL(reg.EAX, reg.EAX)
	f.finish(reg.EAX)
	if fn := f.assemble(); fn != nil {
		return fn, nil
	}
	return nil, fmt.Errorf("it needs more than %d registers", t.registers)
}

func (f *function) transposeBlock(dst, src *side) {
	for _, in := range f.program.Instructions {
		var args []reg.Register
		for _, a := range in.Args {
			args = append(args, f.values[a])
		}
		switch in.Op {
		case "LoadRow":
			f.values[in.Results[0]] = f.emit("VMOVUPS", f.seek(src, in.N)[0])
			if in.N%2 == 0 {
				f.PREFETCHT1(operand.Mem{Base: src.cursor, Index: prefetchDistance, Scale: 1})
			}
		case "LoadSegments":
			at := f.seek(src, in.N)
			v := f.emit(f.pick("VBROADCASTF128", "VBROADCASTF32X4"), at[0])
			for segment := 1; segment < len(at); segment++ {
				v = f.emit(f.pick("VINSERTF128", "VINSERTF32X4"), operand.U8(segment), at[segment], v)
			}
			f.values[in.Results[0]] = v
		case "StoreRow":
			f.emitTo(f.seek(dst, in.N)[0], "VMOVUPS", args[0])
		case "StoreSegments":
			at := f.seek(dst, in.N)
			f.emitTo(at[0], "VMOVUPS", resize(args[0], 16))
			for segment := 1; segment < len(at); segment++ {
				f.emitTo(at[segment], f.pick("VEXTRACTF128", "VEXTRACTF32X4"), operand.U8(segment), args[0])
			}
		default:
			f.values[in.Results[0]] = f.compute(in, args)[0]
		}
		f.flush()
	}
}

// seek moves a side's cursor to a row, and returns the address of each segment
// that starts there.
func (f *function) seek(s *side, row int) []operand.Mem {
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

package x86

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The registers of a convolution, beside the first three of pointerRegisters.
var (
	entryStart, entryEnd, tableEnd = reg.R9, reg.R11, reg.R15
	weightCursor                   = reg.R8
	runTop                         = reg.R10 // in the first row of the run, at the lanes in hand
	sourcePitch, resultRow         = reg.R12, reg.R13
	aheadRow                       = reg.R14
)

// compileConvolution repeats the body across a row, and that for each entry of the
// table. It returns nil if there are too few registers.
func (t Tier) compileConvolution(k vector.Kernel, data *literals) *ir.Function {
	f := t.start(k, k.Name+t.Name, "", data)
	loop, dst := f.program.TapLoop(), pointerRegisters[0]
	p := k.Params.Addr().Interface().(*kernel.ConvolveParams)
	f.hoistConstants()
	f.MOVQ(f.param(&p.Src.Pitch), sourcePitch)
	f.MOVQ(field("call_Operand", 0, callRegister), resultRow)
	f.ADDQ(f.param(&p.Dst.Start), resultRow)
	f.MOVQ(field("call_Operand", 2*sliceSize, callRegister), entryStart)
	f.MOVQ(field("call_Operand", 2*sliceSize+8, callRegister), tableEnd)
	f.ADDQ(entryStart, tableEnd)
	f.XORL(aheadRow.As32(), aheadRow.As32())

	f.Label("entry")
	f.prefetchForEntry(p)
	f.MOVL(operand.Mem{Base: entryStart}, runTop.As32())
	f.IMULQ(sourcePitch, runTop)
	f.ADDQ(field("call_Operand", sliceSize, callRegister), runTop)
	f.ADDQ(f.param(&p.Src.Start), runTop)
	f.MOVL(operand.Mem{Base: entryStart, Disp: 4}, entryEnd.As32())
	f.LEAQ(operand.Mem{Base: entryStart, Index: entryEnd, Scale: 1, Disp: kernel.EntryHeader}, entryEnd)
	f.MOVQ(resultRow, dst)
	f.MOVQ(f.param(&p.Width), endRegister)
	f.ADDQ(dst, endRegister)

	f.Label("across")
	f.sumOverTaps(loop)
	f.translate(loop.After)
	f.flush()
	f.ADDQ(operand.U32(f.offset[vector.TapRow]), runTop)
	f.ADDQ(operand.U32(f.offset[0]), dst)
	f.CMPQ(dst, endRegister)
	f.JB(operand.LabelRef("across"))

	f.ADDQ(f.param(&p.Dst.Pitch), resultRow)
	f.MOVQ(entryEnd, entryStart)
	f.CMPQ(entryStart, tableEnd)
	f.JB(operand.LabelRef("entry"))
	f.XORL(reg.EAX, reg.EAX)
	f.finish(reg.EAX)
	return f.assemble()
}

// prefetchForEntry borrows the registers of the taps. It moves p.Ahead.Start on.
func (f *function) prefetchForEntry(p *kernel.ConvolveParams) {
	at, left := pointerRegisters[vector.TapRow], pointerRegisters[vector.NextTapRow]
	f.MOVQ(f.param(&p.AheadBytes), left)
	f.TESTQ(left, left)
	f.JE(operand.LabelRef("prefetched"))
	f.MOVQ(aheadRow, at)
	f.IMULQ(f.param(&p.Ahead.Pitch), at)
	f.ADDQ(f.param(&p.Ahead.Start), at)
	f.ADDQ(field("call_Operand", 3*sliceSize, callRegister), at)
	f.INCQ(aheadRow)
	f.CMPQ(aheadRow, f.param(&p.AheadRows))
	f.JB(operand.LabelRef("line"))
	f.XORL(aheadRow.As32(), aheadRow.As32())
	f.ADDQ(left, f.param(&p.Ahead.Start))
	f.Label("line")
	f.PREFETCHT1(operand.Mem{Base: at})
	f.ADDQ(operand.U8(cacheLine), at)
	f.SUBQ(operand.U8(cacheLine), left)
	f.JG(operand.LabelRef("line"))
	f.Label("prefetched")
}

// hoistConstants loads all the program's constants, in the order of their use.
func (f *function) hoistConstants() {
	for _, in := range f.program.Instructions {
		for _, a := range in.Args {
			if c, ok := f.program.Constants[a]; ok {
				at := f.data.place(c)
				f.hoisted[at] = f.constant(at)
			}
		}
	}
	f.flush()
}

func (f *function) sumOverTaps(loop vector.TapLoop) {
	row, rowsInWord := pointerRegisters[vector.TapRow], uint8(1)
	for _, sum := range loop.Sums {
		f.values[sum] = f.clone(f.constant(f.data.place(f.program.Constants[loop.Start])))
	}
	f.flush()
	f.MOVQ(runTop, row)
	f.LEAQ(operand.Mem{Base: entryStart, Disp: kernel.EntryHeader}, weightCursor)

	f.Label("taps")
	if loop.TakesTwoRows() {
		rowsInWord = 2
		f.LEAQ(operand.Mem{Base: row, Index: sourcePitch, Scale: 1}, pointerRegisters[vector.NextTapRow])
	}
	f.values[loop.Weights] = f.emit("VPBROADCASTD", operand.Mem{Base: weightCursor})
	f.translate(loop.Inside)
	for i, sum := range loop.Sums {
		f.emitTo(f.values[sum], binaryOps["Add"].of(loop.Lane), f.values[loop.Terms[i]], f.values[sum])
	}
	f.flush()
	f.LEAQ(operand.Mem{Base: row, Index: sourcePitch, Scale: rowsInWord}, row)
	f.ADDQ(operand.U8(4), weightCursor)
	f.CMPQ(weightCursor, entryEnd)
	f.JB(operand.LabelRef("taps"))
}

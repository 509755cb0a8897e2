//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// See kernel.Streamer. It is all addresses and no arithmetic, so it is not
// in the vector language. Memory sets its pace, so AVX-512 shares it.
TEXT ·streamRowsAVX2(SB), NOSPLIT, $0-20
	MOVQ c+0(FP), AX
	MOVQ p+8(FP), BX
	MOVQ call_Operand+0(AX), DI
	ADDQ streamRowsParams_Dst(BX), DI
	MOVQ call_Operand+24(AX), SI
	ADDQ streamRowsParams_Src(BX), SI
	MOVQ call_Operand+48(AX), R8        // the row being prefetched
	ADDQ streamRowsParams_Ahead(BX), R8
	XORL R9, R9                         // how far into it
	MOVQ streamRowsParams_AheadRows(BX), R10
	MOVQ streamRowsParams_Rows(BX), R11
	TESTQ R11, R11
	JZ    prefetch

row:
	MOVQ DI, AX
	NEGQ AX
	ANDQ $63, AX
	MOVQ streamRowsParams_Bytes(BX), CX
	ADDQ AX, CX

line:
	VMOVDQU  (SI)(AX*1), Y0
	VMOVDQU  32(SI)(AX*1), Y1
	VMOVNTDQ Y0, (DI)(AX*1)
	VMOVNTDQ Y1, 32(DI)(AX*1)
	ADDQ     $64, AX
	CMPQ     AX, CX
	JB       line
	ADDQ     streamRowsParams_Dst+8(BX), DI
	ADDQ     streamRowsParams_Src+8(BX), SI

prefetch:
	TESTQ R10, R10
	JZ    next
	MOVQ  streamRowsParams_AheadLines(BX), DX

aheadLine:
	// Rows at a pitch of a power of two would evict each other from the first level.
	PREFETCHT1 (R8)(R9*1)
	ADDQ       $64, R9
	CMPQ       R9, streamRowsParams_AheadBytes(BX)
	JB         sameRow
	XORL       R9, R9
	ADDQ       streamRowsParams_Ahead+8(BX), R8
	DECQ       R10
	JZ         next

sameRow:
	DECQ DX
	JNZ  aheadLine

next:
	DECQ R11
	JG   row
	VZEROUPPER
	MOVL $0, ret+16(FP)
	RET

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// See kernel.RowCopier. It is all addresses and no arithmetic, so it is not
// in the vector language. Memory sets its pace, so AVX-512 shares it.
TEXT ·copyRowsAVX2(SB), NOSPLIT, $0-20
	MOVQ c+0(FP), AX
	MOVQ p+8(FP), BX
	MOVQ call_Operand+0(AX), DI
	ADDQ copyRowsParams_Dst(BX), DI
	MOVQ call_Operand+24(AX), SI
	ADDQ copyRowsParams_Src(BX), SI
	MOVQ call_Operand+48(AX), R8        // the row being prefetched
	ADDQ copyRowsParams_Ahead(BX), R8
	XORL R9, R9                         // how far into it
	MOVQ copyRowsParams_AheadRows(BX), R10
	MOVQ copyRowsParams_Rows(BX), R11
	MOVBLZX call_Stream(AX), R12
	MOVQ call_OutputAhead(AX), R13
	TESTQ R11, R11
	JZ    prefetch

row:
	MOVQ  copyRowsParams_Bytes(BX), CX
	TESTL R12, R12
	JNZ   stream
	XORL  AX, AX
	LEAQ  (DI)(R13*1), DX

cachedLine:
	VMOVDQU    (SI)(AX*1), Y0
	VMOVDQU    32(SI)(AX*1), Y1
	VMOVDQU    Y0, (DI)(AX*1)
	VMOVDQU    Y1, 32(DI)(AX*1)
	PREFETCHT1 (DX)(AX*1)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         cachedLine
	JMP        copied

stream:
	MOVQ DI, AX
	NEGQ AX
	ANDQ $63, AX
	ADDQ AX, CX

streamedLine:
	VMOVDQU  (SI)(AX*1), Y0
	VMOVDQU  32(SI)(AX*1), Y1
	VMOVNTDQ Y0, (DI)(AX*1)
	VMOVNTDQ Y1, 32(DI)(AX*1)
	ADDQ     $64, AX
	CMPQ     AX, CX
	JB       streamedLine

copied:
	ADDQ copyRowsParams_Dst+8(BX), DI
	ADDQ copyRowsParams_Src+8(BX), SI

prefetch:
	TESTQ R10, R10
	JZ    next
	MOVQ  copyRowsParams_AheadLines(BX), DX

aheadLine:
	// Rows at a pitch of a power of two would evict each other from the first level.
	PREFETCHT1 (R8)(R9*1)
	ADDQ       $64, R9
	CMPQ       R9, copyRowsParams_AheadBytes(BX)
	JB         sameRow
	XORL       R9, R9
	ADDQ       copyRowsParams_Ahead+8(BX), R8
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

TEXT ·copyRunERMS(SB), NOSPLIT, $0-20
	MOVQ c+0(FP), AX
	MOVQ call_Operand+0(AX), DI
	MOVQ call_Operand+8(AX), CX
	MOVQ call_Operand+24(AX), SI
	REP
	MOVSB
	MOVL $0, ret+16(FP)
	RET

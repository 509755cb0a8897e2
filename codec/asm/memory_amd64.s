//go:build !purego

#include "textflag.h"

TEXT ·Fence(SB), NOSPLIT, $0-0
	SFENCE
	RET

TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ b_base+0(FP), AX
	MOVQ b_len+8(FP), CX
	ADDQ AX, CX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         line
	RET

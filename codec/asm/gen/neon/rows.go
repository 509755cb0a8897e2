package neon

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// transposeFrame repeats a square block across the source, and that down the
// source. R0 and R1 are the corners of a band of the destination and the source,
// R2 and R3 their pitches, and R4 and R5 the rows in use. Its arguments are the
// side of a block and its code.
const transposeFrame = `MOVD c+0(FP), R6
MOVD p+8(FP), R7
MOVD call_Operand+0(R6), R0
MOVD call_Operand+24(R6), R1
LDP transposeParams_Dst(R7), (R4, R2)
LDP transposeParams_Src(R7), (R5, R3)
ADD R4, R0
ADD R5, R1
MOVD transposeParams_Rows(R7), R8
MOVD transposeParams_Columns(R7), R9
MOVD $%[1]d, R12
down:
MOVD R0, R4
MOVD R1, R10
MOVD ZR, R11
loop:
MOVD R10, R5
%[2]sADD $16, R10
ADD R12, R11
CMP R9, R11
BLO loop
ADD $16, R0
MADD R12, R1, R3, R1
SUBS R12, R8
BGT down
MOVW ZR, ret+16(FP)
RET
`

// nextRow returns a load or store that steps to the row after its own, so a body
// must take its rows in order.
func (f *function) nextRow(in vector.Instruction, text string) *instruction {
	if f.next(in.Operand, 1) != in.N {
		panic("neon: a row is out of order")
	}
	return &instruction{text: text, args: f.all(in.Args)}
}

func compileTranspose(out *bytes.Buffer, k vector.Kernel) error {
	program := k.Record(vector.Target{})
	side, _, _ := program.Block()
	a := allocate(translate(program, 1, &literals{}).instructions, nil, nil, vectorRegisters)
	if a == nil {
		return errors.New("it needs more registers than there are")
	}
	var block strings.Builder
	for _, in := range a.instructions {
		block.WriteString(strings.NewReplacer(a.registerNames(in)...).Replace(in.text) + "\n")
	}
	fmt.Fprintf(out, "\n// A round takes %d lanes and moves %d bytes.\nTEXT ·%s(SB), NOSPLIT, $0-20\n", side*side, 2*side*vectorBytes, k.Name+Name)
	writeIndented(out, fmt.Sprintf(transposeFrame, side, &block))
	return nil
}

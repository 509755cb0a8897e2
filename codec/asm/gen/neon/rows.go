package neon

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// transposeFrame repeats a block across the source, and that down the
// source. R0 and R1 are the corners of a band of the destination and the source,
// R2 and R3 their pitches, and R4 and R5 the rows in use. Its arguments are the
// block's code, its rows and columns in the source, and those two in bytes.
const transposeFrame = `MOVD c+0(FP), R6
MOVD p+8(FP), R7
MOVD call_Operand+0(R6), R0
MOVD call_Operand+24(R6), R1
LDP transposeParams_Dst(R7), (R4, R2)
LDP transposeParams_Src(R7), (R5, R3)
ADD R4, R0
ADD R5, R1
MOVD $literals<>(SB), R8
MOVD transposeParams_Rows(R7), R14
MOVD transposeParams_Columns(R7), R9
MOVD $%[2]d, R12
down:
MOVD R0, R4
MOVD R1, R10
MOVD ZR, R11
loop:
%[1]sADD $%[5]d, R10
ADD $%[3]d, R11
CMP R9, R11
BLO loop
ADD $%[4]d, R0
MADD R12, R1, R3, R1
SUBS R12, R14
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

// loadRow goes back to the top of the block for row 0.
func (f *function) loadRow(in vector.Instruction) []*value {
	text := "VLD1.P (R5)(R3), [V{0}.B16]"
	if in.N == 0 {
		f.stream(in.Operand).offset = 0
		text = fmt.Sprintf("ADD $%d, R10, R5\n%s", in.Offset, text)
	}
	return f.append(f.nextRow(in, text), 1)
}

func compileTranspose(out *bytes.Buffer, k vector.Kernel, data *literals) error {
	program := k.Record(vector.Target{})
	rows, columns, size := program.Block()
	a := allocate(translate(program, 1, data).instructions, nil, nil, vectorRegisters)
	if a == nil {
		return errors.New("it needs more registers than there are")
	}
	var block strings.Builder
	for _, in := range a.instructions {
		block.WriteString(strings.NewReplacer(a.registerNames(in)...).Replace(in.text) + "\n")
	}
	fmt.Fprintf(out, "\n// A round takes %d lanes and moves %d bytes.\nTEXT ·%s(SB), NOSPLIT, $0-20\n", rows*columns, 2*rows*columns*size, k.Name+Name)
	writeIndented(out, fmt.Sprintf(transposeFrame, &block, rows, columns, rows*size, columns*size))
	return nil
}

package neon

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// A convolution keeps the result's cursor in R0, and the rows of a word of weights in
// R1 and R2. R3 is the cursor of the weights, R4 and R5 the ends of their entry, and
// R11 the end of the table. R12 and R13 are the source's pitch and the top of a run,
// and R14 the result's row.
const (
	convolutionStart = `MOVD c+0(FP), R6
MOVD p+8(FP), R7
MOVD $literals<>(SB), R8`
	entryStart = `MOVD convolveParams_Src+8(R7), R12
MOVD call_Operand+0(R6), R14
MOVD convolveParams_Dst(R7), R10
ADD R10, R14
LDP call_Operand+48(R6), (R4, R11)
ADD R4, R11
entry:
LDPW.P 8(R4), (R13, R5)
ADD R4, R5
MOVD convolveParams_Src(R7), R10
MADD R12, R10, R13, R13
MOVD call_Operand+24(R6), R10
ADD R10, R13
MOVD R14, R0
MOVD convolveParams_Width(R7), R9
ADD R0, R9
across:
MOVD R13, R1
MOVD R4, R3`
	tapsStart = "loop:\nADD R12, R1, R2"
	// tapsEnd takes the register of the last row that a word weighs.
	tapsEnd = "ADD R12, R%d, R1\nCMP R5, R3\nBLO loop"
	// entryEnd takes the bytes of the source and of the result in a round.
	entryEnd = `ADD $%d, R13
ADD $%d, R0
CMP R9, R0
BLO across
MOVD convolveParams_Dst+8(R7), R10
ADD R10, R14
MOVD R5, R4
CMP R11, R4
BLO entry
MOVW ZR, ret+16(FP)
RET`
)

func compileConvolution(out *bytes.Buffer, k vector.Kernel, data *literals) error {
	program := k.Record(vector.Target{})
	loop := program.TapLoop()
	// Loads may take a whole vector, since every row has one for a round.
	f := newFunction(program, data, map[int]int{vector.TapRow: vectorBytes})
	f.sumOverTaps(loop)
	f.translate(loop.After)
	dstBytes, srcBytes := f.stream(0).offset, f.stream(vector.TapRow).offset
	f.append(&instruction{text: fmt.Sprintf(entryEnd, srcBytes, dstBytes)}, 0)

	all := needed(f.instructions)
	hoisted := invariants(all)
	setup := slices.DeleteFunc(slices.Clone(all), func(in *instruction) bool { return !in.invariant() })
	a := allocate(slices.Concat([]*instruction{{text: convolutionStart}}, setup, []*instruction{{text: entryStart}}, loopOf(all, hoisted)),
		hoisted, f.runs, vectorRegisters)
	if a == nil {
		return errors.New("it needs more registers than there are")
	}
	fmt.Fprintf(out, "\n// A round takes %d lanes and moves %d bytes.\nTEXT ·%s(SB), NOSPLIT, $0-20\n", vectorBytes, dstBytes+srcBytes, k.Name+Name)
	for _, in := range a.instructions {
		names := a.registerNames(in)
		if at := in.access; at != nil {
			names = append(names, "@", fmt.Sprintf("%d(R%d)", at.offset, at.operand))
		}
		writeIndented(out, strings.NewReplacer(names...).Replace(in.text)+"\n")
	}
	return nil
}

// sumOverTaps gives each sum of MulAddPairs two registers, one for either half of
// the lanes, so that neighbours are added only once, after the loop.
func (f *function) sumOverTaps(loop vector.TapLoop) {
	paired := f.made[loop.Terms[0]].Op == "MulAddPairs"
	start, registers := f.get(loop.Start), len(loop.Sums)
	if paired {
		start, registers = f.repeated(8, 0), 2*registers
	}
	sums := make([]*value, registers)
	for i := range sums {
		sums[i] = f.copyOf(start)
		sums[i].invariant = false
	}

	f.append(&instruction{text: tapsStart}, 0)
	f.values[loop.Weights] = f.append(&instruction{text: "VLD1R.P 4(R3), [V{0}.S4]", access: &access{}}, 1)[0]
	f.translate(loop.Inside)
	for i, sum := range sums {
		if paired {
			sums[i] = f.into([]string{"smlal", "smlal2"}[i%2], 16, append([]*value{sum}, f.all(f.made[loop.Terms[i/2]].Args)...))
			continue
		}
		text := macroText(direct["Add"][loop.Lane.Kind], loop.Lane.Bits, []int{0, 1, 2})
		sums[i] = f.compute(&instruction{text: text, args: []*value{sum, f.get(loop.Terms[i])}, overwrites: true})
	}
	lastRow := vector.TapRow
	if loop.TakesTwoRows() {
		lastRow = vector.NextTapRow
	}
	f.append(&instruction{text: fmt.Sprintf(tapsEnd, lastRow)}, 0)

	for i, sum := range loop.Sums {
		f.values[sum] = sums[i]
		if paired {
			f.values[sum] = f.op("add", 32, f.op("addp", 32, sums[2*i], sums[2*i+1]), f.get(loop.Start))
		}
	}
}

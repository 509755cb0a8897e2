package clgen

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// stepWriter writes steps as a statement for each lane of a group. With no
// loops and constant parameters, a compiler folds what a step does not use.
type stepWriter struct {
	group           int
	constants, body strings.Builder
}

// step reports whether the kernel has a form.
func (w *stepWriter) step(index int, op kernel.Op, operands []engine.Operand) bool {
	kernel := op.Kernel.String()
	w.line("// %s", kernel)
	for _, o := range operands {
		if o.Output && o.Plane < 0 {
			w.line("uint %s[%d] = {0};", name(o), w.group*o.Bits/32)
		}
	}
	last := len(operands) - 1
	switch {
	case kernel == "copyBytes":
		for i := range w.group * operands[0].Bits / 32 {
			w.put(operands[0], 32, i, get(operands[1], 32, i))
		}
	case strings.HasPrefix(kernel, "shuffle"):
		w.shuffle(operands[0], operands[1], &op.Params)
	case strings.HasPrefix(kernel, "split"):
		for i := range last * w.lanes(operands[0]) {
			plane := operands[i%last]
			w.put(plane, plane.LaneBits, i/last, get(operands[last], plane.LaneBits, i))
		}
	case strings.HasPrefix(kernel, "merge"):
		for i := range last * w.lanes(operands[0]) {
			plane := operands[1+i%last]
			w.put(operands[0], plane.LaneBits, i, get(plane, plane.LaneBits, i/last))
		}
	case strings.Contains(formsSource, " "+kernel+"(PARAMS"):
		fmt.Fprintf(&w.constants, "__constant Params params%d = %s;\n", index, initializer(&op.Params))
		w.lanewise(fmt.Sprintf("%s(&params%d", kernel, index), operands)
	default:
		return false
	}
	return true
}

// shuffle follows Table[0], which maps the bytes of four lanes.
func (w *stepWriter) shuffle(out, in engine.Operand, p *kernel.Params) {
	outUnit, inUnit := out.LaneBits/2, in.LaneBits/2
	for i := range w.group * out.Bits / 8 {
		value := fmt.Sprint(p.Table[4][i%outUnit])
		if from := int(p.Table[0][i%outUnit]); from < inUnit {
			value += " | " + get(in, 8, i/outUnit*inUnit+from)
		}
		w.put(out, 8, i, value)
	}
}

// lanewise finishes the call once for each lane. A step without an output rejects.
func (w *stepWriter) lanewise(call string, operands []engine.Operand) {
	first := operands[0]
	for i := range w.lanes(first) {
		value := call
		for _, o := range operands {
			if !o.Output {
				value += ", " + get(o, o.LaneBits, i)
			}
		}
		if first.Output {
			w.put(first, first.LaneBits, i, value+")")
		} else {
			w.line("if (%s)) accepted = min(accepted, %d);", value, i*first.LaneBits/first.Bits)
		}
	}
}

func (w *stepWriter) put(o engine.Operand, bits, lane int, value string) {
	w.line("PUT%d(%s, %d, %s);", bits, name(o), lane, value)
}

func (w *stepWriter) line(format string, args ...any) {
	fmt.Fprintf(&w.body, "\t"+format+"\n", args...)
}

func get(o engine.Operand, bits, lane int) string {
	return fmt.Sprintf("GET%d(%s, %d)", bits, name(o), lane)
}

func (w *stepWriter) lanes(o engine.Operand) int { return w.group * o.Bits / o.LaneBits }

func name(o engine.Operand) string {
	switch {
	case o.Plane < 0:
		return fmt.Sprintf("buffer%d", o.Buffer)
	case o.Output:
		return "out"
	}
	return "in"
}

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
	unscaled        *engine.Operand // the floats that an earlier step has scaled
}

// step reports whether the kernel has a form.
func (w *stepWriter) step(index int, op kernel.Op, operands []engine.Operand) bool {
	form := op.Kernel.String()
	w.line("// %s", form)
	for _, o := range operands {
		if o.Output && o.Plane < 0 {
			w.line("uint %s[%d] = {0};", name(o), w.group*o.Bits/32)
		}
	}
	last := len(operands) - 1
	switch {
	case form == "copyBytes":
		for i := range w.group * operands[0].Bits / 32 {
			w.put(operands[0], 32, i, get(operands[1], 32, i))
		}
	case op.Kernel.IsShuffle():
		w.shuffle(operands[0], operands[1], op.Params().Interface().(kernel.ShuffleParams))
	case strings.HasPrefix(form, "split"):
		for i := range last * w.lanes(operands[0]) {
			plane := operands[i%last]
			w.put(plane, plane.LaneBits, i/last, get(operands[last], plane.LaneBits, i))
		}
	case strings.HasPrefix(form, "merge"):
		for i := range last * w.lanes(operands[0]) {
			plane := operands[1+i%last]
			w.put(operands[0], plane.LaneBits, i, get(plane, plane.LaneBits, i/last))
		}
	case strings.Contains(formsSource, " "+form+"(PARAMS("):
		fmt.Fprintf(&w.constants, "__constant %s params%d = %s;\n", op.Kernel.ParamsType().Name(), index, initializer(op.Params()))
		w.lanewise(op.Kernel, fmt.Sprintf("%s(&params%d, ", form, index), operands)
	case strings.Contains(formsSource, " "+form+"(u"):
		w.lanewise(op.Kernel, form+"(", operands)
	default:
		return false
	}
	return true
}

// shuffle follows the first unit, which is the bytes of four lanes.
func (w *stepWriter) shuffle(out, in engine.Operand, p kernel.ShuffleParams) {
	outUnit, inUnit := out.LaneBits/2, in.LaneBits/2
	for i := range w.group * out.Bits / 8 {
		value := fmt.Sprint(p.Fill[i%outUnit])
		if from := int(p.Units[0][i%outUnit]); from < inUnit {
			value += " | " + get(in, 8, i/outUnit*inUnit+from)
		}
		w.put(out, 8, i, value)
	}
}

// lanewise finishes the call once for each lane. A step without an output rejects.
func (w *stepWriter) lanewise(k *kernel.Kernel, call string, operands []engine.Operand) {
	first := operands[0]
	for i := range w.lanes(first) {
		var inputs []string
		for _, o := range operands {
			if isTerm(k, o) {
				inputs = append(inputs, fmt.Sprintf("terms[%d * TERMS + %d]", i, o.Plane-1))
			} else if !o.Output {
				inputs = append(inputs, get(o, o.LaneBits, i))
			}
		}
		value := call + strings.Join(inputs, ", ") + ")"
		if first.Output {
			w.put(first, first.LaneBits, i, value)
			continue
		}
		if w.unscaled != nil { // an Inf that was in the source is no overflow
			value += fmt.Sprintf(" && !(keepsInf && isInf%d(%s))", w.unscaled.Bits, get(*w.unscaled, w.unscaled.Bits, i))
		}
		w.line("if (%s) accepted = min(accepted, %d);", value, i*first.LaneBits/first.Bits)
	}
	if isTerm(k, operands[len(operands)-1]) {
		w.unscaled = &operands[1]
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

// isTerm finds the sources that the CPU fills with scales, zero points or biases.
// Here, entry.cl looks them up for each element.
func isTerm(k *kernel.Kernel, o engine.Operand) bool {
	return o.Plane > 0 && !o.Output && (o.Bits == kernel.GroupBits || k.TakesTerms())
}

package pixelplan

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// fieldOf returns where f lies in its 32-bit word.
func fieldOf(f pixelfmt.Field) kernel.Field {
	signed := f.Kind == pixelfmt.Sint || f.Kind == pixelfmt.Snorm
	return kernel.Field{Shift: int(f.Offset % 32), Integer: kernel.Integer{Bits: int(f.Bits), Signed: signed}}
}

// decodeField returns the floats of the field f of words.
func decodeField(p *engine.Plan, words engine.Buffer, f pixelfmt.Field, curved bool) engine.Buffer {
	var op kernel.Op
	switch at := fieldOf(f); {
	case curved && hasCurveTable(f):
		op = kernel.SRGBToFloat(at)
	case curved:
		return p.Apply(kernel.CurveToLinear(), decodeField(p, words, f, false))
	case f.Kind == pixelfmt.Mantissa:
		op = kernel.SharedExponentToFloat(at.Shift)
	case f.Bits == 32 && f.IsInteger():
		op = kernel.IntegerToFloat(kernel.Float, at.Integer)
	case f.Bits == 32:
		return words
	case f.IsInteger() || f.IsNormalized():
		op = kernel.FieldToFloat(at, f.IsNormalized())
	default:
		op = kernel.SmallFloatToFloat(at)
	}
	return p.Apply(op, words)
}

// word is a plane of 32 bits of each destination pixel, built a field at a time.
type word struct {
	fill    uint32 // its constant fields, which must be known first
	started bool
	bits    engine.Buffer
}

func (w *word) place(f kernel.Field) kernel.Place {
	return kernel.Place{Field: f, Keep: w.started, Fill: w.fill}
}

func (w *word) add(p *engine.Plan, op kernel.Op, in engine.Buffer) {
	if !w.started {
		w.set(in)
	}
	w.set(p.Apply(op, in, w.bits))
}

func (w *word) set(bits engine.Buffer) { w.bits, w.started = bits, true }

// encode writes floats into the field f.
func (w *word) encode(p *engine.Plan, floats engine.Buffer, f pixelfmt.Field, curved bool) {
	switch at := w.place(fieldOf(f)); {
	case curved && hasCurveTable(f):
		w.add(p, kernel.FloatToSRGB(at), floats)
	case curved:
		w.encode(p, p.Apply(kernel.LinearToCurve(), floats), f, false)
	case f.Bits == 32 && f.IsInteger():
		w.set(p.Apply(kernel.FloatToInteger(at.Integer, kernel.Float, true), floats))
	case f.Bits == 32:
		w.set(floats)
	case f.IsInteger() || f.IsNormalized():
		w.add(p, kernel.FloatToField(at, f.IsNormalized()), floats)
	default:
		w.add(p, kernel.FloatToSmallFloat(at), floats)
	}
}

// move writes the field from of words into the field to, which has the same
// type, or is an integer as from is.
func (w *word) move(p *engine.Plan, words engine.Buffer, to, from pixelfmt.Field) {
	if to.Bits == 32 && to.SameType(from) {
		w.set(words)
		return
	}
	w.add(p, kernel.MoveField(w.place(fieldOf(to)), fieldOf(from)), words)
}

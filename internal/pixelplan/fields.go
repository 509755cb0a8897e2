package pixelplan

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// fieldOf returns where f lies in its 32-bit word.
func fieldOf(f pixelfmt.Field) asm.Field {
	signed := f.Kind == pixelfmt.Sint || f.Kind == pixelfmt.Snorm
	return asm.Field{Shift: int(f.Offset % 32), Integer: asm.Integer{Bits: int(f.Bits), Signed: signed}}
}

func isCurved(l *pixelfmt.Layout, f pixelfmt.Field, curve bool) bool {
	return curve && l.SRGB && f.Role != pixelfmt.Alpha
}

// decodeField returns the floats of the field f of words.
func decodeField(p *asm.Plan, words asm.Buffer, f pixelfmt.Field, curved bool) asm.Buffer {
	var op asm.Op
	switch at := fieldOf(f); {
	case curved:
		op = asm.SRGBToFloat(at)
	case f.Kind == pixelfmt.Mantissa:
		op = asm.SharedExponentToFloat(at.Shift)
	case f.Bits == 32 && f.IsInteger():
		op = asm.IntToFloat(at.Signed)
	case f.Bits == 32:
		return words
	case f.IsInteger() || f.IsNormalized():
		op = asm.FieldToFloat(at, f.IsNormalized())
	default:
		op = asm.SmallFloatToFloat(at)
	}
	return p.Apply(op, words)
}

// word is a plane of 32 bits of each destination pixel, built a field at a time.
type word struct {
	fill    uint32 // its constant fields, which must be known first
	started bool
	bits    asm.Buffer
}

func (w *word) place(f asm.Field) asm.Place {
	return asm.Place{Field: f, Keep: w.started, Fill: w.fill}
}

func (w *word) add(p *asm.Plan, op asm.Op, in asm.Buffer) {
	if !w.started {
		w.set(in)
	}
	w.set(p.Apply(op, in, w.bits))
}

func (w *word) set(bits asm.Buffer) { w.bits, w.started = bits, true }

// encode writes floats into the field f.
func (w *word) encode(p *asm.Plan, floats asm.Buffer, f pixelfmt.Field, curved bool) {
	switch at := w.place(fieldOf(f)); {
	case curved:
		w.add(p, asm.FloatToSRGB(at), floats)
	case f.Bits == 32 && f.IsInteger():
		w.set(p.Apply(asm.RoundToInt(at.Integer), floats))
	case f.Bits == 32:
		w.set(floats)
	case f.IsInteger() || f.IsNormalized():
		w.add(p, asm.FloatToField(at, f.IsNormalized()), floats)
	default:
		w.add(p, asm.FloatToSmallFloat(at), floats)
	}
}

// move writes the field from of words into the field to, which has the same
// type, or is an integer as from is.
func (w *word) move(p *asm.Plan, words asm.Buffer, to, from pixelfmt.Field) {
	if to.Bits == 32 && to.SameType(from) {
		w.set(words)
		return
	}
	w.add(p, asm.MoveField(w.place(fieldOf(to)), fieldOf(from)), words)
}

// Constant adds a plane that holds the same 32 bits for each element of like.
func Constant(p *asm.Plan, like asm.Buffer, bits uint32) asm.Buffer {
	like = p.Resize(like, 4)
	return p.Apply(asm.MoveField(asm.Place{Fill: bits}, asm.Field{}), like, like)
}

package pixelplan

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// swapped turns big-endian pixels into little-endian ones, or back. The step
// merges with a shuffle before or after it.
func swapped(p *engine.Plan, in engine.Buffer, l *pixelfmt.Layout) engine.Buffer {
	if l.BigEndian {
		return p.Swap(in, 2)
	}
	return in
}

// A bitMap names the source bit of each destination bit, or one of these.
const (
	bitClear = 0xfe
	bitSet   = 0xff
)

type bitMap [128]uint8

// moveBytes takes the routes in which every byte is a byte of the source or a
// constant. They are one shuffle.
func (r *route) moveBytes(p *engine.Plan) (engine.Buffer, bool) {
	var bits bitMap
	for i, to := range r.to.Fields() {
		if !r.mapField(bits[to.Offset:][:to.Bits], i) {
			return 0, false
		}
	}
	var m kernel.ByteMap
	for at := range r.to.Size {
		if !appendByte(&m, bits[8*at:][:8]) {
			return 0, false
		}
	}
	in := &r.inputs[0]
	return swapped(p, p.Shuffle(swapped(p, in.pixels, &in.layout), m), &r.to), true
}

// mapField fills in the bits of field i, if no arithmetic lies behind them.
func (r *route) mapField(bits []uint8, i int) bool {
	to, k := r.to.Fields()[i], r.picks[i]
	if r.to.Kind == pixelfmt.Mantissa {
		// The channels share an exponent, so only whole pixels can be copied.
		for b := range bits {
			bits[b] = to.Offset + uint8(b)
		}
		return r.inputs[0].layout.Kind == pixelfmt.Mantissa && (!to.HasValue() || k.source == pixelfmt.X+pixelfmt.Source(i))
	}
	if k.isConstant() {
		for b := range bits {
			bits[b] = bitClear + uint8(constantCode(to, k.source)>>b&1)
		}
		return true
	}
	from := r.field(k)
	repeats := to.Kind == pixelfmt.Unorm && from.Kind == pixelfmt.Unorm && to.Bits == 16 && from.Bits == 8
	padded := to.IsInteger() && from.Kind == pixelfmt.Uint && to.Bits > from.Bits
	for b := range to.Bits {
		bits[b] = from.Offset + b%from.Bits
		if padded && b >= from.Bits {
			bits[b] = bitClear
		}
	}
	return to.SameType(from) || repeats || padded
}

func appendByte(m *kernel.ByteMap, bits []uint8) bool {
	var fill uint64
	constant, whole := true, bits[0]%8 == 0
	for b, from := range bits {
		constant = constant && from >= bitClear
		whole = whole && from == bits[0]+uint8(b)
		fill |= uint64(from&1) << b
	}
	if constant {
		m.Fill(fill, 1)
	} else {
		m.Take(int(bits[0]/8), 1)
	}
	return constant || whole
}

// arrange shuffles an array of the source's channels, which now have the type
// lane, into the destination's order. Padding is given 1, which is all ones in
// the only arrays that have any.
func (r *route) arrange(p *engine.Plan, in engine.Buffer, lane pixelfmt.Field) engine.Buffer {
	var m kernel.ByteMap
	size := lane.Size()
	for i, f := range r.to.Fields() {
		switch k := r.picks[i]; {
		case !k.isConstant():
			m.Take(int(k.source-pixelfmt.X)*size, size)
		case k.source == pixelfmt.One || f.Role == pixelfmt.Padding:
			m.Fill(uint64(lane.One()), size)
		default:
			m.Fill(0, size)
		}
	}
	return p.Shuffle(in, m)
}

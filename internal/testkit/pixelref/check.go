package pixelref

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
)

// Check returns an error for the first pixel of got that the rules do not
// allow as the conversion of src. Results must be exact, except for luma,
// premultiplication, the curve on anything but unorm8, and the payload of a NaN
// that changes type.
func (c Conversion) Check(got, src []byte) error {
	want := c.Convert(src)
	if len(got) != len(want) {
		return fmt.Errorf("%s to %s: got %d bytes, want %d", c.From.Name, c.To.Name, len(got), len(want))
	}
	for n := range len(src) / c.From.Size {
		g, w, s := got[n*c.To.Size:][:c.To.Size], want[n*c.To.Size:][:c.To.Size], src[n*c.From.Size:][:c.From.Size]
		if bytes.Equal(g, w) {
			continue
		}
		outcomes := c.outcomes(s)
		for i, field := range c.To.Fields {
			if c.To.Code(g, i) != c.To.Code(w, i) && !c.allows(i, outcomes[i], c.To.Code(g, i)) {
				return fmt.Errorf("%s to %s: pixel %d is %x, which gave %x and not %x (channel %c, value %v)",
					c.From.Name, c.To.Name, n, s, g, w, field.Letter, outcomes[i].value)
			}
		}
	}
	return nil
}

func (c Conversion) allows(i int, o outcome, code uint32) bool {
	field, source := c.To.Fields[i], o.kept
	if source < 0 {
		source = max(c.From.Index("rli"), 0) // any colour
	}
	switch {
	case c.keepsBits(i, o.kept) || field.Letter == 'x':
		return false
	case math.IsNaN(o.value):
		return field.isFloat() && math.IsNaN(field.Decode(code))
	case o.reach == 0 && c.To.approximated(i, c.curve):
		return field.takes(code, FromLinear(o.value))
	case o.reach == 0 && c.From.approximated(source, c.curve):
		return field.takes(code, o.value)
	case o.reach == 0 || math.IsInf(o.value, 0):
		return false
	}
	// Arithmetic in float32 is only as fine as its largest term.
	slack := o.reach * 0x1p-21
	return field.Near(code, o.value-slack, o.value+slack, c.To.curved(i, c.curve))
}

// takes reports whether code is the rounding of some number within 2^−19 of v,
// relatively. That is the error of the curve on floats.
func (f Field) takes(code uint32, v float64) bool {
	low, high := f.Decode(f.Encode(v-math.Abs(v)*0x1p-19)), f.Decode(f.Encode(v+math.Abs(v)*0x1p-19))
	return f.Decode(code) >= low && f.Decode(code) <= high
}

// Near reports whether code is within the tolerance of some value from low to
// high: 0.6 of a code at 8 bits, one code at other depths and 0.002 in floats
// (relative above 1). With curve, the field is stored through sRGB's curve.
func (f Field) Near(code uint32, low, high float64, curve bool) bool {
	if f.isFloat() {
		v := f.Decode(code)
		return v >= f.Decode(f.Encode(low))-0.002*max(1, min(-low, math.MaxFloat32)) &&
			v <= f.Decode(f.Encode(high))+0.002*max(1, min(high, math.MaxFloat32))
	}
	least, greatest := f.limits()
	if curve {
		low, high = FromLinear(low), FromLinear(high)
	}
	if f.isNormalized() {
		low, high = low*greatest, high*greatest
	}
	tolerance := 1.0
	if f.Bits == 8 {
		tolerance = 0.6
	}
	n := f.number(code)
	return n >= min(max(low, least), greatest)-tolerance && n <= min(max(high, least), greatest)+tolerance
}

var edgeValues = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 1.5, 2.5, -0.5, 0.9999, 1.01, -0.01, 0.0031308, 0x1p-14, 0x1p-24, 0x1p-25, 0x1p-149,
	127, 128, -128, -129, 255, 255.5, 256, 32767, 32768, -32769, 65408, 65504, 65520, 65535, 65536,
	1<<24 + 1, 1 << 31, -(1 << 31), 1 << 32, math.MaxFloat32, -math.MaxFloat32, math.Inf(1), math.Inf(-1), math.NaN(),
}

// Samples returns n pixels: a mix of random bits, values from 0 to 1, edge
// cases, neutral grays and opaque colours.
func (f Format) Samples(r *rand.Rand, n int) []byte {
	pix := make([]byte, n*f.Size)
	for p := range n {
		pixel, style := pix[p*f.Size:][:f.Size], r.IntN(6)
		gray := r.Uint32()
		for i, field := range f.Fields {
			code := r.Uint32()
			switch {
			case style == 0 && field.Letter == 'a':
				code = field.Encode(1)
			case style == 1 && field.Letter != 'a':
				code = gray
			case style <= 2 && field.isFloat():
				code = field.Encode(r.Float64())
			case style == 3:
				code = field.Encode(edgeValues[r.IntN(len(edgeValues))])
			case style == 4:
				code = field.Encode(edgeValues[r.IntN(len(edgeValues))]) + r.Uint32N(3) - 1
			}
			f.SetCode(pixel, i, code)
		}
	}
	return pix
}

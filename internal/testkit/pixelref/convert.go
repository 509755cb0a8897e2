package pixelref

import (
	"errors"
	"math"
	"strings"
)

// Curve is the caller's choice about sRGB.
type Curve int

// The choices about sRGB.
const (
	Unstated Curve = iota
	Apply
	Keep
)

// Conversion is a pair of formats that the rules allow.
type Conversion struct {
	To, From Format
	curve    bool
	swizzle  string // empty in a plain conversion
}

// New returns the conversion between two formats, or why the rules forbid it.
func New(to, from Format, curve Curve) (Conversion, error) {
	if to.IsInteger() && from.IsNormalized() || to.IsNormalized() && from.IsInteger() {
		return Conversion{}, errors.New("integer and normalized")
	}
	return newConversion(to, from, curve, "")
}

func newConversion(to, from Format, curve Curve, swizzle string) (Conversion, error) {
	switch {
	case to.IsInteger() && to.Premultiplied, from.IsInteger() && from.Premultiplied:
		return Conversion{}, errors.New("premultiplied integers")
	case curve == Unstated && to.SRGB != from.SRGB && to.IsNormalized() && from.IsNormalized():
		return Conversion{}, errors.New("no choice about sRGB")
	case curve != Apply || to.SRGB || from.SRGB:
	case to.IsNormalized() && to.has("rli") && from.HoldsLight():
		to.SRGB = true
	case from.IsNormalized() && from.has("rli") && to.HoldsLight():
		from.SRGB = true
	default:
		return Conversion{}, errors.New("neither side can be sRGB")
	}
	return Conversion{to, from, curve != Keep && (swizzle == "" || to.SRGB != from.SRGB), swizzle}, nil
}

// NewSwizzle is New for a caller's own swizzle, such as "ZYX1".
func NewSwizzle(to, from Format, swizzle string, curve Curve) (Conversion, error) {
	if to.Premultiplied != from.Premultiplied && to.has("r") && to.has("a") && from.has("r") && from.has("a") {
		return Conversion{}, errors.New("a swizzle does not premultiply")
	}
	for i, field := range to.Fields {
		if field.Letter == 'x' || field.Letter == 'e' {
			continue
		}
		if i >= len(swizzle) || swizzle[i] == '_' {
			return Conversion{}, errors.New("short swizzle")
		}
		j := strings.IndexByte("XYZW", swizzle[i])
		if j < 0 {
			continue
		}
		if j >= len(from.Fields) || from.Fields[j].Letter == 'x' || from.Fields[j].Letter == 'e' {
			return Conversion{}, errors.New("no such channel")
		}
		source := from.Fields[j]
		if strings.HasSuffix(source.Kind, "int") && field.isNormalized() || strings.HasSuffix(field.Kind, "int") && source.isNormalized() {
			return Conversion{}, errors.New("integer and normalized")
		}
	}
	return newConversion(to, from, curve, swizzle)
}

// outcome is what the rules say of one destination field.
type outcome struct {
	value float64
	kept  int     // the source field whose bits it may keep, or −1
	reach float64 // the largest term behind the value, if it may be inexact
}

// outcomes applies the rules to one pixel.
func (c Conversion) outcomes(src []byte) (fields [4]outcome) {
	if c.swizzle != "" {
		for i, letter := range []byte(c.swizzle) {
			fields[i].kept = strings.IndexByte("XYZW"[:len(c.From.Fields)], letter)
			if fields[i].kept >= 0 {
				fields[i].value = c.From.Value(src, fields[i].kept, c.curve)
			} else if letter == '1' {
				fields[i].value = 1
			}
		}
		return fields
	}
	var rgba [4]outcome
	for channel, v := range c.From.Read(src, c.curve) {
		rgba[channel] = outcome{value: v, kept: c.From.Index(readers[channel])}
	}
	if c.To.has("a") && rgba[3].kept >= 0 && c.To.Premultiplied != c.From.Premultiplied {
		for channel := range rgba[:3] {
			if rgba[channel].kept >= 0 {
				rgba[channel] = scaled(rgba[channel].value, rgba[3].value, c.To.Premultiplied)
			}
		}
	}
	for i, field := range c.To.Fields {
		switch channel := strings.IndexByte("rgba", field.Letter); {
		case channel >= 0:
			fields[i] = rgba[channel]
		case field.Letter == 's':
			fields[i].kept = c.From.Index("s")
		case field.Letter == 'x' || field.Letter == 'e':
			fields[i].kept = -1
		case field.Letter != 'd' && c.From.has("b"):
			fields[i] = luma(rgba[0].value, rgba[1].value, rgba[2].value)
		default:
			fields[i] = rgba[0]
		}
	}
	return fields
}

func scaled(colour, alpha float64, multiply bool) outcome {
	v := colour / alpha
	switch {
	case alpha == 1:
		return outcome{value: colour, kept: -1}
	case multiply:
		v = colour * alpha
	case alpha == 0:
		return outcome{kept: -1}
	}
	return outcome{v, -1, max(math.Abs(v), math.SmallestNonzeroFloat32)}
}

func luma(r, g, b float64) outcome {
	if r == g && g == b && g != 0 { // the sign of a zero is left open
		return outcome{value: g, kept: -1}
	}
	return outcome{0.299*r + 0.587*g + 0.114*b, -1, max(math.Abs(r), math.Abs(g), math.Abs(b), math.SmallestNonzeroFloat32)}
}

// keepsBits reports whether field i is a copy of the source's field j.
func (c Conversion) keepsBits(i, j int) bool {
	if j < 0 || c.To.Fields[i].Letter == 'x' || c.To.Fields[i].Letter == 'e' {
		return false
	}
	to, from := c.To.Fields[i], c.From.Fields[j]
	return to.Kind == from.Kind && to.Bits == from.Bits && to.Kind != "mantissa" && c.To.curved(i, c.curve) == c.From.curved(j, c.curve)
}

// Convert converts the tightly packed pixels of src.
func (c Conversion) Convert(src []byte) []byte {
	dst := make([]byte, len(src)/c.From.Size*c.To.Size)
	for n := range len(src) / c.From.Size {
		c.convertPixel(dst[n*c.To.Size:][:c.To.Size], src[n*c.From.Size:][:c.From.Size])
	}
	return dst
}

func (c Conversion) convertPixel(dst, src []byte) {
	fields := c.outcomes(src)
	if c.To.Kind == "mantissa" && c.From.Kind == "mantissa" && fields[0].kept == 0 && fields[1].kept == 1 && fields[2].kept == 2 {
		copy(dst, src)
		return
	}
	c.To.Store(dst, [4]float64{fields[0].value, fields[1].value, fields[2].value, fields[3].value}, c.curve)
	for i := range c.To.Fields {
		if c.keepsBits(i, fields[i].kept) {
			c.To.SetCode(dst, i, c.From.Code(src, fields[i].kept))
		}
	}
}

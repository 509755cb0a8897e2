// Package pixelref is the plain, slow reference that tests hold pixel
// conversions to. It shares nothing with the product: it works out a format
// from its name, and converts one pixel at a time.
package pixelref

import (
	"regexp"
	"strconv"
	"strings"
)

// Field is one stored channel.
type Field struct {
	Letter       byte   // r, g, b, a, l, i, d, s, e or x
	Kind         string // unorm, snorm, uint, sint, float, ufloat or mantissa
	Offset, Bits int
}

// Format is the layout that a name spells out.
type Format struct {
	Name                           string
	Size                           int
	Kind                           string // of the colours
	Fields                         []Field
	SRGB, BigEndian, Premultiplied bool
}

var (
	namePattern  = regexp.MustCompile(`^(\w+?)_(unorm|snorm|uint|sint|float|ufloat)(\d*)(be)?(_premultiplied)?$`)
	fieldPattern = regexp.MustCompile(`([a-z])(\d*)`)
)

// Parse reads a name that pixel.Format.String gives. It panics on any other.
func Parse(name string) Format {
	parts := namePattern.FindStringSubmatch(name)
	if parts == nil {
		panic("pixelref: cannot read the name " + name)
	}
	order := parts[1]
	f := Format{Name: name, Kind: parts[2], BigEndian: parts[4] != "", Premultiplied: parts[5] != ""}
	switch order {
	case "luminance", "intensity", "depth":
		order = order[:1]
	case "srgb", "srgba", "srgbx", "sbgra":
		order, f.SRGB = order[1:], true
	}
	if strings.Contains(order, "e") {
		f.Kind = "mantissa"
	}
	offset := 0
	for _, m := range fieldPattern.FindAllStringSubmatch(order, -1) {
		bits, _ := strconv.Atoi(m[2] + parts[3]) // one of the two is empty
		field := Field{m[1][0], f.Kind, offset, bits}
		if strings.ContainsAny(m[1], "xes") {
			field.Kind = "uint"
		}
		f.Fields = append(f.Fields, field)
		offset += bits
	}
	f.Size = offset / 8
	return f
}

// Index returns the position of the first field with one of the letters, or −1.
func (f Format) Index(letters string) int {
	for i, field := range f.Fields {
		if strings.IndexByte(letters, field.Letter) >= 0 {
			return i
		}
	}
	return -1
}

func (f Format) has(letters string) bool { return f.Index(letters) >= 0 }

// IsInteger reports whether the colours are uint or sint.
func (f Format) IsInteger() bool { return f.Kind == "uint" || f.Kind == "sint" }

// IsNormalized reports whether the colours are unorm or snorm.
func (f Format) IsNormalized() bool { return f.Kind == "unorm" || f.Kind == "snorm" }

// HoldsLight reports whether f has colours in floats.
func (f Format) HoldsLight() bool { return f.has("rli") && !f.IsInteger() && !f.IsNormalized() }

// byteAt returns where the byte that holds a bit is stored.
func (f Format) byteAt(bit int) int {
	if f.BigEndian {
		return bit/8 ^ 1
	}
	return bit / 8
}

// Code returns the bits of field i of a pixel.
func (f Format) Code(pixel []byte, i int) uint32 {
	field := f.Fields[i]
	var window uint64
	for bit := (field.Offset + field.Bits - 1) &^ 7; bit >= field.Offset&^7; bit -= 8 {
		window = window<<8 | uint64(pixel[f.byteAt(bit)])
	}
	return uint32(window>>(field.Offset%8)) & field.ones()
}

// SetCode sets the bits of field i of a pixel.
func (f Format) SetCode(pixel []byte, i int, code uint32) {
	field := f.Fields[i]
	mask, window := uint64(field.ones())<<(field.Offset%8), uint64(code&field.ones())<<(field.Offset%8)
	for bit := field.Offset &^ 7; mask != 0; bit, mask, window = bit+8, mask>>8, window>>8 {
		pixel[f.byteAt(bit)] = pixel[f.byteAt(bit)]&^byte(mask) | byte(window)
	}
}

// readers gives the letters of the fields that R, G, B and A read.
var readers = [4]string{"rlid", "glid", "blid", "aid"}

// Read returns a pixel's R, G, B and A. With curve, sRGB becomes linear.
func (f Format) Read(pixel []byte, curve bool) [4]float64 {
	rgba := [4]float64{3: 1}
	for c, letters := range readers {
		if i := f.Index(letters); i >= 0 {
			rgba[c] = f.Value(pixel, i, curve)
		}
	}
	return rgba
}

// Value returns what field i of a pixel stands for.
func (f Format) Value(pixel []byte, i int, curve bool) float64 {
	code := f.Code(pixel, i)
	switch {
	case f.Fields[i].Kind == "mantissa":
		return sharedValue(code, f.Code(pixel, f.Index("e")))
	case f.approximated(i, curve):
		return ToLinear(f.Fields[i].Decode(code))
	case f.curved(i, curve):
		return float64(float32(ToLinear(float64(code) / 255)))
	}
	return f.Fields[i].Decode(code)
}

func (f Format) curved(i int, curve bool) bool { return curve && f.SRGB && f.Fields[i].Letter != 'a' }

// approximated reports whether field i goes through the curve and is not unorm8,
// which alone does so exactly.
func (f Format) approximated(i int, curve bool) bool {
	return f.curved(i, curve) && (f.Fields[i].Kind != "unorm" || f.Fields[i].Bits != 8)
}

// Store writes values[i] into field i, and ones into padding.
func (f Format) Store(pixel []byte, values [4]float64, curve bool) {
	for i, field := range f.Fields {
		switch {
		case field.Letter == 'x':
			f.SetCode(pixel, i, field.ones())
		case f.Kind == "mantissa":
			f.SetCode(pixel, i, sharedCodes(values)[i])
		case f.approximated(i, curve):
			f.SetCode(pixel, i, field.Encode(FromLinear(values[i])))
		case f.curved(i, curve):
			f.SetCode(pixel, i, srgbCode(values[i]))
		default:
			f.SetCode(pixel, i, field.Encode(values[i]))
		}
	}
}

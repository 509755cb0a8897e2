// Package pixelfmt holds the pixel formats as data. A pixel.Format converts to
// a [Format], which is how the packages that build plans get at its layout.
package pixelfmt

// Kind says what the bits of a field mean.
type Kind uint8

// The kinds of field. Padding and the shared exponent are Uint.
const (
	Unorm    Kind = iota + 1 // code/largest code
	Snorm                    // likewise, in two's complement, and never below −1
	Uint                     // unsigned integer
	Sint                     // two's complement integer
	Float                    // IEEE 754 binary16 or binary32
	Ufloat                   // 5 exponent bits and no sign
	Mantissa                 // scaled by the pixel's Exponent field
)

// Role says what a field is for. It is the field's letter in a layout.
type Role byte

// The roles of fields.
const (
	Red       Role = 'R'
	Green     Role = 'G'
	Blue      Role = 'B'
	Alpha     Role = 'A'
	Luminance Role = 'L'
	Intensity Role = 'I'
	Depth     Role = 'D'
	Stencil   Role = 'S'
	Exponent  Role = 'E'
	Padding   Role = 'X'
)

// Field is one stored channel. Offset counts from the lowest bit of the pixel,
// taken as a little-endian number. No field crosses a 32-bit boundary.
type Field struct {
	Role         Role
	Kind         Kind
	Offset, Bits uint8
}

// SameType reports whether a code of f means the same in g.
func (f Field) SameType(g Field) bool { return f.Kind == g.Kind && f.Bits == g.Bits }

// IsInteger reports whether f holds a plain integer.
func (f Field) IsInteger() bool { return f.Kind == Uint || f.Kind == Sint }

// IsNormalized reports whether f holds a fraction of its largest code.
func (f Field) IsNormalized() bool { return f.Kind == Unorm || f.Kind == Snorm }

// HasValue reports whether f means something by itself.
func (f Field) HasValue() bool { return f.Role != Padding && f.Role != Exponent }

// Size returns the bytes of a channel of an array.
func (f Field) Size() int { return int(f.Bits) / 8 }

// Mask returns the code with every bit set.
func (f Field) Mask() uint32 { return 1<<f.Bits - 1 }

// One returns the code of 1. A Mantissa has none.
func (f Field) One() uint32 {
	switch {
	case f.Kind == Unorm:
		return f.Mask()
	case f.Kind == Snorm:
		return f.Mask() >> 1
	case f.Kind == Ufloat:
		return 15 << (f.Bits - 5)
	case f.Kind == Float && f.Bits == 16:
		return 0x3c00
	case f.Kind == Float:
		return 0x3f800000
	}
	return 1
}

// Source names a stored channel by its position, or a constant. The zero value
// is "not stated".
type Source uint8

// The sources. X is Fields[0].
const (
	X Source = iota + 1
	Y
	Z
	W
	Zero
	One
)

// Layout describes the bits of a pixel.
type Layout struct {
	Name    string
	Size    int       // bytes
	Kind    Kind      // of the colour, alpha and depth fields
	Swizzle [4]Source // what R, G, B and A read
	Packed  bool      // the fields share one word, and are not an array
	SRGB    bool      // R, G and B are stored through sRGB's curve
	// BigEndian says that each 16-bit word has its high byte first. Offsets
	// apply once the bytes are swapped.
	BigEndian bool

	fields [4]Field
	count  int
}

// Fields returns the stored channels from the lowest bit up. The caller must
// not change them.
func (l *Layout) Fields() []Field { return l.fields[:l.count] }

// Find returns the field that has the given role, or Zero.
func (l *Layout) Find(role Role) Source {
	for i, f := range l.Fields() {
		if f.Role == role {
			return X + Source(i)
		}
	}
	return Zero
}

// Has reports whether a field has the given role.
func (l *Layout) Has(role Role) bool { return l.Find(role) != Zero }

// IsInteger reports whether the colours are plain integers.
func (l *Layout) IsInteger() bool { return Field{Kind: l.Kind}.IsInteger() }

// IsNormalized reports whether the colours are unorm or snorm.
func (l *Layout) IsNormalized() bool { return Field{Kind: l.Kind}.IsNormalized() }

// array describes channels of one type, with one letter of order for each.
func array(name, order string, kind Kind, bits uint8) Layout {
	l := packed(name, order, kind, bits, bits, bits, bits)
	l.Packed = false
	return l
}

// Floats describes the first channels of R, G, B and A in float32.
func Floats(channels int) Layout { return array("floats", "RGBA"[:channels], Float, 32) }

// packed describes the fields of a word from the lowest bit up.
func packed(name, order string, kind Kind, bits ...uint8) Layout {
	l := Layout{Name: name, Kind: kind, Packed: true, count: len(order), Swizzle: [4]Source{Zero, Zero, Zero, One}}
	var offset uint8
	for i := range len(order) {
		f := Field{Role(order[i]), kind, offset, bits[i]}
		if f.Role == Stencil || !f.HasValue() {
			f.Kind = Uint
		}
		for _, c := range readBy[f.Role] {
			l.Swizzle[c] = X + Source(i)
		}
		l.fields[i] = f
		offset += f.Bits
	}
	l.Size = int(offset) / 8
	return l
}

// readBy lists which of R, G, B and A read a field.
var readBy = map[Role][]int{
	Red: {0}, Green: {1}, Blue: {2}, Alpha: {3},
	Luminance: {0, 1, 2}, Intensity: {0, 1, 2, 3}, Depth: {0, 1, 2, 3},
}

func (l Layout) srgb() Layout {
	l.SRGB = true
	return l
}

func (l Layout) bigEndian() Layout {
	l.BigEndian = true
	return l
}

// Only returns the layout of a little-endian plane that holds field i of an array.
func (l *Layout) Only(i int) Layout {
	f := l.fields[i]
	f.Offset = 0
	return Layout{Name: l.Name, Size: f.Size(), Kind: l.Kind, SRGB: l.SRGB, fields: [4]Field{f}, count: 1}
}

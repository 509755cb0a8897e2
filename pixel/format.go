package pixel

import (
	"iter"

	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/words"
)

// Format is the layout of one pixel, and whether its alpha is premultiplied.
// The constants have straight alpha. The zero value is not a format.
type Format uint16

const alpha16 = Format(pixelfmt.Alpha16)

// Formats yields every format once, with straight alpha.
func Formats() iter.Seq[Format] { return pixelfmt.All[Format]() }

func (f Format) layout() *pixelfmt.Layout { return pixelfmt.Format(f).Layout() }

// Premultiplied returns the same layout with colour multiplied by alpha. An
// opaque format is returned as it is. The result for an integer format is an
// error wherever it is used.
func (f Format) Premultiplied() Format { return Format(pixelfmt.Format(f).Premultiplied()) }

// Straight returns the same layout with colour independent of alpha.
func (f Format) Straight() Format { return Format(pixelfmt.Format(f).Straight()) }

// IsPremultiplied reports whether colour is stored multiplied by alpha.
func (f Format) IsPremultiplied() bool { return pixelfmt.Format(f).IsPremultiplied() }

// IsSRGB reports whether colour is stored through sRGB's curve.
func (f Format) IsSRGB() bool { return f.layout().SRGB }

// Size returns the bytes in one pixel.
func (f Format) Size() int { return f.layout().Size }

// String returns the name that [ParseFormat] reads, such as "bgra_unorm8" or
// "rgba_float16_premultiplied".
func (f Format) String() string { return pixelfmt.Format(f).String() }

// Swizzle returns the stored channel or constant that each of R, G, B and A
// reads: ZYXW for [BGRAUnorm8].
func (f Format) Swizzle() Swizzle {
	var s Swizzle
	for i, source := range f.layout().Swizzle {
		s[i] = Source(source)
	}
	return s
}

// Channels returns the stored channels, padding included, in the order of the
// format's name. A [Swizzle] calls them X, Y, Z and W.
func (f Format) Channels() []Channel {
	var channels []Channel
	for _, field := range f.layout().Fields() {
		channels = append(channels, Channel{string(rune(field.Role)), Kind(field.Kind), int(field.Bits), int(field.Offset)})
	}
	return channels
}

// Channel is one stored field of a pixel.
type Channel struct {
	// Name is R, G, B, A, L (luminance), I (intensity), D (depth), S (stencil),
	// E (shared exponent) or X (padding).
	Name string
	Kind Kind
	Bits int
	// Offset counts bits from the start of the pixel, and from the lowest bit
	// within a packed word.
	Offset int
}

// Kind says what the bits of a channel mean.
type Kind uint8

// The kinds of channel. Stencil, padding and a shared exponent are Uint.
const (
	Unorm    = Kind(pixelfmt.Unorm)    // 0 to 1
	Snorm    = Kind(pixelfmt.Snorm)    // −1 to 1
	Uint     = Kind(pixelfmt.Uint)     // unsigned integer
	Sint     = Kind(pixelfmt.Sint)     // signed integer
	Float    = Kind(pixelfmt.Float)    // IEEE 754 binary16 or binary32
	Ufloat   = Kind(pixelfmt.Ufloat)   // float with 5 exponent bits and no sign
	Mantissa = Kind(pixelfmt.Mantissa) // scaled by the pixel's shared exponent
)

// String returns the name of k, such as "unorm".
func (k Kind) String() string {
	return words.Enum(k, "Kind", "Kind(0)", "unorm", "snorm", "uint", "sint", "float", "ufloat", "mantissa")
}

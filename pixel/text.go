package pixel

import (
	"encoding/json"
	"strings"

	"github.com/bufcast/bufcast/internal/enum"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// MarshalText returns the name of f. The zero value is the empty text.
func (f Format) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFormat) }

// UnmarshalText reads what [ParseFormat] does, or a number.
func (f *Format) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(f, text, ParseFormat) }

// UnmarshalJSON reads a name or a number.
func (f *Format) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(f, data, ParseFormat) }

// ParseOption reads what [Option.String] writes, in any case.
func ParseOption(text string) (Option, error) {
	var all Option
	for name := range strings.SplitSeq(text, "|") {
		o, err := enum.Parse("pixel option", strings.TrimSpace(name), Option(0), ApplyCurve, KeepEncoding,
			FlipX, FlipY, Transpose, Rotate90, Rotate180, Rotate270)
		if err != nil {
			return 0, err
		}
		all |= o
	}
	if _, _, err := pixelplan.JoinOptions([]Option{all}); err != nil {
		return 0, err
	}
	return all, nil
}

// MarshalText returns the name of o.
func (o Option) MarshalText() ([]byte, error) { return enum.Marshal(o, ParseOption) }

// UnmarshalText reads a name in any case, or a number.
func (o *Option) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(o, text, ParseOption) }

// UnmarshalJSON reads a name or a number.
func (o *Option) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(o, data, ParseOption) }

func parseKind(name string) (Kind, error) {
	return enum.Parse("kind of channel", name, Unorm, Snorm, Uint, Sint, Float, Ufloat, Mantissa)
}

// MarshalText returns the name of k. The zero value is the empty text.
func (k Kind) MarshalText() ([]byte, error) { return enum.Marshal(k, parseKind) }

// UnmarshalText reads a name in any case, or a number.
func (k *Kind) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(k, text, parseKind) }

// UnmarshalJSON reads a name or a number.
func (k *Kind) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(k, data, parseKind) }

func parseSource(name string) (Source, error) {
	return enum.Parse("source", name, X, Y, Z, W, Zero, One)
}

// MarshalText returns the name of s. The zero value is the empty text.
func (s Source) MarshalText() ([]byte, error) { return enum.Marshal(s, parseSource) }

// UnmarshalText reads a name in any case, or a number.
func (s *Source) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(s, text, parseSource) }

// UnmarshalJSON reads a name or a number.
func (s *Source) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(s, data, parseSource) }

// MarshalText returns the letters of s. The zero value is the empty text.
func (s Swizzle) MarshalText() ([]byte, error) { return enum.Marshal(s, parseAnySwizzle) }

// UnmarshalText is the inverse of [Swizzle.MarshalText].
func (s *Swizzle) UnmarshalText(text []byte) error { return enum.Unmarshal(s, text, parseAnySwizzle) }

// UnmarshalJSON reads letters, or an array of sources.
func (s *Swizzle) UnmarshalJSON(data []byte) error {
	var letters *string
	if json.Unmarshal(data, &letters) == nil && letters != nil {
		return s.UnmarshalText([]byte(*letters))
	}
	return json.Unmarshal(data, (*[4]Source)(s))
}

package yuv

import "github.com/bufcast/bufcast/internal/enum"

// MarshalText returns the name of l. The zero value is the empty text.
func (l Layout) MarshalText() ([]byte, error) { return enum.Marshal(l, parseAnyLayout) }

// UnmarshalText reads a name in any case, or a number.
func (l *Layout) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(l, text, parseAnyLayout)
}

// UnmarshalJSON reads a name or a number.
func (l *Layout) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(l, data, parseAnyLayout) }

// parseAnyLayout is [ParseLayout], and knows the layouts that are only read.
func parseAnyLayout(name string) (Layout, error) {
	if l, err := enum.Parse("YUV layout", name, ycbcr440, ycbcr411, ycbcr410, android420); err == nil {
		return l, nil
	}
	return ParseLayout(name)
}

// ParseMatrix returns the matrix that prints as name, in any case.
func ParseMatrix(name string) (Matrix, error) {
	return enum.Parse("matrix", name, BT601, BT709, BT2020)
}

// MarshalText returns the name of m. The zero value is the empty text.
func (m Matrix) MarshalText() ([]byte, error) { return enum.Marshal(m, ParseMatrix) }

// UnmarshalText reads a name in any case, or a number.
func (m *Matrix) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(m, text, ParseMatrix) }

// UnmarshalJSON reads a name or a number.
func (m *Matrix) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(m, data, ParseMatrix) }

// ParseRange returns the range that prints as name, in any case.
func ParseRange(name string) (Range, error) {
	return enum.Parse("range", name, Limited, Full)
}

// MarshalText returns the name of r. The zero value is the empty text.
func (r Range) MarshalText() ([]byte, error) { return enum.Marshal(r, ParseRange) }

// UnmarshalText reads a name in any case, or a number.
func (r *Range) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(r, text, ParseRange) }

// UnmarshalJSON reads a name or a number.
func (r *Range) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(r, data, ParseRange) }

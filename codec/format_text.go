package codec

import "github.com/bufcast/bufcast/internal/enum"

// MarshalText returns the name of f. The zero value is the empty text.
func (f Format) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFormat) }

// UnmarshalText reads what [ParseFormat] does, or a number.
func (f *Format) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(f, text, ParseFormat) }

// UnmarshalJSON reads a name or a number.
func (f *Format) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(f, data, ParseFormat) }

package gguf

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/enum"
)

// ParseType returns the type that prints as name, in any case.
func ParseType(name string) (Type, error) {
	known := slices.Concat(slices.Collect(maps.Keys(plainTypes)), slices.Collect(maps.Keys(workingTypes)))
	for _, f := range block.Formats() {
		known = append(known, Type(f.Type()))
	}
	slices.Sort(known)
	return enum.ParseOpen("GGUF type", name, known...)
}

// MarshalText returns the name of t.
func (t Type) MarshalText() ([]byte, error) { return enum.Marshal(t, ParseType) }

// UnmarshalText reads a name in any case, or a number.
func (t *Type) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(t, text, ParseType) }

// UnmarshalJSON reads a name or a number.
func (t *Type) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(t, data, ParseType) }

// ParseByteOrder reads "little-endian" or "big-endian", in any case.
func ParseByteOrder(name string) (ByteOrder, error) {
	return enum.Parse("byte order", name, LittleEndian, BigEndian)
}

// MarshalText returns the name of o.
func (o ByteOrder) MarshalText() ([]byte, error) { return enum.Marshal(o, ParseByteOrder) }

// UnmarshalText reads what [ParseByteOrder] does, and the empty text as the zero value.
func (o *ByteOrder) UnmarshalText(text []byte) error { return enum.Unmarshal(o, text, ParseByteOrder) }

// UnmarshalJSON reads a name, or true for [BigEndian] and false for [LittleEndian].
func (o *ByteOrder) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*bool)(o)) == nil {
		return nil
	}
	var name string
	if err := json.Unmarshal(data, &name); err != nil {
		return err
	}
	return o.UnmarshalText([]byte(name))
}

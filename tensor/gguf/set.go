package gguf

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"reflect"
	"slices"
)

// Stored lists the Go types that metadata is written from: those of [Scalar] that have a size.
type Stored interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64 | bool | string
}

var valueKinds = map[reflect.Kind]int{
	reflect.Uint8: 0, reflect.Int8: 1, reflect.Uint16: 2, reflect.Int16: 3, reflect.Uint32: uint32Value, reflect.Int32: 5, reflect.Float32: 6,
	reflect.Bool: 7, reflect.String: stringValue, reflect.Uint64: 10, reflect.Int64: 11, reflect.Float64: 12,
}

// Set gives a key of the metadata one value. A new key comes last.
func Set[T Stored](h *Header, key string, value T) {
	h.set(key, encoded{valueKinds[reflect.TypeFor[T]().Kind()], appendValue(nil, value)})
}

// SetArray is [Set] for an array.
func SetArray[T Stored](h *Header, key string, values []T) {
	b := binary.LittleEndian.AppendUint32(nil, uint32(valueKinds[reflect.TypeFor[T]().Kind()]))
	b = binary.LittleEndian.AppendUint64(b, uint64(len(values)))
	for _, value := range values {
		b = appendValue(b, value)
	}
	h.set(key, encoded{arrayValue, b})
}

func appendValue[T Stored](b []byte, value T) []byte {
	if v := reflect.ValueOf(value); v.Kind() == reflect.String {
		return append(binary.LittleEndian.AppendUint64(b, uint64(v.Len())), v.String()...)
	}
	b, _ = binary.Append(b, binary.LittleEndian, value) // the others all have a fixed size
	return b
}

func (h *Header) set(key string, value encoded) {
	// A value past the limits has no text, and Layout refuses it.
	pair := Pair{Key: key}
	pair.Type, pair.Value = newScanner(bytes.NewReader(value.bytes), int64(len(value.bytes)), io.Discard).value(value.kind)
	if h.values == nil {
		h.values = map[string]encoded{}
	}
	if _, exists := h.values[key]; exists {
		for i := range h.Metadata {
			if h.Metadata[i].Key == key {
				h.Metadata[i] = pair
			}
		}
	} else {
		h.Metadata = append(h.Metadata, pair)
	}
	h.values[key] = value
}

// Delete removes a key from the metadata, if it is there.
func (h *Header) Delete(key string) {
	delete(h.values, key)
	h.Metadata = slices.DeleteFunc(h.Metadata, func(pair Pair) bool { return pair.Key == key })
}

// Clone returns a header that can be changed without changing h.
func (h *Header) Clone() *Header {
	clone := *h
	clone.Metadata, clone.Tensors, clone.values = slices.Clone(h.Metadata), slices.Clone(h.Tensors), maps.Clone(h.values)
	for i := range clone.Tensors {
		clone.Tensors[i].Shape = slices.Clone(clone.Tensors[i].Shape)
	}
	return &clone
}

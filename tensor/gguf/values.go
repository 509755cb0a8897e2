package gguf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
)

// ErrNoKey is the error for a key that the metadata lacks.
var ErrNoKey = errors.New("the metadata has no such key")

// Scalar lists the Go types of metadata. An integer can be had as any integer type that
// holds it, since writers differ in the one they choose, and an f32 as a float64 too.
type Scalar interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | int | float32 | float64 | bool | string
}

// Get returns a piece of metadata that is one number, truth value or string.
func Get[T Scalar](h *Header, key string) (value T, err error) {
	err = h.decode(key, reflect.ValueOf(&value).Elem())
	return value, err
}

// GetArray returns a piece of metadata that is an array, such as a tokenizer's vocabulary.
func GetArray[T Scalar](h *Header, key string) (values []T, err error) {
	err = h.decode(key, reflect.ValueOf(&values).Elem())
	return values, err
}

// GetArrays returns a piece of metadata that is an array of arrays.
func GetArrays[T Scalar](h *Header, key string) (arrays [][]T, err error) {
	err = h.decode(key, reflect.ValueOf(&arrays).Elem())
	return arrays, err
}

// encoded is a value as a little-endian file holds it, and as the scanner has checked
// it. That takes far less memory than a string for each token.
type encoded struct {
	kind  int
	bytes []byte
}

func (h *Header) decode(key string, dst reflect.Value) error {
	if h == nil {
		return fmt.Errorf("%q: there is no GGUF header, so %w", key, ErrNoKey)
	}
	value, ok := h.values[key]
	if !ok {
		return fmt.Errorf("%q: %w", key, ErrNoKey)
	}
	if err := value.decode(value.kind, dst); err != nil {
		dst.SetZero()
		return fmt.Errorf("the metadata %q cannot be read as %v: %w", key, dst.Type(), err)
	}
	return nil
}

func (e *encoded) number(size int64) uint64 {
	var little [8]byte
	e.bytes = e.bytes[copy(little[:], e.bytes[:size]):]
	return binary.LittleEndian.Uint64(little[:])
}

// decode takes the next value off e.
func (e *encoded) decode(kind int, dst reflect.Value) error {
	t := valueTypes[kind]
	switch {
	case kind == arrayValue && dst.Kind() == reflect.Slice:
		itemKind, length := int(e.number(4)), int(e.number(8))
		dst.Set(reflect.MakeSlice(dst.Type(), length, length))
		for i := range length {
			if err := e.decode(itemKind, dst.Index(i)); err != nil {
				return err
			}
		}
	case kind == stringValue && dst.Kind() == reflect.String:
		length := e.number(8)
		dst.SetString(string(e.bytes[:length]))
		e.bytes = e.bytes[length:]
	case t.name == "bool" && dst.Kind() == reflect.Bool:
		dst.SetBool(e.number(1) != 0)
	case t.name == "f32" && dst.CanFloat():
		dst.SetFloat(float64(math.Float32frombits(uint32(e.number(4)))))
	case t.name == "f64" && dst.Kind() == reflect.Float64:
		dst.SetFloat(math.Float64frombits(e.number(8)))
	case (t.name[0] == 'i' || t.name[0] == 'u') && (dst.CanInt() || dst.CanUint()):
		return setInteger(dst, e.number(t.size), t.size, t.name[0] == 'i')
	default:
		return fmt.Errorf("it holds the type %s", t.name)
	}
	return nil
}

func setInteger(dst reflect.Value, bits uint64, size int64, isSigned bool) error {
	signed := signExtended(bits, size)
	switch isNegative := isSigned && signed < 0; {
	case isNegative && dst.CanInt() && !dst.OverflowInt(signed):
		dst.SetInt(signed)
	case isNegative:
		return fmt.Errorf("it holds %d", signed)
	case dst.CanUint() && !dst.OverflowUint(bits):
		dst.SetUint(bits)
	case dst.CanInt() && bits <= math.MaxInt64 && !dst.OverflowInt(int64(bits)):
		dst.SetInt(int64(bits))
	default:
		return fmt.Errorf("it holds %d", bits)
	}
	return nil
}

func signExtended(bits uint64, size int64) int64 { return int64(bits<<(64-8*size)) >> (64 - 8*size) }

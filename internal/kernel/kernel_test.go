package kernel

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesAreUnique(t *testing.T) {
	for _, k := range All() {
		assert.Same(t, k, Named(k.String()))
	}
}

// The assembly loads parameters in 64-bit words, and OpenCL is given them so.
func TestParametersAreWholeWords(t *testing.T) {
	var whole func(reflect.Type) bool
	whole = func(t reflect.Type) bool {
		switch t.Kind() {
		case reflect.Array:
			return t.Elem().Kind() == reflect.Uint8 && t.Len()%8 == 0 || whole(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				if !whole(field.Type) {
					return false
				}
			}
			return true
		}
		return t.Kind() == reflect.Uint64
	}
	for _, k := range All() {
		assert.True(t, whole(k.ParamsType()), "%v", k)
	}
}

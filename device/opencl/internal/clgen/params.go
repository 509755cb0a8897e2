package clgen

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"

	"github.com/bufcast/bufcast/internal/kernel"
)

// paramsType declares kernel.Params in C, with each array as 64-bit words.
func paramsType() string {
	var fields []string
	for field := range reflect.TypeFor[kernel.Params]().Fields() {
		if field.Type.Kind() == reflect.Array {
			field.Name += fmt.Sprintf("[%d]", field.Type.Size()/8)
		}
		fields = append(fields, field.Name)
	}
	return "typedef struct { ulong " + strings.Join(fields, ", ") + "; } Params;\n"
}

// initializer writes the fields that are set.
func initializer(p *kernel.Params) string {
	var set []string
	for field, value := range reflect.ValueOf(*p).Fields() {
		if value.IsZero() {
			continue
		}
		// Every field is made of 64-bit words or bytes, so neither call can fail.
		bytes, _ := binary.Append(nil, binary.LittleEndian, value.Interface())
		words := make([]uint64, len(bytes)/8)
		_, _ = binary.Decode(bytes, binary.LittleEndian, words)
		text := list(words)
		if field.Type.Kind() != reflect.Array {
			text = strings.Trim(text, "{}")
		}
		set = append(set, "."+field.Name+" = "+text)
	}
	if set == nil {
		return "{0}"
	}
	return "{" + strings.Join(set, ", ") + "}"
}

// list writes numbers as an initializer.
func list[T uint32 | uint64](numbers []T) string {
	items := make([]string, len(numbers))
	for i, n := range numbers {
		items[i] = fmt.Sprintf("%#xu", n)
	}
	return "{" + strings.Join(items, ", ") + "}"
}

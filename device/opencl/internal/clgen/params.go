package clgen

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/bufcast/bufcast/internal/kernel"
)

// paramsTypes declares in C the parameters of every kernel. Each number is a ulong,
// and so is each eight bytes of a table.
var paramsTypes = sync.OnceValue(func() string {
	var source strings.Builder
	seen := map[reflect.Type]bool{}
	var declarator func(t reflect.Type, name string) string
	declarator = func(t reflect.Type, name string) string {
		switch {
		case t.Kind() == reflect.Uint64:
			return "ulong " + name
		case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
			return fmt.Sprintf("ulong %s[%d]", name, t.Len()/8)
		case t.Kind() == reflect.Array:
			return declarator(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()))
		case !seen[t] && t.Size() > 0:
			seen[t] = true
			var fields string
			for field := range t.Fields() {
				fields += declarator(field.Type, field.Name) + "; "
			}
			fmt.Fprintf(&source, "typedef struct { %s} %s;\n", fields, t.Name())
		}
		return t.Name() + " " + name
	}
	for _, k := range kernel.All() {
		declarator(k.ParamsType(), "")
	}
	return source.String()
})

// initializer lists the words of params, which C deals to its nested fields in order.
func initializer(params reflect.Value) string {
	// Every field is made of 64-bit words or bytes, so neither call can fail.
	bytes, _ := binary.Append(nil, binary.LittleEndian, params.Interface())
	words := make([]uint64, len(bytes)/8)
	_, _ = binary.Decode(bytes, binary.LittleEndian, words)
	return list(words)
}

// list writes numbers as an initializer.
func list[T uint32 | uint64](numbers []T) string {
	items := make([]string, len(numbers))
	for i, n := range numbers {
		items[i] = fmt.Sprintf("%#xu", n)
	}
	return "{" + strings.Join(items, ", ") + "}"
}

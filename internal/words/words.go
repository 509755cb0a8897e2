// Package words puts numbers and names into messages. Packages codec and pixel need it,
// and may import no library for it.
package words

import "fmt"

// Count returns the likes of "1 byte" and "2 bytes".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Enum returns the name at index value, or else the likes of "Layout(7)".
func Enum[E ~uint8 | ~int32 | ~int](value E, typeName string, names ...string) string {
	if i := int(value); i >= 0 && i < len(names) {
		return names[i]
	}
	return fmt.Sprintf("%s(%d)", typeName, int(value))
}

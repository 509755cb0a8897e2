package pixel

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/pixelfmt"
)

var shortNames = map[string]Format{
	"rgba": RGBAUnorm8, "bgra": BGRAUnorm8, "argb": ARGBUnorm8, "abgr": ABGRUnorm8, "rgb": RGBUnorm8,
	"bgr": BGRUnorm8, "rgbx": RGBXUnorm8, "bgrx": BGRXUnorm8, "gray": LuminanceUnorm8,
}

// ParseFormat returns the format with the given name, in any case.
func ParseFormat(name string) (Format, error) {
	key, premultiplied := strings.CutSuffix(strings.ToLower(name), pixelfmt.PremultipliedSuffix)
	f := shortNames[key]
	for g := range Formats() {
		if g.String() == key {
			f = g
		}
	}
	if f == 0 {
		return 0, fmt.Errorf("unknown pixel format %q", name)
	}
	if premultiplied {
		f = f.Premultiplied()
	}
	return f, pixelfmt.Format(f).Check()
}

// nameOr returns the name of v, or its type and number where it has none.
func nameOr[T ~uint8 | ~uint32 | ~int32](names map[T]string, v T, typeName string) string {
	if name, ok := names[v]; ok {
		return name
	}
	return fmt.Sprintf("%s(%d)", typeName, int64(v))
}

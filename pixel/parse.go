package pixel

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/bufcast/bufcast/internal/pixelfmt"
)

var shortNames = map[string]Format{
	"rgba": RGBAUnorm8, "bgra": BGRAUnorm8, "argb": ARGBUnorm8, "abgr": ABGRUnorm8, "rgb": RGBUnorm8,
	"bgr": BGRUnorm8, "rgbx": RGBXUnorm8, "bgrx": BGRXUnorm8, "gray": LuminanceUnorm8,
}

var ownNames = sync.OnceValue(func() map[string]Format {
	names := maps.Clone(shortNames)
	for f := range Formats() {
		names[f.String()] = f
	}
	names[alpha16.String()] = alpha16
	return names
})

// systems finds a format by another system's name, given in lower case.
var systems = []struct {
	prefix string
	find   func(name string) Format
}{
	{"vk:", func(name string) Format { return vulkanFormats.named(strings.TrimPrefix(name, "vk_format_")) }},
	{"dxgi:", func(name string) Format { return dxgiFormats.named(strings.TrimPrefix(name, "dxgi_format_")) }},
	{"drm:", findDRM},
	{"ffmpeg:", func(name string) Format { return findName(ffmpegNames, name) }},
	{"libyuv:", func(name string) Format { return findName(libyuvNames, name) }},
}

// ParseFormat returns the format with the given name, in any case. It takes:
//
//   - what [Format.String] gives, such as "b5g6r5_unorm";
//   - rgba, bgra, argb, abgr, rgb, bgr, rgbx, bgrx and gray, which have 8 bits
//     a channel, in memory order;
//   - another system's name after vk:, dxgi:, drm:, ffmpeg: or libyuv:. The
//     prefix is needed, because "libyuv:ARGB" and "drm:ARGB8888" are our bgra.
//
// Any of them may end in "_premultiplied".
func ParseFormat(name string) (Format, error) {
	key, premultiplied := strings.CutSuffix(strings.ToLower(name), pixelfmt.PremultipliedSuffix)
	f := ownNames()[key]
	for _, system := range systems {
		if foreign, ok := strings.CutPrefix(key, system.prefix); ok {
			f = system.find(foreign)
		}
	}
	if f == 0 {
		return 0, fmt.Errorf("unknown pixel format %q: %s", name, suggestName(key))
	}
	if premultiplied {
		f = f.Premultiplied()
	}
	if err := pixelfmt.Format(f).Check(); err != nil {
		return 0, err
	}
	return f, nil
}

func suggestName(key string) string {
	var choices []string
	for _, system := range systems {
		if f := system.find(key); f != 0 {
			choices = append(choices, fmt.Sprintf("%s%s (%s)", system.prefix, key, f))
		}
	}
	if len(choices) > 0 {
		return "another system's name needs its prefix, as in " + strings.Join(choices, " or ")
	}
	return `names look like bgra, rgba_float16, b5g6r5_unorm or vk:R8G8B8A8_SRGB, and "bufcast formats" lists them`
}

func findDRM(name string) Format {
	if f := drmFormats.named(strings.TrimPrefix(name, "drm_format_")); f != 0 || len(name) > 4 {
		return f
	}
	f, _ := drmFormats.lookUp(fourCC(strings.ToUpper(name)))
	return f
}

func findName(names map[Format]string, name string) Format {
	for f, known := range names {
		if strings.EqualFold(known, name) {
			return f
		}
	}
	return 0
}

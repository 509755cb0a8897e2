package resize

import (
	"github.com/bufcast/bufcast/internal/enum"
	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
)

// Options say how to resize. The zero value is bicubic.
type Options struct {
	Filter Filter
	// Pixel turns the source before it is resized, and says whether sRGB is
	// filtered as linear light.
	Pixel pixel.Option
}

// Filter says how the pixels of the source are weighted. The filters are Pillow's.
// All but Nearest widen when a picture shrinks, so that every pixel counts.
type Filter uint8

// The filters.
const (
	Bicubic  = Filter(resample.Bicubic)  // Catmull-Rom's cubic: sharp, and right for most pictures
	Bilinear = Filter(resample.Bilinear) // a triangle: softer, and never overshoots
	Box      = Filter(resample.Box)      // the mean of the pixels whose centres are covered
	Lanczos  = Filter(resample.Lanczos)  // three lobes: the sharpest, and rings most
	Nearest  = Filter(resample.Nearest)  // the pixel under the centre, unchanged
)

// String returns the name that [ParseFilter] reads, such as "bicubic".
func (f Filter) String() string {
	return words.Enum(f, "Filter", "bicubic", "bilinear", "box", "lanczos", "nearest")
}

// ParseFilter returns the filter that prints as name, in any case.
func ParseFilter(name string) (Filter, error) {
	return enum.Parse("filter", name, Bicubic, Bilinear, Box, Lanczos, Nearest)
}

// MarshalText returns the name of f.
func (f Filter) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFilter) }

// UnmarshalText reads a name in any case.
func (f *Filter) UnmarshalText(text []byte) error { return enum.Unmarshal(f, text, ParseFilter) }

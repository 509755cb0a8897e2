package tensorize

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/words"
)

// Filter is a way to resize. The named ones are Pillow's, which transformers and
// torchvision follow: all but Nearest antialias, and a picture of bytes is rounded to
// bytes again. The zero value is bilinear, in floats, with or without [Spec.Antialias].
type Filter uint8

// The filters.
const (
	Bilinear Filter = iota + 1
	Bicubic
	Box
	Lanczos
	Nearest
)

// String returns a name such as "Bicubic", or "default" for the zero value.
func (f Filter) String() string {
	return words.Enum(f, "Filter", "default", "Bilinear", "Bicubic", "Box", "Lanczos", "Nearest")
}

var filters = [...]resample.Filter{
	0: resample.Bilinear, Bilinear: resample.Bilinear, Bicubic: resample.Bicubic, Box: resample.Box, Lanczos: resample.Lanczos, Nearest: resample.Nearest,
}

func (s *Spec) checkFilter() error {
	switch {
	case s.Filter == 0:
		return nil
	case s.Filter > Nearest:
		return fmt.Errorf("%s is not a filter: set Bilinear, Bicubic, Box, Lanczos or Nearest", s.Filter)
	case s.Fit == Exact:
		return fmt.Errorf("the filter %s does nothing with Exact: leave it out, or set Fit to Stretch, CenterCrop or Letterbox", s.Filter)
	case s.Antialias:
		return fmt.Errorf("the filter %s leaves Antialias nothing to do, since all filters but Nearest antialias: leave Antialias out", s.Filter)
	}
	return nil
}

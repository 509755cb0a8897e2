package tensorize

import (
	"fmt"
	"image/color"

	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/words"
)

// Spec describes the input that a model takes. Only Width and Height must be
// set: the rest defaults to planar RGB from 0 to 1, without resizing.
type Spec struct {
	Width, Height int
	Layout        Layout
	Channels      Channels

	Range Range
	// Mean and Std standardize each channel after Range: (x − Mean)/Std. They are
	// in the tensor's order, and Gray takes one of each. No Std means ones.
	Mean, Std [3]float32

	Fit Fit
	// Antialias is for a Spec that names no Filter. It makes shrinking average all
	// the pixels that it passes over, as Pillow and torchvision do. Without it, it
	// samples four, as OpenCV does. It changes only pictures that shrink.
	Antialias bool
	// Fill is the red, green and blue of a letterbox's margins. It is normalized
	// like any other pixel.
	Fill [3]uint8

	// Filter is one of Pillow's filters. Without one, resizing is bilinear.
	Filter Filter
	// ResizeWidth and ResizeHeight make Stretch or CenterCrop aim at a larger size
	// than the tensor's, which then keeps the middle. The ImageNet recipe is
	// CenterCrop with 256 for both, in a tensor of 224×224.
	ResizeWidth, ResizeHeight int
	// Anchor says where a picture lies that is cropped or has margins.
	Anchor Anchor

	// Background is an opaque colour that shows through transparent pixels.
	// Without one, alpha is dropped.
	Background color.RGBA

	// Scale and ZeroPoint quantize a tensor of int8 or uint8. Where floats would
	// hold x, it holds round(x/Scale) + ZeroPoint, with ties to even, and saturated.
	Scale     float32
	ZeroPoint int
}

// Layout is the order of a tensor's dimensions.
type Layout uint8

// The layouts.
const (
	NCHW Layout = iota // a plane for each channel
	NHWC               // the channels of a pixel side by side
)

// String returns "NCHW" or "NHWC".
func (l Layout) String() string { return words.Enum(l, "Layout", "NCHW", "NHWC") }

// Channels says which colours a tensor has, and in which order.
type Channels uint8

// The sets of channels.
const (
	RGB Channels = iota
	BGR
	Gray // BT.601 luma
)

// String returns "RGB", "BGR" or "Gray".
func (c Channels) String() string { return words.Enum(c, "Channels", "RGB", "BGR", "Gray") }

// Range says what an 8-bit code c becomes. Other depths span the same numbers.
// The zero value is ZeroToOne, but ZeroTo255 for bytes without a Scale.
type Range uint8

// The ranges, which are WinML's.
const (
	ZeroToOne     Range = iota + 1 // c/255
	ZeroTo255                      // c
	MinusOneToOne                  // c/127.5 − 1
)

// String returns a name such as "ZeroToOne", or "default" for the zero value.
func (r Range) String() string {
	return words.Enum(r, "Range", "default", "ZeroToOne", "ZeroTo255", "MinusOneToOne")
}

const maxSide = resample.MaxSide

// colours says which of R, G and B each channel holds.
var colours = [...][]int{RGB: {0, 1, 2}, BGR: {2, 1, 0}, Gray: {0}}

func (s *Spec) check() error {
	switch {
	case min(s.Width, s.Height) < 1 || max(s.Width, s.Height) > maxSide:
		return fmt.Errorf("the tensor's size is %d×%d: set Width and Height to the model's, from 1 to 2^30", s.Width, s.Height)
	case s.Layout > NHWC:
		return fmt.Errorf("%s is not a layout: set NCHW or NHWC", s.Layout)
	case s.Channels > Gray:
		return fmt.Errorf("%s is not a set of channels: set RGB, BGR or Gray", s.Channels)
	case s.Range > MinusOneToOne:
		return fmt.Errorf("%s is not a range: set ZeroToOne, ZeroTo255 or MinusOneToOne", s.Range)
	case s.Background != color.RGBA{} && s.Background.A != 255:
		return fmt.Errorf("the Background has an alpha of %d: set A to 255, since a tensor is opaque", s.Background.A)
	}
	if err := s.checkFit(); err != nil {
		return err
	}
	return s.checkFilter()
}

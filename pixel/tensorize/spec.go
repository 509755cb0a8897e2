package tensorize

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/internal/kernel"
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
	// Antialias makes shrinking average all the pixels that it passes over, as
	// Pillow and torchvision do. Without it, it samples four, as OpenCV does.
	// It changes only pictures that shrink.
	Antialias bool
	// Fill is the red, green and blue of a letterbox's margins. It is normalized
	// like any other pixel.
	Fill [3]uint8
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
// The zero value is ZeroToOne for floats and ZeroTo255 for bytes.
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

// maxSide keeps the arithmetic of resampling within 64 bits.
const maxSide = 1 << 30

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
	case s.Fit > Letterbox:
		return fmt.Errorf("%s is not a way to fit: set Exact, Stretch, CenterCrop or Letterbox", s.Fit)
	}
	return nil
}

// scaling makes (c/divisor − mean)/deviation of a code c.
type scaling struct {
	divisor float32
	moments [3]kernel.Moments
	// negative holds the signs of the means, so that −0 and 0 get different plans.
	negative [3]bool
}

var (
	unitMoments = [3]kernel.Moments{{Deviation: 1}, {Deviation: 1}, {Deviation: 1}}
	divisors    = [...]float32{ZeroToOne: 255, ZeroTo255: 1, MinusOneToOne: 127.5}
)

// checkScaling takes a tensor of bytes to hold unorm8, from 0 to 1.
func (s *Spec) checkScaling(bytes bool) (scaling, error) {
	hasMoments := s.Mean != [3]float32{} || s.Std != [3]float32{}
	n := scaling{divisor: divisors[cmp.Or(s.Range, ZeroToOne)], moments: unitMoments}
	switch {
	case bytes && (hasMoments || s.Range != 0 && s.Range != ZeroTo255):
		return n, errors.New("a tensor of bytes holds the codes from 0 to 255: leave out Range, Mean and Std, or use floats")
	case bytes:
		n.divisor = 255
	case s.Range == MinusOneToOne && hasMoments:
		return n, errors.New("MinusOneToOne is a mean and a deviation already: leave it out, or Mean and Std")
	case s.Channels == Gray && (!isOneValue(s.Mean) || !isOneValue(s.Std)):
		return n, errors.New("a Gray tensor has one channel, but Mean or Std has different values: give one of each")
	}
	for i := range colours[s.Channels] {
		m := &n.moments[i]
		m.Mean = s.Mean[i]
		if s.Range == MinusOneToOne {
			m.Mean = 1
		}
		n.negative[i] = math.Signbit(float64(m.Mean))
		if s.Std != [3]float32{} {
			m.Deviation = s.Std[i]
		}
		if !isFinite(m.Mean) || !isFinite(m.Deviation) || m.Deviation <= 0 {
			return n, fmt.Errorf("channel %d has Mean %v and Std %v: give a finite mean and a positive deviation for each channel", i, m.Mean, m.Deviation)
		}
	}
	return n, nil
}

func isOneValue(v [3]float32) bool { return v[1] == v[2] && (v[1] == 0 || v[1] == v[0]) }

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

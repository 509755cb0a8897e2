package tensorize

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/bufcast/bufcast/internal/words"
)

// Fit says what happens to a picture whose size is not the tensor's.
type Fit uint8

// The ways to fit.
const (
	// Exact makes another size an error.
	Exact Fit = iota
	// Stretch scales each side by itself.
	Stretch
	// CenterCrop scales the picture to cover the tensor and keeps the middle. It
	// equals torchvision's Resize and CenterCrop given one and the same size. To
	// resize to more than is kept, set [Spec.ResizeWidth] and [Spec.ResizeHeight].
	CenterCrop
	// Letterbox scales the picture to lie inside the tensor, at [Spec.Anchor], and
	// gives the margins [Spec.Fill].
	Letterbox
)

// String returns a name such as "CenterCrop".
func (f Fit) String() string {
	return words.Enum(f, "Fit", "Exact", "Stretch", "CenterCrop", "Letterbox")
}

// Anchor says where a picture lies that is cropped or has margins.
type Anchor uint8

// The anchors. The first two differ by a pixel, and only when an odd number of
// rows or columns is cropped.
const (
	// Center rounds the start of a crop half to even, as torchvision does. The
	// right and bottom margins of a letterbox take an odd pixel.
	Center Anchor = iota
	// CenterRoundedDown rounds the start of a crop down, as transformers does.
	CenterRoundedDown
	// TopLeft puts all the margin of a letterbox at the right or the bottom.
	TopLeft
)

// String returns a name such as "TopLeft".
func (a Anchor) String() string {
	return words.Enum(a, "Anchor", "Center", "CenterRoundedDown", "TopLeft")
}

func (s *Spec) bounds() image.Rectangle { return image.Rect(0, 0, s.Width, s.Height) }

func (s *Spec) hasResize() bool { return s.ResizeWidth != 0 || s.ResizeHeight != 0 }

// target returns the size that Fit aims at.
func (s *Spec) target() image.Point {
	if s.hasResize() {
		return image.Pt(s.ResizeWidth, s.ResizeHeight)
	}
	return s.bounds().Max
}

func (s *Spec) checkFit() error {
	target := s.target()
	crops := s.Fit == CenterCrop || target != s.bounds().Max
	switch {
	case s.Fit > Letterbox:
		return fmt.Errorf("%s is not a way to fit: set Exact, Stretch, CenterCrop or Letterbox", s.Fit)
	case s.hasResize() && s.Fit != Stretch && s.Fit != CenterCrop:
		return fmt.Errorf("ResizeWidth and ResizeHeight do nothing with %s: leave them out, or set Fit to Stretch or CenterCrop", s.Fit)
	case target.X < s.Width || target.Y < s.Height || max(target.X, target.Y) > maxSide:
		return fmt.Errorf("ResizeWidth and ResizeHeight are %d×%d: set both, from the tensor's %d×%d to 2^30", target.X, target.Y, s.Width, s.Height)
	case s.Anchor > TopLeft:
		return fmt.Errorf("%s is not an anchor: set Center, CenterRoundedDown or TopLeft", s.Anchor)
	case s.Anchor == CenterRoundedDown && !crops:
		return fmt.Errorf("CenterRoundedDown places a crop, and this %s crops nothing: leave Anchor out", s.Fit)
	case s.Anchor == TopLeft && s.Fit != Letterbox:
		return fmt.Errorf("TopLeft places a letterbox, and Fit is %s: leave Anchor out, or set Fit to Letterbox", s.Fit)
	}
	return nil
}

// place returns where the whole of a picture of this size lies in the tensor.
func (s *Spec) place(size image.Point) (image.Rectangle, error) {
	switch {
	case size.X == 0 || size.Y == 0:
		return image.Rectangle{}, errors.New("the picture has no pixels")
	case s.Fit == Exact && size != s.bounds().Max:
		return image.Rectangle{}, fmt.Errorf("the picture is %d×%d and the tensor is %d×%d: set Fit to Stretch, CenterCrop or Letterbox",
			size.X, size.Y, s.Width, s.Height)
	}
	w, h := s.scaledSize(float64(size.X), float64(size.Y))
	if max(size.X, size.Y) > maxSide || max(w, h) > maxSide {
		return image.Rectangle{}, fmt.Errorf("the picture is %d×%d, and %.0f×%.0f once scaled, over the limit of 2^30 for a side: crop it first", size.X, size.Y, w, h)
	}
	scaled := image.Rect(0, 0, int(w), int(h))
	return scaled.Add(image.Pt(s.Anchor.offset(s.Width-scaled.Dx()), s.Anchor.offset(s.Height-scaled.Dy()))), nil
}

// scaledSize computes in float64, as Python does, to round as its libraries do.
func (s *Spec) scaledSize(x, y float64) (float64, float64) {
	width, height := float64(s.target().X), float64(s.target().Y)
	switch s.Fit {
	case CenterCrop:
		return max(width, math.Floor(height*x/y)), max(height, math.Floor(width*y/x))
	case Letterbox:
		scale := min(width/x, height/y)
		return max(1, math.RoundToEven(x*scale)), max(1, math.RoundToEven(y*scale))
	}
	return width, height
}

// offset returns where a picture starts along one axis of a tensor that has this
// many pixels to spare. Both are negative for a crop.
func (a Anchor) offset(spare int) int {
	switch {
	case a == TopLeft:
		return 0
	case a == Center && spare < 0:
		return int(math.RoundToEven(float64(spare) / 2))
	}
	return spare / 2
}

package tensorize

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/bufcast/bufcast/internal/words"
)

// Fit says what happens to a picture whose size is not the tensor's. Resizing
// is bilinear.
type Fit uint8

// The ways to fit.
const (
	// Exact makes another size an error.
	Exact Fit = iota
	// Stretch scales each side by itself.
	Stretch
	// CenterCrop scales the picture to cover the tensor and keeps the middle. It
	// equals torchvision's Resize and CenterCrop given one and the same size, and
	// not the ImageNet recipe, which resizes to more than it keeps.
	CenterCrop
	// Letterbox scales the picture to lie inside the tensor, in the middle, and
	// gives the margins [Spec.Fill]. The right and bottom ones take an odd pixel.
	Letterbox
)

// String returns a name such as "CenterCrop".
func (f Fit) String() string {
	return words.Enum(f, "Fit", "Exact", "Stretch", "CenterCrop", "Letterbox")
}

// Placement says where a picture went in a tensor.
type Placement struct {
	// Size is the picture's width and height.
	Size image.Point
	// Rect is where the whole picture lies, in the tensor's pixels. It passes the
	// tensor's bounds after CenterCrop, and leaves margins after Letterbox.
	Rect image.Rectangle
}

// ToPicture maps a point of the tensor, such as the corner of a box that a model
// found, to the picture. Pixel (0, 0) spans from 0 to 1 in both. A point in a
// margin lands outside the picture.
func (p Placement) ToPicture(x, y float64) (float64, float64) {
	return (x - float64(p.Rect.Min.X)) * float64(p.Size.X) / float64(p.Rect.Dx()),
		(y - float64(p.Rect.Min.Y)) * float64(p.Size.Y) / float64(p.Rect.Dy())
}

// ToTensor is the inverse of [Placement.ToPicture].
func (p Placement) ToTensor(x, y float64) (float64, float64) {
	return x*float64(p.Rect.Dx())/float64(p.Size.X) + float64(p.Rect.Min.X),
		y*float64(p.Rect.Dy())/float64(p.Size.Y) + float64(p.Rect.Min.Y)
}

func (s *Spec) bounds() image.Rectangle { return image.Rect(0, 0, s.Width, s.Height) }

func (s *Spec) place(size image.Point) (Placement, error) {
	switch {
	case size.X == 0 || size.Y == 0:
		return Placement{}, errors.New("the picture has no pixels")
	case s.Fit == Exact && size != s.bounds().Max:
		return Placement{}, fmt.Errorf("the picture is %d×%d and the tensor is %d×%d: set Fit to Stretch, CenterCrop or Letterbox",
			size.X, size.Y, s.Width, s.Height)
	}
	width, height := float64(s.Width), float64(s.Height)
	w, h, left, top := width, height, 0.0, 0.0
	switch x, y := float64(size.X), float64(size.Y); s.Fit {
	case CenterCrop:
		w, h = max(width, math.Floor(height*x/y)), max(height, math.Floor(width*y/x))
		left, top = math.RoundToEven((width-w)/2), math.RoundToEven((height-h)/2)
	case Letterbox:
		scale := min(width/x, height/y)
		w, h = max(1, math.RoundToEven(x*scale)), max(1, math.RoundToEven(y*scale))
		left, top = math.Floor((width-w)/2), math.Floor((height-h)/2)
	}
	if max(size.X, size.Y) > maxSide || max(w, h) > maxSide {
		return Placement{}, fmt.Errorf("the picture is %d×%d, and %.0f×%.0f once scaled, over the limit of 2^30 for a side: crop it first", size.X, size.Y, w, h)
	}
	return Placement{size, image.Rect(int(left), int(top), int(left+w), int(top+h))}, nil
}

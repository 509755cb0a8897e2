package tensorize

import (
	"image"

	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/pixel"
)

// Placement says where a picture went in a tensor.
type Placement struct {
	// Size is the picture's width and height, before it was turned.
	Size image.Point
	// Rect is where the whole picture lies, in the tensor's pixels. It passes the
	// tensor's bounds after a crop, and leaves margins after Letterbox.
	Rect image.Rectangle
	// Orientation is how the picture was turned.
	Orientation pixel.Option
}

// ToPicture maps a point of the tensor, such as the corner of a box that a model
// found, to the picture as it is stored. Pixel (0, 0) spans from 0 to 1 in both.
// A point in a margin lands outside the picture. After a turn, the top left corner
// of a box may become another.
func (p Placement) ToPicture(x, y float64) (float64, float64) {
	width, height := p.turnedSize()
	x = (x - float64(p.Rect.Min.X)) * width / float64(p.Rect.Dx())
	y = (y - float64(p.Rect.Min.Y)) * height / float64(p.Rect.Dy())
	return p.transposed(p.flipped(x, y))
}

// ToTensor is the inverse of [Placement.ToPicture].
func (p Placement) ToTensor(x, y float64) (float64, float64) {
	width, height := p.turnedSize()
	x, y = p.flipped(p.transposed(x, y))
	return x*float64(p.Rect.Dx())/width + float64(p.Rect.Min.X), y*float64(p.Rect.Dy())/height + float64(p.Rect.Min.Y)
}

func (p Placement) turnedSize() (width, height float64) {
	return p.transposed(float64(p.Size.X), float64(p.Size.Y))
}

func (p Placement) transposed(x, y float64) (float64, float64) {
	if orient.Of(p.Orientation).Transposes() {
		return y, x
	}
	return x, y
}

// flipped mirrors a point within the turned picture.
func (p Placement) flipped(x, y float64) (float64, float64) {
	width, height := p.turnedSize()
	if orient.Of(p.Orientation).FlipsX() {
		x = width - x
	}
	if orient.Of(p.Orientation).FlipsY() {
		y = height - y
	}
	return x, y
}

package frametest

import (
	"image"

	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

// Option returns the option that asks for a turn.
func Option(t pixelref.Turn) (o pixel.Option) {
	for part, wanted := range map[pixel.Option]bool{pixel.Transpose: t.Transpose, pixel.FlipX: t.FlipX, pixel.FlipY: t.FlipY} {
		if wanted {
			o |= part
		}
	}
	return o
}

// turn returns c.Turn, or half of the time with its rows the other way up.
func (c *Checker) turn() pixelref.Turn {
	t := c.Turn
	t.FlipY = t.FlipY != (c.Random.IntN(2) == 0)
	return t
}

func turnedSize(t pixelref.Turn, size image.Point) image.Point {
	if t.Transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}

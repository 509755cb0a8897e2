package main

import (
	"errors"
	"fmt"
	"image"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
)

// geometryFlags move pixels. They are in the order in which they apply.
type geometryFlags struct {
	Crop   cropArea       `placeholder:"WxH+X+Y" help:"Take this width and height, X pixels from the left and Y from the top."`
	Rotate *string        `enum:"90,180,270" placeholder:"90|180|270" help:"Turn clockwise by so many degrees."`
	Mirror bool           `help:"Swap left and right."`
	Flip   bool           `help:"Swap top and bottom."`
	Resize outputSize     `placeholder:"WxH" help:"Scale to this size, which is that of the output. Wx or xH keeps the proportions."`
	Filter *resize.Filter `placeholder:"NAME" help:"Filter for --resize: bicubic (the default), bilinear, box, lanczos or nearest."`
}

func (g geometryFlags) validateGeometry() error {
	switch {
	case g.Filter != nil && g.Resize == outputSize{}:
		return errors.New("--filter is for --resize: give a size, or leave it out")
	case g.Rotate != nil && g.turn() == 0:
		return errors.New("--mirror and --flip undo --rotate 180: leave all three out")
	}
	return nil
}

// turn returns --rotate, --mirror and --flip as one orientation.
func (g geometryFlags) turn() pixel.Option {
	var turn pixel.Option
	if g.Rotate != nil {
		turn = map[string]pixel.Option{"90": pixel.Rotate90, "180": pixel.Rotate180, "270": pixel.Rotate270}[*g.Rotate]
	}
	if g.Mirror {
		turn = turn.Then(pixel.FlipX)
	}
	if g.Flip {
		turn = turn.Then(pixel.FlipY)
	}
	return turn
}

// geometry is what the flags do to frames of one size.
type geometry struct {
	crop   image.Rectangle
	turn   pixel.Option
	turned frameSize // the size after those two
	size   frameSize // of the output
	filter resize.Filter
}

func (g geometryFlags) geometryFor(in frameSize) (geometry, error) {
	whole := image.Rect(0, 0, in.width, in.height)
	result := geometry{crop: image.Rectangle(g.Crop), turn: g.turn()}
	if result.crop.Empty() {
		result.crop = whole
	}
	if !result.crop.In(whole) {
		return geometry{}, fmt.Errorf("--crop %s reaches past the picture, which is %s", g.Crop, in)
	}
	result.turned.width, result.turned.height = result.turn.Size(result.crop.Dx(), result.crop.Dy())
	result.size = g.Resize.of(result.turned)
	if g.Filter != nil {
		result.filter = *g.Filter
	}
	return result, nil
}

func (g geometry) resizes() bool { return g.size != g.turned }

func (g geometry) transposes() bool { return g.turn&pixel.Transpose != 0 }

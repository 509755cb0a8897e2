package yuv

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// request is everything that a plan depends on.
type request struct {
	tier   asm.Tier
	layout Layout
	matrix Matrix
	levels Range

	format pixelfmt.Format
	// curve is ApplyCurve. An sRGB format makes the frame linear light, and a
	// float format makes it sRGB.
	curve bool
	// single gives every pixel chroma of its own, with each component an input or
	// output by itself. It serves 4:4:4, and one column at the edge of any layout.
	single bool

	// rows is 2 if two rows of pixels are coded at once, or two of a source's chroma
	// make one, and else 1.
	rows int

	from  Layout // of a conversion, which makes one plane of layout
	plane uint8
}

var tier = asm.Best() // only tests change it

func (r *request) frameIsSRGB() bool { return r.curve && !r.format.Layout().SRGB }

// plan returns what a planner makes of r.
func (r request) plan(planner func(*request, *engine.Plan)) *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	planner(&r, p)
	return p
}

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
	// edge plans take one column of a frame, with each component an input or output
	// by itself.
	edge bool
	rows int // of pixels that are coded at once, 1 or 2

	from Layout // of a conversion
}

var tier = asm.Best() // only tests change it

// fullChroma reports whether every pixel of the plan has chroma of its own.
func (r *request) fullChroma() bool { return r.edge || r.layout.row().ShiftX == 0 }

func (r *request) frameIsSRGB() bool { return r.curve && !r.format.Layout().SRGB }

// plan returns what a planner makes of r.
func (r request) plan(planner func(*request, *engine.Plan)) *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	planner(&r, p)
	return p
}

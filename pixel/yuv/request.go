package yuv

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

type task uint8

const (
	taskDecode task = iota
	taskEncode
	taskConvert
)

// request is everything that a plan depends on.
type request struct {
	tier   asm.Tier
	task   task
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

	// twoRows of pixels are decoded at once, or two of a source's chroma make one.
	twoRows bool

	from  Layout // of a conversion, which makes one plane of layout
	plane uint8
}

var tier = asm.Best() // only tests change it

func (r *request) frameIsSRGB() bool { return r.curve && !r.format.Layout().SRGB }

func (r *request) rows() int {
	if r.twoRows {
		return 2
	}
	return 1
}

func (r *request) run(job *engine.Work) {
	r.tier = tier
	job.Plan = engine.Cached(*r, request.build)
	_, _ = job.Run()
}

func (r request) build() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	switch r.task {
	case taskDecode:
		r.planDecoding(p)
	case taskEncode:
		r.planEncoding(p)
	case taskConvert:
		r.planConversion(p)
	}
	return p
}

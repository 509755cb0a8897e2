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

var (
	plans engine.Cache
	tier  = asm.Best() // only tests change it
)

func (r *request) key() (key uint64) {
	for _, field := range [...]uint8{
		uint8(tier), uint8(r.task), uint8(r.layout), uint8(r.matrix), uint8(r.levels), uint8(r.from), r.plane,
	} {
		key = key<<4 | uint64(field)
	}
	for _, flag := range [...]bool{r.curve, r.single, r.twoRows} {
		if key <<= 1; flag {
			key++
		}
	}
	return key<<16 | uint64(r.format)
}

func (r *request) frameIsSRGB() bool { return r.curve && !r.format.Layout().SRGB }

func (r *request) rows() int {
	if r.twoRows {
		return 2
	}
	return 1
}

func (r *request) run(job *engine.Job) {
	if p := plans.Find(r.key()); p != nil {
		p.RunJob(job)
		return
	}
	r.planAndRun(job)
}

// planAndRun keeps the large plan out of the frame of the usual call.
//
//go:noinline
func (r *request) planAndRun(job *engine.Job) {
	p := engine.Plan{Tier: tier}
	switch r.task {
	case taskDecode:
		r.planDecoding(&p)
	case taskEncode:
		r.planEncoding(&p)
	case taskConvert:
		r.planConversion(&p)
	}
	plans.Add(r.key(), &p)
	p.RunJob(job)
}

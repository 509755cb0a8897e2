package tensorize

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

var tier = asm.Best() // only tests change it

// task is what a plan does with the pixels of some input.
type task uint8

const (
	taskWrite            task = iota // writes them to the tensor
	taskLoad                         // gives them their working format
	taskWriteBytePlanes              // writes the R, G and B that resampling made of that
	taskWriteFloatPlanes             // the same, where those are floats
	taskClampFloatPlanes             // the same, after cutting a filter's overshoot
	taskRead                         // makes them from the tensor
)

// request is everything that a plan depends on.
type request struct {
	encoding
	task  task
	input input
	tier  asm.Tier
}

func (e *encoding) plan(t task, in input) *engine.Plan {
	return engine.Cached(request{*e, t, in, tier}, request.build)
}

func (r request) build() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	planes := func(bits int) []engine.Buffer { return []engine.Buffer{p.Source(bits), p.Source(bits), p.Source(bits)} }
	switch r.task {
	case taskWrite:
		r.planPixels(p)
	case taskLoad:
		p.Finish(r.input.planWorking(p))
	case taskWriteBytePlanes:
		r.planBytes(p, p.Merge(8, planes(8)...), rgb8)
	case taskWriteFloatPlanes:
		r.planFloats(p, planes(32), r.input.holdsBytes())
	case taskClampFloatPlanes:
		r.planFloats(p, p.ApplyAll(kernel.ClampColours(), planes(32)...), false)
	case taskRead:
		r.planInverse(p, r.input.format)
	}
	return p
}

// planPixels writes pixels of any format to the tensor.
func (r *request) planPixels(p *engine.Plan) {
	if !r.input.holdsBytes() {
		r.planFloats(p, r.input.planFloatColours(p), false)
		return
	}
	pixels, working := r.input.planWorking(p), r.input.workingFormat()
	if working.Layout().Size < 3 {
		pixels, working = pixelplan.ConvertColours(p, pixels, rgba8, working), rgba8
	}
	r.planBytes(p, pixels, working)
}

// planBytes takes pixels of three or four bytes.
func (r *request) planBytes(p *engine.Plan, pixels engine.Buffer, f pixelfmt.Format) {
	size, rgb := f.Layout().Size, positions(f)
	if r.channels == Gray && (r.input.needsLuma() || !r.holdsCodes()) {
		r.planFloats(p, p.ApplyAll(kernel.NormalizeBytes(size, rgb, 1, unitMoments), pixels), true)
		return
	}
	var order [3]int
	var picked kernel.ByteMap
	for i, colour := range colours[r.channels] {
		order[i] = rgb[colour]
		picked.Take(order[i], 1)
	}
	if r.holdsCodes() {
		p.Finish(p.Split(p.Shuffle(pixels, picked), r.planes, 8)...)
	} else {
		r.planStores(p, p.ApplyAll(kernel.NormalizeBytes(size, order, r.divisor, r.moments), pixels)[:len(colours[r.channels])])
	}
}

// planFloats takes R, G and B from 0 to 255 if they are codes, and else to 1.
func (r *request) planFloats(p *engine.Plan, rgb []engine.Buffer, codes bool) {
	if r.channels == Gray && r.input.needsLuma() {
		rgb[0] = p.Apply(kernel.Luma(), rgb...)
	}
	scale, divisor := 255/r.divisor, float32(1)
	if codes {
		scale, divisor = 1, r.divisor
	}
	var channels []engine.Buffer
	for i, colour := range colours[r.channels] {
		channels = append(channels, p.Apply(kernel.NormalizeFloats(scale, divisor, r.moments[i]), rgb[colour]))
	}
	r.planStores(p, channels)
}

// planStores gives normalized floats the tensor's type and layout.
func (e *encoding) planStores(p *engine.Plan, channels []engine.Buffer) {
	for i, c := range channels {
		switch q := e.quantized; {
		case e.isQuantized():
			c = p.Apply(kernel.QuantizeChannel(q.integer, q.scale, q.zero), c)
		case e.holdsCodes():
			c = p.Apply(kernel.FloatToUnorm(8, kernel.Float), c)
		case e.float != kernel.Float:
			c = p.Apply(kernel.ConvertFloat(e.float, kernel.Float), c)
		}
		channels[i] = e.swapped(p, c)
	}
	if e.planes == 1 {
		channels[0] = p.Merge(8*e.elementSize, channels...)
	}
	p.Finish(channels[:e.planes]...)
}

func (e *encoding) swapped(p *engine.Plan, channel engine.Buffer) engine.Buffer {
	if e.bigEndian {
		return p.Swap(channel, e.elementSize)
	}
	return channel
}

// planInverse writes the tensor as pixels.
func (e *encoding) planInverse(p *engine.Plan, to pixelfmt.Format) {
	var channels []engine.Buffer
	for range e.planes {
		channels = append(channels, p.Split(p.Source(8*e.pixelSize), e.pixelSize/e.elementSize, 8*e.elementSize)...)
	}
	count := len(channels) // 1 for a gray, which stands for all of R, G and B
	rgb := make([]engine.Buffer, count)
	for i, c := range channels {
		undo := kernel.NormalizeFloats(e.moments[i].Deviation, 1, kernel.Moments{Mean: -e.moments[i].Mean, Deviation: 255 / e.divisor})
		rgb[colours[e.channels][i]] = p.Apply(undo, e.planLoad(p, c))
	}
	if l := to.Layout(); l.Kind != pixelfmt.Unorm || !l.Has(pixelfmt.Red) { // else writing clamps
		rgb = p.ApplyAll(kernel.ClampColours(), rgb[0], rgb[1%count], rgb[2%count])
	}
	p.Finish(pixelplan.Encode(p, to, false, rgb[0], rgb[1%count], rgb[2%count]))
}

func (e *encoding) planLoad(p *engine.Plan, channel engine.Buffer) engine.Buffer {
	channel = e.swapped(p, channel)
	switch e.float {
	case kernel.Float:
		return channel
	case kernel.Half:
		return p.Apply(kernel.ConvertFloat(kernel.Float, kernel.Half), channel)
	case kernel.BFloat:
		var widen kernel.ByteMap
		widen.Fill(0, 2)
		widen.Take(0, 2)
		return p.Shuffle(channel, widen)
	}
	if e.holdsCodes() {
		return p.Apply(kernel.UnormToFloat(kernel.Float, 8), channel)
	}
	q := e.quantized
	channel = p.Apply(kernel.IntegerToFloat(kernel.Float, q.integer), channel)
	channel = p.Apply(kernel.NormalizeFloats(1, 1, kernel.Moments{Mean: float32(q.zero), Deviation: 1}), channel)
	return p.Apply(kernel.NormalizeFloats(q.scale, 1, unitMoments[0]), channel)
}

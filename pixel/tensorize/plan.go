package tensorize

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

const (
	rgba8     = pixelfmt.Format(pixel.RGBAUnorm8)
	rgbaFloat = pixelfmt.Format(pixel.RGBAFloat32)
)

var tier = asm.Best() // only tests change it

// task is what a plan does with pixels of some format.
type task uint8

const (
	taskWrite          task = iota // writes them to the tensor
	taskLoad                       // gives them their working format
	taskWriteResampled             // writes what resampling made of that to the tensor
	taskRead                       // makes them from the tensor
)

// request is everything that a plan depends on.
type request struct {
	encoding
	task   task
	format pixelfmt.Format
	tier   asm.Tier
}

func (e *encoding) plan(t task, f pixelfmt.Format) *engine.Plan {
	return engine.Cached(request{*e, t, f, tier}, request.build)
}

func (r request) build() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	switch r.task {
	case taskWrite:
		r.planPixels(p, r.format)
	case taskLoad:
		p.Finish(pixelplan.ConvertColours(p, p.Source(8*r.format.Layout().Size), workingFormat(r.format), r.format))
	case taskWriteResampled:
		r.planResampled(p, r.format)
	case taskRead:
		r.planInverse(p, r.format)
	}
	return p
}

// workingFormat returns the format in which kernels take pixels of f: f itself
// if a byte holds each of R, G and B.
func workingFormat(f pixelfmt.Format) pixelfmt.Format {
	switch swizzle := f.Layout().Swizzle; {
	case !pixelplan.HoldsBytes(f):
		return rgbaFloat
	case max(swizzle[0], swizzle[1], swizzle[2]) > pixelfmt.W:
		return rgba8
	}
	return f
}

// positions returns the place of each of R, G and B in a working format.
func positions(f pixelfmt.Format) (rgb [3]int) {
	for i := range rgb {
		rgb[i] = int(f.Layout().Swizzle[i] - pixelfmt.X)
	}
	return rgb
}

// planPixels writes pixels of any format to the tensor.
func (e *encoding) planPixels(p *engine.Plan, from pixelfmt.Format) {
	in, working := p.Source(8*from.Layout().Size), workingFormat(from)
	if working == rgbaFloat {
		e.planFloats(p, pixelplan.Decode(p, in, from, false)[:3], from, false)
		return
	}
	if working.Layout().Size < 3 || working != from {
		in, working = pixelplan.ConvertColours(p, in, rgba8, from), rgba8
	}
	size, rgb := working.Layout().Size, positions(working)
	if e.channels == Gray && (from.Layout().Has(pixelfmt.Blue) || !e.holdsBytes()) {
		e.planFloats(p, p.ApplyAll(kernel.NormalizeBytes(size, rgb, 1, unitMoments), in), from, true)
		return
	}
	var order [3]int
	var picked kernel.ByteMap
	for i, colour := range colours[e.channels] {
		order[i] = rgb[colour]
		picked.Take(order[i], 1)
	}
	if e.holdsBytes() {
		p.Finish(p.Split(p.Shuffle(in, picked), e.planes, 8)...)
	} else {
		e.planStores(p, p.ApplyAll(kernel.NormalizeBytes(size, order, e.divisor, e.moments), in)[:len(colours[e.channels])])
	}
}

// planResampled writes pixels of four floats, in the order of from's working
// format, to the tensor.
func (e *encoding) planResampled(p *engine.Plan, from pixelfmt.Format) {
	working := workingFormat(from)
	planes, at := p.Split(p.Source(128), 4, 32), positions(working)
	e.planFloats(p, []engine.Buffer{planes[at[0]], planes[at[1]], planes[at[2]]}, from, working != rgbaFloat)
}

// planFloats takes R, G and B from 0 to 255 if they are codes, and else to 1.
func (e *encoding) planFloats(p *engine.Plan, rgb []engine.Buffer, from pixelfmt.Format, codes bool) {
	if e.channels == Gray && from.Layout().Has(pixelfmt.Blue) {
		rgb[0] = p.Apply(kernel.Luma(), rgb...)
	}
	scale, divisor := 255/e.divisor, float32(1)
	if codes {
		scale, divisor = 1, e.divisor
	}
	var channels []engine.Buffer
	for i, colour := range colours[e.channels] {
		channels = append(channels, p.Apply(kernel.NormalizeFloats(scale, divisor, e.moments[i]), rgb[colour]))
	}
	e.planStores(p, channels)
}

// planStores gives normalized floats the tensor's type and layout.
func (e *encoding) planStores(p *engine.Plan, channels []engine.Buffer) {
	for i, c := range channels {
		if e.holdsBytes() {
			c = p.Apply(kernel.FloatToUnorm(8, kernel.Float), c)
		} else if e.float != kernel.Float {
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
	return p.Apply(kernel.UnormToFloat(kernel.Float, 8), channel)
}

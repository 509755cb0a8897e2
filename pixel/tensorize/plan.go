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
		rgba := pixelplan.Decode(p, in, from, false)
		e.planFloats(p, [3]engine.Buffer(rgba[:]), from, false)
		return
	}
	if working.Layout().Size < 3 || working != from {
		in, working = pixelplan.ConvertColours(p, in, rgba8, from), rgba8
	}
	size, rgb := working.Layout().Size, positions(working)
	if e.channels == Gray && (from.Layout().Has(pixelfmt.Blue) || !e.holdsBytes()) {
		codes := p.Apply(kernel.NormalizeBytes(size, rgb, 1, unitMoments), in)
		e.planFloats(p, [3]engine.Buffer{codes, codes + 1, codes + 2}, from, true)
		return
	}
	var order [3]int
	var picked kernel.ByteMap
	for i := range e.channels.count() {
		order[i] = rgb[e.channels.colour(i)]
		picked.Take(order[i], 1)
	}
	switch {
	case !e.holdsBytes():
		first := p.Apply(kernel.NormalizeBytes(size, order, e.divisor, e.moments), in)
		e.planStores(p, [3]engine.Buffer{first, first + 1, first + 2})
	case e.planes == 1:
		p.Finish(p.Shuffle(in, picked))
	default:
		planes := p.Split(p.Shuffle(in, picked), 3, 8)
		p.Finish(planes[:3]...)
	}
}

// planResampled writes pixels of four floats, in the order of from's working
// format, to the tensor.
func (e *encoding) planResampled(p *engine.Plan, from pixelfmt.Format) {
	working := workingFormat(from)
	planes, at := p.Split(p.Source(128), 4, 32), positions(working)
	e.planFloats(p, [3]engine.Buffer{planes[at[0]], planes[at[1]], planes[at[2]]}, from, working != rgbaFloat)
}

// planFloats takes R, G and B from 0 to 255 if they are codes, and else to 1.
func (e *encoding) planFloats(p *engine.Plan, rgb [3]engine.Buffer, from pixelfmt.Format, codes bool) {
	if e.channels == Gray && from.Layout().Has(pixelfmt.Blue) {
		rgb[0] = p.Apply(kernel.Luma(), rgb[:]...)
	}
	scale, divisor := 255/e.divisor, float32(1)
	if codes {
		scale, divisor = 1, e.divisor
	}
	var channels [3]engine.Buffer
	for i := range e.channels.count() {
		channels[i] = p.Apply(kernel.NormalizeFloats(scale, divisor, e.moments[i]), rgb[e.channels.colour(i)])
	}
	e.planStores(p, channels)
}

// planStores gives normalized floats the tensor's type and layout.
func (e *encoding) planStores(p *engine.Plan, channels [3]engine.Buffer) {
	count := e.channels.count()
	for i, c := range channels[:count] {
		if e.holdsBytes() {
			c = p.Apply(kernel.FloatToUnorm(8, kernel.Float), c)
		} else if e.float != kernel.Float {
			c = p.Apply(kernel.ConvertFloat(e.float, kernel.Float), c)
		}
		channels[i] = e.swapped(p, c)
	}
	if e.planes < count {
		channels[0] = p.Merge(8*e.elementSize, channels[:]...)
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
	var channels [4]engine.Buffer
	for i := range e.planes {
		channels[i] = p.Source(8 * e.pixelSize)
	}
	count := e.channels.count()
	if e.planes < count {
		channels = p.Split(channels[0], count, 8*e.elementSize)
	}
	var rgb [3]engine.Buffer
	for i, c := range channels[:count] {
		undo := kernel.NormalizeFloats(e.moments[i].Deviation, 1, kernel.Moments{Mean: -e.moments[i].Mean, Deviation: 255 / e.divisor})
		rgb[e.channels.colour(i)] = p.Apply(undo, e.planLoad(p, c))
	}
	if count == 1 {
		rgb[1], rgb[2] = rgb[0], rgb[0]
	}
	if l := to.Layout(); l.Kind != pixelfmt.Unorm || !l.Has(pixelfmt.Red) { // else writing clamps
		first := p.Apply(kernel.ClampColours(), rgb[:]...)
		for i := range rgb {
			rgb[i] = first + engine.Buffer(i%count)
		}
	}
	p.Finish(pixelplan.Encode(p, to, false, rgb[:]...))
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

package tensorize

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// Plans hold the caller's means, so they are built for each call and not kept.

const (
	rgba8     = pixelfmt.Format(pixel.RGBAUnorm8)
	rgbaFloat = pixelfmt.Format(pixel.RGBAFloat32)
)

var tier = asm.Best() // only tests change it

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
func (m *item) planPixels(p *engine.Plan, from pixelfmt.Format) {
	in, working := p.Source(8*from.Layout().Size), workingFormat(from)
	if working == rgbaFloat {
		rgba := pixelplan.Decode(p, in, from, false)
		m.planFloats(p, [3]engine.Buffer(rgba[:]), from, false)
		return
	}
	if working.Layout().Size < 3 || working != from {
		in, working = pixelplan.ConvertColours(p, in, rgba8, from), rgba8
	}
	size, rgb := working.Layout().Size, positions(working)
	if m.Channels == Gray && (from.Layout().Has(pixelfmt.Blue) || !m.holdsBytes()) {
		codes := p.Apply(kernel.NormalizeBytes(size, rgb, 1, unitMoments), in)
		m.planFloats(p, [3]engine.Buffer{codes, codes + 1, codes + 2}, from, true)
		return
	}
	var order [3]int
	var picked kernel.ByteMap
	for i := range m.Channels.count() {
		order[i] = rgb[m.Channels.colour(i)]
		picked.Take(order[i], 1)
	}
	switch {
	case !m.holdsBytes():
		first := p.Apply(kernel.NormalizeBytes(size, order, m.divisor, m.moments), in)
		m.planStores(p, [3]engine.Buffer{first, first + 1, first + 2})
	case m.planes == 1:
		p.Finish(p.Shuffle(in, picked))
	default:
		planes := p.Split(p.Shuffle(in, picked), 3, 8)
		p.Finish(planes[:3]...)
	}
}

// planResampled writes pixels of four floats, in the order of from's working
// format, to the tensor.
func (m *item) planResampled(p *engine.Plan, from pixelfmt.Format) {
	working := workingFormat(from)
	planes, at := p.Split(p.Source(128), 4, 32), positions(working)
	m.planFloats(p, [3]engine.Buffer{planes[at[0]], planes[at[1]], planes[at[2]]}, from, working != rgbaFloat)
}

// planFloats takes R, G and B from 0 to 255 if they are codes, and else to 1.
func (m *item) planFloats(p *engine.Plan, rgb [3]engine.Buffer, from pixelfmt.Format, codes bool) {
	if m.Channels == Gray && from.Layout().Has(pixelfmt.Blue) {
		rgb[0] = p.Apply(kernel.Luma(), rgb[:]...)
	}
	scale, divisor := 255/m.divisor, float32(1)
	if codes {
		scale, divisor = 1, m.divisor
	}
	var channels [3]engine.Buffer
	for i := range m.Channels.count() {
		channels[i] = p.Apply(kernel.NormalizeFloats(scale, divisor, m.moments[i]), rgb[m.Channels.colour(i)])
	}
	m.planStores(p, channels)
}

// planStores gives normalized floats the tensor's type and layout.
func (m *item) planStores(p *engine.Plan, channels [3]engine.Buffer) {
	count := m.Channels.count()
	for i, c := range channels[:count] {
		if m.holdsBytes() {
			c = p.Apply(kernel.FloatToUnorm(8, kernel.Float), c)
		} else if m.float != kernel.Float {
			c = p.Apply(kernel.ConvertFloat(m.float, kernel.Float), c)
		}
		channels[i] = m.swapped(p, c)
	}
	if m.planes < count {
		channels[0] = p.Merge(8*m.elementSize, channels[:]...)
	}
	p.Finish(channels[:m.planes]...)
}

func (m *item) swapped(p *engine.Plan, channel engine.Buffer) engine.Buffer {
	if m.bigEndian {
		return p.Swap(channel, m.elementSize)
	}
	return channel
}

// planInverse writes the tensor as pixels.
func (m *item) planInverse(p *engine.Plan, to pixelfmt.Format) {
	var channels [4]engine.Buffer
	for i := range m.planes {
		channels[i] = p.Source(8 * m.pixelSize)
	}
	count := m.Channels.count()
	if m.planes < count {
		channels = p.Split(channels[0], count, 8*m.elementSize)
	}
	var rgb [3]engine.Buffer
	for i, c := range channels[:count] {
		undo := kernel.NormalizeFloats(m.moments[i].Deviation, 1, kernel.Moments{Mean: -m.moments[i].Mean, Deviation: 255 / m.divisor})
		rgb[m.Channels.colour(i)] = p.Apply(undo, m.planLoad(p, c))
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

func (m *item) planLoad(p *engine.Plan, channel engine.Buffer) engine.Buffer {
	switch channel = m.swapped(p, channel); m.float {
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

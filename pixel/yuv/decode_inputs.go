package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// inputs are the samples of any layout, in one of the three ways that kernels take
// them: with chroma for every pixel, for every two, or in pairs for every two.
type inputs struct {
	*request
	buffers [3]engine.Buffer
	paired  bool // U's buffer holds both chroma in turn
}

// addInputs adds the sources of a plan whose element is a pixel. Gray gives its luma
// as chroma too, which has no weight.
func (r *request) addInputs(p *engine.Plan) inputs {
	d, in := r.layout.row(), inputs{request: r}
	bits := 8 * d.SampleSize()
	switch {
	case d.IsGray():
		y := p.Source(bits)
		in.buffers, in.paired = [3]engine.Buffer{y, y, y}, true
	case r.edge:
		in.buffers = [3]engine.Buffer{p.Source(bits), p.Source(bits), p.Source(bits)}
	case d.IsPacked():
		halves, y := p.Split(p.Source(2*bits), 2, bits), d.Components[luma].Offset/d.SampleSize()
		in.buffers[luma], in.buffers[chromaU], in.paired = halves[y], halves[1-y], true
	case d.PairsChroma():
		in.buffers[luma], in.buffers[chromaU], in.paired = p.Source(bits), p.Source(2*bits>>d.ShiftX), true
		if r.fullChroma() {
			in.unpair(p)
		}
	default:
		in.buffers[luma] = p.Source(bits)
		for c := chromaU; c <= chromaV; c++ {
			chroma := p.Source(8 * d.Components[c].Step >> d.ShiftX)
			switch {
			case d.HasGaps():
				chroma = p.Split(chroma, 2, bits)[0]
			case d.ShiftX == 2:
				chroma = p.Merge(bits, chroma, chroma)
			}
			in.buffers[c] = chroma
		}
	}
	return in
}

// unpair gives each chroma a buffer of its own.
func (in *inputs) unpair(p *engine.Plan) {
	if d := in.layout.row(); in.paired && !d.IsGray() {
		order, halves := d.ChromaOrder(), p.Split(in.buffers[chromaU], 2, 8*d.SampleSize())
		in.buffers[order[0]], in.buffers[order[1]] = halves[0], halves[1]
	}
	in.paired = false
}

// words returns the inputs of a kernel that takes words, with chroma a before b unless
// they are paired.
func (in inputs) words(a, b int) (kernel.Sampling, []engine.Buffer) {
	planes := []engine.Buffer{in.buffers[luma], in.buffers[a], in.buffers[b]}
	switch {
	case in.paired:
		return kernel.Words, in.buffers[:2]
	case in.fullChroma():
		return kernel.FullWords, planes
	}
	return kernel.PlanarWords, planes
}

// forFloats returns the inputs of [kernel.DecodeToFloats].
func (in inputs) forFloats(p *engine.Plan) (kernel.Sampling, []engine.Buffer) {
	d := in.layout.row()
	if d.Bits == 8 || d.ChromaOrder()[0] != chromaU {
		in.unpair(p)
	}
	if d.Bits > 8 {
		return in.words(chromaU, chromaV)
	}
	if !in.fullChroma() {
		return kernel.Planar, in.buffers[:]
	}
	for i, bytes := range in.buffers {
		in.buffers[i] = p.Apply(kernel.WidenSamples(0), bytes)
	}
	return in.words(chromaU, chromaV)
}

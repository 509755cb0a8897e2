package yuv

import (
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// fuse makes all the samples of a sweep in one step, and reports whether some kernel
// could. Results are the same as those of the steps that it replaces.
func (p *sweepPlanner) fuse() bool {
	bytes := p.dst.Bits == 8 && p.src.Bits == 8
	switch {
	case bytes && p.dst.IsPacked() && p.src.Planes == 3 && p.src.ShiftX == 1:
		p.packPlanes()
		return true
	case bytes && p.src.IsPacked() && p.rows == 2:
		p.unpackRows()
		return true
	case len(p.components) == 2 && p.dst.PairsChroma() != p.src.PairsChroma() && !p.onlyMoves(chromaU):
		return p.convertChroma()
	}
	return false
}

// packing returns where a packed layout has its luma, and its chroma in the given order.
func packing(d *description, order [2]int) kernel.Packing {
	y := d.Components[luma]
	return kernel.Packing{Luma: [2]int{y.Offset, y.Offset + y.Step}, Chroma: [2]int{d.Components[order[0]].Offset, d.Components[order[1]].Offset}}
}

func (p *sweepPlanner) packPlanes() {
	op := kernel.PackPlanes(packing(p.dst.description, [2]int{chromaU, chromaV}))
	pixels := p.Apply(op, p.arrange(p.made(0, luma)), p.arrange(p.made(0, chromaU)), p.arrange(p.made(0, chromaV)))
	p.label(pixels, samplesIn(p.dst.description, 0, 0))
}

func (p *sweepPlanner) unpackRows() {
	order := p.dst.ChromaOrder()
	made := [][]sample{p.made(0, luma), p.made(1, luma), p.made(0, order[:]...)}
	if !p.dst.PairsChroma() {
		made = append(made[:2], p.made(0, order[0]), p.made(0, order[1]))
	}
	op := kernel.UnpackRows(packing(p.src.description, order), p.dst.Planes-1)
	for i, out := range p.ApplyAll(op, p.known[0].buffer, p.known[1].buffer) {
		p.label(out, made[i])
	}
}

// convertChroma takes chroma into pairs, or out of them, as it converts.
func (p *sweepPlanner) convertChroma() bool {
	s := p.sampler(chromaU)
	taps := func(group ...int) []engine.Buffer { return p.taps(p.made(0, group...), s.columns, s.rows) }
	if op, ok := s.Merging(); ok && p.dst.PairsChroma() {
		order := p.dst.ChromaOrder()
		p.label(p.Apply(op, slices.Concat(taps(order[0]), taps(order[1]))...), p.made(0, order[:]...))
		return true
	}
	if op, ok := s.Splitting(); ok && p.src.PairsChroma() {
		order := p.src.ChromaOrder()
		for i, out := range p.ApplyAll(op, taps(order[:]...)...) {
			p.label(out, p.made(0, order[i]))
		}
		return true
	}
	return false
}

package strided

import (
	"slices"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/race"
)

// channels is a plan that takes whole rows, and the planes that it has on each side.
type channels struct {
	plan                 *engine.Plan
	axis                 Axis // from one channel to the next, if there are several
	dstPlanes, srcPlanes int
	unused               int // bytes after the last channel that the plan reads too
}

// useRows chooses the method that hands each box to the engine.
func (w *Work) useRows(c channels) {
	w.padTo(2)
	// A multiple of 4096 elements keeps a box aligned as its buffers are.
	cells := ceil.Multiple(pieceBytes/2/(w.dstSize+w.srcSize)/max(c.axis.Extent, 1), 4096)
	w.channels, w.runBox = c, (*Work).runRows
	w.boxWidth, w.boxHeight = cells, max(cells/w.axes[0].Extent, 1)
}

func (w *Work) runRows(_ *scratch, b box) bool {
	c, x, y := &w.channels, w.axes[0], w.axes[1]
	if end := b.src + b.width*x.SrcStride + max((b.height-1)*y.SrcStride, 0); c.unused > 0 && end > len(w.src) {
		// The unused channels of the last element are not there to be read.
		b.width--
		for i := range c.axis.Extent {
			last := box{b.along(x, b.width).along(c.axis, i), 1, b.height}
			if !w.runPlan(&channels{plan: w.flat.Plan, dstPlanes: 1, srcPlanes: 1}, last) {
				return false
			}
		}
	}
	return w.runPlan(c, b)
}

func (w *Work) runPlan(c *channels, b box) bool {
	// Streaming ends with a fence, which is too dear for a small box.
	const worthFence = 16 << 10
	planes := engine.Work{Stream: w.flat.Stream && b.width*b.height*w.dstSize >= worthFence}
	for i := range c.dstPlanes {
		planes.Dst[i] = engine.Plane{Bytes: w.dst, Start: b.dst + i*c.axis.DstStride, Pitch: w.axes[1].DstStride}
	}
	for i := range c.srcPlanes {
		planes.Src[i] = engine.Plane{Bytes: w.src, Start: b.src + i*c.axis.SrcStride, Pitch: w.axes[1].SrcStride}
	}
	return c.plan.Run(&planes, engine.Piece{Width: b.width, Height: b.height}) == b.width
}

// takeChannels looks for a few channels that are interleaved on one side and are
// planes on the other. If it finds them, it takes their axis out of the layout.
func (w *Work) takeChannels() (c channels, ok bool) {
	x, y := w.axes[0], w.axes[1]
	request := interleaving{plan: w.flat.Plan, converts: w.converts}
	switch {
	case x.DstStride != w.dstSize:
		return c, false
	case x.Extent <= engine.MaxPlanes && y.Extent >= kernel.BlockLanes && y.DstStride == x.Extent*w.dstSize && y.SrcStride == w.srcSize:
		request.merges, request.ways, request.used = true, x.Extent, x.Extent
		if !request.possible() {
			return c, false
		}
		w.axes = w.axes[1:]
		return channels{plan: engine.Cached(request, interleaving.build), axis: x, dstPlanes: 1, srcPlanes: x.Extent}, true
	case x.Extent < kernel.BlockLanes || x.SrcStride%w.srcSize != 0:
		return c, false
	}
	inner := w.srcInnermost()
	request.ways, request.used = x.SrcStride/w.srcSize, 1
	hasAxis := inner > 0 && abs(w.axes[inner].SrcStride) == w.srcSize
	if hasAxis {
		request.used = w.axes[inner].Extent
	}
	// Another goroutine may be writing the unused channels, which is no race.
	if !request.possible() || race.Enabled && request.used < request.ways {
		return c, false
	}
	c = channels{
		plan: engine.Cached(request, interleaving.build), axis: Axis{Extent: 1},
		dstPlanes: request.used, srcPlanes: 1, unused: (request.ways - request.used) * w.srcSize,
	}
	if hasAxis {
		if w.axes[inner].SrcStride < 0 {
			w.reverse(inner)
		}
		c.axis = w.axes[inner]
		w.axes = slices.Delete(w.axes, inner, inner+1)
	}
	return c, true
}

// interleaving asks for a plan that splits or merges channels as it converts.
type interleaving struct {
	plan             *engine.Plan
	converts, merges bool
	ways, used       int // a split may drop the last channels
}

// movesSource reports whether channels are split or merged before they are
// converted, and the bits of their lanes then. Narrow lanes are less work, and so is
// one conversion in place of several. A channel that is dropped must not be
// converted, since the plan might reject it.
func (r interleaving) movesSource() (before bool, laneBits int) {
	dst, src := r.plan.Bits()
	if src <= dst || r.used < r.ways || r.merges && src <= 32 {
		return true, src
	}
	return false, dst
}

func (r interleaving) possible() bool {
	_, bits := r.movesSource()
	return r.ways >= 2 && r.ways <= engine.MaxPlanes && r.used <= r.ways && (bits == 8 || bits == 16 || bits == 32)
}

func (r interleaving) build() *engine.Plan {
	p := &engine.Plan{Tier: r.plan.Tier}
	_, srcBits := r.plan.Bits()
	var buffers []engine.Buffer
	if r.merges {
		for range r.ways {
			buffers = append(buffers, p.Source(srcBits))
		}
	} else {
		buffers = append(buffers, p.Source(r.ways*srcBits))
	}
	convert := func() {
		// A step that drops a channel cannot stream, so a copy follows it.
		for i := 0; (r.converts || r.used < r.ways) && i < len(buffers); i++ {
			buffers[i] = p.Include(r.plan, buffers[i])
		}
	}
	before, laneBits := r.movesSource()
	if !before {
		convert()
	}
	if r.merges {
		buffers = []engine.Buffer{p.Merge(laneBits, buffers...)}
	} else {
		planes := p.Split(buffers[0], r.ways, laneBits)
		buffers = planes[:r.used]
	}
	if before {
		convert()
	}
	p.Finish(buffers...)
	return p
}

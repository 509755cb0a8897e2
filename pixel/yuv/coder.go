package yuv

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// coding is everything that the routine between a frame and an image depends on.
type coding struct {
	siting
	request
	encodes bool
}

// coder is the [engine.Routine] of Decode and Encode.
type coder struct {
	coding
	// edge takes one column, and body those between the edges. Decoding may also
	// have a plan that shares the work on their chroma between two rows.
	edge, body, twoRows pass
}

// pass is a plan, and how it takes the frame.
type pass struct {
	plan   *engine.Plan
	edge   bool // see request
	stride int  // rows of pixels in one of its rows
}

func newCoder(c coding) *coder {
	planner, rows := (*request).planDecoding, 1
	if c.encodes {
		planner, rows = (*request).planEncoding, 1<<c.ShiftY
	}
	newPass := func(edge bool, rows int) pass {
		r := c.request
		r.edge, r.rows = edge, rows
		return pass{r.plan(planner), edge, rows}
	}
	routine := &coder{coding: c, edge: newPass(true, rows), body: newPass(false, rows)}
	if !c.encodes && c.ShiftX > 0 && c.ShiftY > 0 && c.SampleSize() == 1 && c.decodesToBytes() {
		routine.twoRows = newPass(false, 2)
	}
	return routine
}

func (c *coder) imageBits() int { return 8 * c.format.Layout().Size }

func (c *coder) Bits() (dst, src int) {
	if c.encodes {
		return c.pixelBits(), c.imageBits()
	}
	return c.imageBits(), c.pixelBits()
}

func (c *coder) Run(w *engine.Work, piece engine.Piece) int {
	for _, part := range c.parts(span{piece.Y, piece.Height}, c.phase.Y) {
		if part.rows.count > 0 {
			c.runPart(w, span{piece.X, piece.Width}, part)
		}
	}
	return piece.Width
}

func (c *coder) runPart(w *engine.Work, columns span, part part) {
	unit, rows := 1<<c.ShiftX, part.rows
	if c.ShiftX == 2 {
		unit = kernel.GroupSize // a plan reads chroma of 2 bits a pixel in whole groups
	}
	before, body, after := columns.divideLeaving(part.reserved, c.phase.X, c.ShiftX, unit)
	// An image that is streamed goes by single rows, which can then start anywhere.
	if streamed := w.Stream && c.tier.Streams(); c.twoRows.plan != nil && rows.count > 1 && !streamed {
		c.runPass(w, &c.twoRows, body, rows)
	} else {
		c.runPass(w, &c.body, body, rows)
	}
	for _, edge := range [...]span{before, after} {
		for x := edge.start; x < edge.end(); x++ {
			c.runPass(w, &c.edge, span{x, 1}, rows)
		}
	}
	if c.encodes {
		samples{&c.siting, &w.Dst}.repeatLastLuma(columns, rows)
	}
}

// runPass gives a row that has its chroma to itself as both rows of a plan that
// takes two.
func (c *coder) runPass(w *engine.Work, p *pass, columns, rows span) {
	frame, image := samples{&c.siting, &w.Src}, &w.Dst[0]
	if c.encodes {
		frame.plane, image = &w.Dst, &w.Src[0]
	}
	x, bands := columns.start, c.bands(rows, p.stride)
	for _, b := range bands {
		if b.groups == 0 || columns.count == 0 {
			continue
		}
		part := engine.Work{Stream: w.Stream && columns.count > 1, Warmth: w.FitsCache(c, engine.Warm)}
		for i, y := range []int{b.top, b.bottom}[:p.stride] {
			part.Dst[i] = engine.Plane{Bytes: image.Bytes, Start: image.Offset(x, y, 0, c.imageBits()), Pitch: p.stride * image.Pitch}
			part.Src[i] = frame.operand(luma, x, y, p.stride, p.edge)
		}
		part.Src[p.stride] = frame.operand(chromaU, x, b.top, p.stride, p.edge)
		part.Src[p.stride+1] = frame.operand(chromaV, x, b.top, p.stride, p.edge)
		if c.encodes {
			part.Dst, part.Src = part.Src, part.Dst
		}
		p.plan.Run(&part, engine.Piece{Width: columns.count, Height: b.groups})
	}
}

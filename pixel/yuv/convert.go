package yuv

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Convert writes the samples of src to dst, which has the same size, repeating
// or averaging chroma. Halves round up. It needs no Matrix or Range, but two
// that are stated must agree. Between 8 and 10 bits it scales by 4, or by
// 1023/255 if either frame's range is Full.
//
// A plane of dst may be exactly that of src if the layouts differ only in the
// order within it, as NV12 and NV21 do.
func Convert(dst, src Frame) error {
	w, err := checks{}.Convert(&dst, &src)
	if err == nil {
		_, err = w.Run()
	}
	return err
}

// conversion is everything that the routine between two frames depends on.
type conversion struct {
	dst, src siting
	request
}

// converter is the [engine.Routine] of Convert.
type converter struct {
	conversion
	// For each plane, from one row of the source's chroma and from two.
	fromOneRow, fromTwoRows [3]*engine.Plan
}

// pairsAgree reports whether plans apply. They take pixels in twos, which must
// share chroma in both frames if in either.
func (c *conversion) pairsAgree() bool {
	return c.src.ShiftX <= 1 && (c.dst.ShiftX != c.src.ShiftX || c.dst.phase.X == c.src.phase.X)
}

func newConverter(what conversion) *converter {
	c := &converter{conversion: what}
	for plane := 0; plane < c.dst.Planes && c.pairsAgree(); plane++ {
		r := c.request
		r.plane, r.rows = uint8(plane), 1
		c.fromOneRow[plane] = r.plan((*request).planConversion)
		if plane > 0 && c.dst.ShiftY > 0 {
			r.rows = 2
			c.fromTwoRows[plane] = r.plan((*request).planConversion)
		}
	}
	return c
}

func (c *converter) Bits() (dst, src int) { return c.dst.pixelBits(), c.src.pixelBits() }

func (c *converter) Run(w *engine.Work, piece engine.Piece) int {
	dst, src := samples{&c.dst, &w.Dst}, samples{&c.src, &w.Src}
	columns, rows := span{piece.X, piece.Width}, span{piece.Y, piece.Height}
	before, body, after := columns, span{}, span{}
	if c.pairsAgree() {
		before, body, after = columns.divide(max(dst.phase.X, src.phase.X), 1, 2)
	}
	c.bySamples(dst, src, before, rows)
	for plane := 0; plane < dst.Planes && body.count > 0; plane++ {
		c.byPlan(w, plane, body, rows)
	}
	c.bySamples(dst, src, after, rows)
	dst.repeatLastLuma(columns, rows)
	return piece.Width
}

// onlyReorders reports whether plane i of dst holds the samples of plane j of src.
func (c *conversion) onlyReorders(i, j int) bool {
	dst, src := &c.dst, &c.src
	for k := range dst.Components {
		if (dst.Components[k].Plane == i) != (src.Components[k].Plane == j) {
			return false
		}
	}
	return dst.Bits == src.Bits && (!dst.HoldsChroma(i) || dst.ShiftX == src.ShiftX && dst.ShiftY == src.ShiftY && dst.phase == src.phase)
}

// byPlan writes a rectangle of one plane.
func (c *converter) byPlan(w *engine.Work, plane int, columns, rows span) {
	dst, src, x := samples{&c.dst, &w.Dst}, samples{&c.src, &w.Src}, columns.start
	groups, count := c.groups(plane)
	bands, stride := src.bands(rows, 1), 1
	if plane > 0 && dst.ShiftY > 0 {
		bands, stride = dst.bands(rows, 2), 2
	}
	for _, b := range bands {
		if b.groups == 0 {
			continue
		}
		plan, twoRows := c.fromOneRow[plane], src.offset(chromaU, x, b.top) != src.offset(chromaU, x, b.bottom)
		part := engine.Work{Stream: w.Stream}
		part.Dst[0] = dst.operand(groups[0][0], x, b.top, stride, false)
		for i, g := range groups[:count] {
			part.Src[i] = src.operand(g[0], x, b.top, stride, false)
			if twoRows {
				plan, part.Src[count+i] = c.fromTwoRows[plane], src.operand(g[0], x, b.bottom, stride, false)
			}
		}
		plan.Run(&part, engine.Piece{Width: columns.count / 2, Height: b.groups})
	}
}

// bySamples writes a rectangle without a plan: the columns at an odd edge, or
// all when the frames pair their pixels differently. It reads all that shares
// a sample of chroma before it writes any, so that it may work in place.
func (c *conversion) bySamples(dst, src samples, columns, rows span) {
	if columns.count == 0 {
		return
	}
	rescales := [3]kernel.Rescale{c.rescale(luma), c.rescale(chromaU), c.rescale(chromaV)}
	for top := rows.start; top < rows.end(); {
		bottom := min((top+dst.phase.Y)|int(dst.ShiftY)-dst.phase.Y, rows.end()-1)
		for left := columns.start; left < columns.end(); {
			right := min((left+dst.phase.X)|int(dst.ShiftX)-dst.phase.X, columns.end()-1)
			corners := [4][2]int{{left, top}, {right, top}, {left, bottom}, {right, bottom}}
			var words [3][4]int
			for k := range words {
				for i, at := range corners {
					words[k][i] = src.read(k, at[0], at[1])
				}
			}
			for i, at := range corners {
				y := words[luma][i]
				dst.write(luma, at[0], at[1], c.mean(rescales[luma], [4]int{y, y, y, y}, true))
			}
			one := src.offset(chromaU, left, top) == src.offset(chromaU, right, bottom)
			dst.write(chromaU, left, top, c.mean(rescales[chromaU], words[chromaU], one))
			dst.write(chromaV, left, top, c.mean(rescales[chromaV], words[chromaV], one))
			left = right + 1
		}
		top = bottom + 1
	}
}

func (c *conversion) rescale(component int) kernel.Rescale {
	return c.levels.rescale(component, c.dst.Bits, c.src.Bits)
}

// mean keeps the bits of words that are all one sample, as a plan does.
func (c *conversion) mean(r kernel.Rescale, words [4]int, one bool) int {
	if one && c.dst.Bits == c.src.Bits {
		return words[0]
	}
	spare := c.src.Shift
	return r.Mean(words[0]>>spare+words[1]>>spare+words[2]>>spare+words[3]>>spare) << c.dst.Shift
}

func (s samples) read(component, x, y int) int {
	if s.Bits == 8 {
		return int(s.from(component, x, y)[0])
	}
	return int(binary.LittleEndian.Uint16(s.from(component, x, y)))
}

func (s samples) write(component, x, y, word int) {
	if s.Bits == 8 {
		s.from(component, x, y)[0] = byte(word)
		return
	}
	binary.LittleEndian.PutUint16(s.from(component, x, y), uint16(word))
}

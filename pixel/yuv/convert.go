package yuv

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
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
	c := conversion{dst: dst.memory(), src: src.memory()}
	if err := c.check(&dst, &src); err != nil || c.dst.isEmpty() {
		return err
	}
	// Plans take pixels in twos, which must share chroma in both frames if in either.
	phase := max(c.dst.phase.X, c.src.phase.X)
	before, body, after := divide(c.dst.width, phase, 1, 2)
	if c.src.shiftX > 1 || c.dst.shiftX == c.src.shiftX && c.dst.phase.X != c.src.phase.X {
		before, body, after = span{0, c.dst.width}, span{}, span{}
	}
	c.bySamples(before)
	for plane := 0; plane < c.dst.planes && body.count > 0; plane++ {
		c.byPlan(plane, body)
	}
	c.bySamples(after)
	c.dst.repeatLastLuma()
	return nil
}

// conversion is two frames that have been checked against each other.
type conversion struct {
	dst, src surface
	levels   Range
}

func (c *conversion) check(dst, src *Frame) error {
	if err := c.dst.resolve(dst); err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	if err := c.dst.checkWritable(); err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	if err := c.src.resolve(src); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	const wayOut = "to change it, Decode to an image and Encode that"
	switch {
	case dst.Width != src.Width || dst.Height != src.Height:
		return fmt.Errorf("the source is %d×%d and the destination is %d×%d: use Sub to crop", src.Width, src.Height, dst.Width, dst.Height)
	case dst.Matrix != src.Matrix && dst.Matrix != 0 && src.Matrix != 0:
		return fmt.Errorf("the source's matrix is %s and the destination's is %s: %s", src.Matrix, dst.Matrix, wayOut)
	case dst.Range != src.Range && dst.Range != 0 && src.Range != 0:
		return fmt.Errorf("the source's range is %s and the destination's is %s: %s", src.Range, dst.Range, wayOut)
	}
	c.levels = cmp.Or(dst.Range, src.Range)
	for i := range c.dst.planes {
		for j := range c.src.planes {
			if relation := c.dst.plane[i].relation(&c.src.plane[j]); relation != grid.Apart && (relation != grid.Same || !c.onlyReorders(i, j)) {
				return errors.New("the destination overlaps the source: they must be apart, or the same planes with their samples in another order")
			}
		}
	}
	return nil
}

// onlyReorders reports whether plane i of dst holds the samples of plane j of src.
func (c *conversion) onlyReorders(i, j int) bool {
	dst, src := &c.dst, &c.src
	for k := range dst.components {
		if (dst.components[k].plane == i) != (src.components[k].plane == j) {
			return false
		}
	}
	return dst.bits == src.bits && (!dst.holdsChroma(i) || dst.shiftX == src.shiftX && dst.shiftY == src.shiftY && dst.phase == src.phase)
}

// byPlan writes the given columns of one plane.
func (c *conversion) byPlan(plane int, columns span) {
	dst, src, x := &c.dst, &c.src, columns.start
	r := request{task: taskConvert, layout: dst.layout, from: src.layout, plane: uint8(plane), levels: c.levels}
	groups, count := r.groups()
	bands, stride := src.rowBands(), 1
	if plane > 0 && dst.shiftY > 0 {
		bands, stride = dst.bands(), 2
	}
	for _, b := range bands {
		if b.groups == 0 {
			continue
		}
		r.twoRows = src.offset(chromaU, x, b.top) != src.offset(chromaU, x, b.bottom)
		job := engine.Work{Width: columns.count / 2, Height: b.groups}
		job.Dst[0] = dst.operand(groups[0][0], x, b.top, stride, false)
		for i, g := range groups[:count] {
			job.Src[i] = src.operand(g[0], x, b.top, stride, false)
			if r.twoRows {
				job.Src[count+i] = src.operand(g[0], x, b.bottom, stride, false)
			}
		}
		r.run(&job)
	}
}

// bySamples writes the given columns without a plan: those at an odd edge, or
// all when the frames pair their pixels differently. It reads all that shares
// a sample of chroma before it writes any, so that it may work in place.
func (c *conversion) bySamples(columns span) {
	if columns.count == 0 {
		return
	}
	dst := &c.dst
	rescales := [3]kernel.Rescale{c.rescale(luma), c.rescale(chromaU), c.rescale(chromaV)}
	for top := 0; top < dst.height; {
		bottom := min((top+dst.phase.Y)|int(dst.shiftY)-dst.phase.Y, dst.height-1)
		for left := columns.start; left < columns.end(); {
			right := min((left+dst.phase.X)|int(dst.shiftX)-dst.phase.X, columns.end()-1)
			corners := [4][2]int{{left, top}, {right, top}, {left, bottom}, {right, bottom}}
			var words [3][4]int
			for k := range words {
				for i, at := range corners {
					words[k][i] = c.src.read(k, at[0], at[1])
				}
			}
			for i, at := range corners {
				y := words[luma][i]
				dst.write(luma, at[0], at[1], c.mean(rescales[luma], [4]int{y, y, y, y}, true))
			}
			one := c.src.offset(chromaU, left, top) == c.src.offset(chromaU, right, bottom)
			dst.write(chromaU, left, top, c.mean(rescales[chromaU], words[chromaU], one))
			dst.write(chromaV, left, top, c.mean(rescales[chromaV], words[chromaV], one))
			left = right + 1
		}
		top = bottom + 1
	}
}

func (c *conversion) rescale(component int) kernel.Rescale {
	return c.levels.rescale(component, c.dst.bits, c.src.bits)
}

// mean keeps the bits of words that are all one sample, as a plan does.
func (c *conversion) mean(r kernel.Rescale, words [4]int, one bool) int {
	if one && c.dst.bits == c.src.bits {
		return words[0]
	}
	spare := c.src.spareBits()
	return r.Mean(words[0]>>spare+words[1]>>spare+words[2]>>spare+words[3]>>spare) << c.dst.spareBits()
}

func (s *surface) read(component, x, y int) int {
	pix, at := s.plane[s.components[component].plane].pix, s.offset(component, x, y)
	if s.bits == 8 {
		return int(pix[at])
	}
	return int(binary.LittleEndian.Uint16(pix[at:]))
}

func (s *surface) write(component, x, y, word int) {
	pix, at := s.plane[s.components[component].plane].pix, s.offset(component, x, y)
	if s.bits == 8 {
		pix[at] = byte(word)
		return
	}
	binary.LittleEndian.PutUint16(pix[at:], uint16(word))
}

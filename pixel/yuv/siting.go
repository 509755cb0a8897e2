package yuv

import (
	"image"

	"github.com/bufcast/bufcast/internal/engine"
)

// siting says which samples of its planes belong to each pixel of a frame.
type siting struct {
	*description
	phase image.Point
	cut   bool // see Frame
}

// pixelBits returns the size of a pixel, over all planes.
func (s *siting) pixelBits() int {
	if s.IsGray() {
		return 8 * s.SampleSize()
	}
	return (8 + 16>>(s.ShiftX+s.ShiftY)) * s.SampleSize()
}

// chromaRow returns the row of chroma that a row of pixels has.
func (s *siting) chromaRow(y int) int { return (y + s.phase.Y) >> s.ShiftY }

// samples is the planes of a frame, within a work.
type samples struct {
	*siting
	plane *[engine.MaxPlanes]engine.Plane
}

// offset returns where in its plane pixel (x, y) has a component.
func (s samples) offset(component, x, y int) int {
	c := &s.Components[component]
	switch {
	case component != luma:
		x, y = (x+s.phase.X)>>s.ShiftX, s.chromaRow(y)
	case s.IsPacked():
		x += s.phase.X
	}
	return s.plane[c.Plane].Start + y*s.plane[c.Plane].Pitch + x*c.Step + c.Offset
}

// from returns the bytes from a sample on.
func (s samples) from(component, x, y int) []byte {
	return s.plane[s.Components[component].Plane].Bytes[s.offset(component, x, y):]
}

// operand returns the rows of a component from pixel (x, y) on, for a plan each
// of whose rows moves down by stride rows of pixels, 1 or 2. They start at the
// sample itself if alone, and else at the first byte of those it is packed with.
func (s samples) operand(component, x, y, stride int, alone bool) engine.Plane {
	c := &s.Components[component]
	start, pitch, shift := s.offset(component, x, y), s.plane[c.Plane].Pitch, uint8(0)
	if !alone {
		start -= c.Offset
	}
	switch {
	case component == luma || s.ShiftY == 0:
		pitch *= stride
	case stride == 1:
		shift = s.ShiftY
	}
	return engine.Plane{Bytes: s.plane[c.Plane].Bytes, Start: start, Pitch: pitch, Shift: shift}
}

// repeatLastLuma fills the spare sample that a packed row of odd width ends with.
func (s samples) repeatLastLuma(columns, rows span) {
	if !s.IsPacked() || s.cut || (columns.end()+s.phase.X)%2 == 0 {
		return
	}
	for y := rows.start; y < rows.end(); y++ {
		last := s.from(luma, columns.end()-1, y)
		copy(last[s.Components[luma].Step:], last[:s.SampleSize()])
	}
}

// span is columns or rows.
type span struct{ start, count int }

func (s span) end() int { return s.start + s.count }

// divide cuts s into the pixels before the first whole group that shares chroma,
// a multiple of unit from there, and the rest.
func (s span) divide(phase int, shift uint8, unit int) (before, body, after span) {
	before = span{s.start, min(s.count, -(s.start+phase)&(1<<shift-1))}
	body = span{before.end(), (s.count - before.count) / unit * unit}
	return before, body, span{body.end(), s.end() - body.end()}
}

// divideLeaving is divide, but keeps the last few pixels out of the body.
func (s span) divideLeaving(last, phase int, shift uint8, unit int) (before, body, after span) {
	before, body, _ = span{s.start, max(s.count-last, 0)}.divide(phase, shift, unit)
	return before, body, span{body.end(), s.end() - body.end()}
}

// part is rows, and how many columns at their end no kernel may read in bulk.
type part struct {
	rows     span
	reserved int
}

// parts cuts the last rows off a layout with gaps, where the phase is even. A kernel
// would read the gap after their last sample, which the plane may lack.
func (s *siting) parts(rows span, phase int) [2]part {
	if !s.HasGaps() {
		return [2]part{{rows, 0}}
	}
	cut := max((rows.end()-2+phase)&^1-phase, rows.start)
	return [2]part{{span{rows.start, cut - rows.start}, 0}, {span{cut, rows.end() - cut}, 2}}
}

// band is rows for a plan: groups of rows of pixels that share written chroma.
type band struct {
	top, bottom int // rows of the first group, the same if it has only one
	groups      int
}

// bands cuts rows for a plan that takes stride of them at a time, so that each
// band starts a row of chroma or has only one row.
func (s *siting) bands(rows span, stride int) [3]band {
	before, body, after := rows.divide(s.phase.Y, s.ShiftY, stride)
	return [3]band{
		{before.start, before.start, before.count},
		{body.start, body.start + stride - 1, body.count / stride},
		{after.start, after.start, after.count},
	}
}

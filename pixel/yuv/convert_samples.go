package yuv

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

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
				for i := 0; i < len(corners) && src.Has(k); i++ {
					words[k][i] = src.read(k, corners[i][0], corners[i][1])
				}
			}
			for i, at := range corners {
				y := words[luma][i]
				dst.write(luma, at[0], at[1], c.mean(rescales[luma], [4]int{y, y, y, y}, true))
			}
			one := src.offset(chromaU, left, top) == src.offset(chromaU, right, bottom)
			for k := chromaU; k <= chromaV && dst.Has(k); k++ {
				word := neutral(dst.description)
				if src.Has(k) {
					word = c.mean(rescales[k], words[k], one)
				}
				dst.write(k, left, top, word)
			}
			left = right + 1
		}
		top = bottom + 1
	}
}

// mean keeps the bits of words that are all one sample, as a plan does.
func (c *conversion) mean(r kernel.Rescale, words [4]int, one bool) int {
	if one && c.dst.Depth == c.src.Depth {
		return words[0]
	}
	sum := 0
	for _, word := range words {
		sum += word >> c.src.Shift & c.src.Largest()
	}
	return r.Mean(sum) << c.dst.Shift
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

// fillNeutral makes a plane's chroma gray, for columns that are whole pairs. It writes
// one sample, and then copies ever longer runs of those.
func (s samples) fillNeutral(tier asm.Tier, plane int, columns, rows span) {
	const longestRun = 16 << 10 // bytes, so that they are read from the first-level cache
	component := s.ChromaOrder()[0]
	if !s.Holds(plane, component) {
		component = s.ChromaOrder()[1]
	}
	s.write(component, columns.start, rows.start, neutral(s.description))
	p, start := &s.plane[plane], s.offset(component, columns.start, rows.start)
	size, count := columns.count>>s.ShiftX*s.Components[component].Step, s.chromaRow(rows.end()-1)-s.chromaRow(rows.start)+1
	if p.Pitch == size {
		size, count = size*count, 1
	}
	first := p.Bytes[start:][:size]
	for done := s.SampleSize(); done < size; {
		done += kernel.CopyLong(int(tier), first[done:], first[:min(done, longestRun)])
	}
	for row := 1; row < count; row++ {
		copy(p.Bytes[start+row*p.Pitch:], first)
	}
}

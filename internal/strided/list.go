package strided

import (
	"cmp"
	"slices"
)

const (
	// smallPlane is the number of cells below which a tile's set-up outweighs them.
	smallPlane = 128
	// listCells is the most cells in a list.
	listCells = 512
)

// list holds the offsets of the cells of a box.
type list struct {
	dst, src            []int
	converted, gathered []int // in the scratch, without gaps
}

// useList chooses the method for short axes. The list covers the innermost axes
// of both sides, so that cache lines are used up, and then a part of one more,
// which becomes axis 0.
func (w *Work) useList() {
	depth := func(a Axis) int { return min(abs(a.DstStride)/w.dstCell, abs(a.SrcStride)/w.srcCell) }
	slices.SortStableFunc(w.axes, func(a, b Axis) int { return cmp.Compare(depth(a), depth(b)) })
	l := list{dst: make([]int, 1, listCells), src: make([]int, 1, listCells)}
	for {
		a, inner := w.axes[0], len(l.dst)
		w.boxWidth = min(a.Extent, listCells/inner)
		for i := range inner * (w.boxWidth - 1) {
			l.dst, l.src = append(l.dst, l.dst[i]+a.DstStride), append(l.src, l.src[i]+a.SrcStride)
		}
		if w.boxWidth < a.Extent {
			break
		}
		w.axes = w.axes[1:]
	}
	if w.converts {
		l.converted, l.gathered = make([]int, len(l.dst)), make([]int, len(l.dst))
		for i := range l.dst {
			l.converted[i], l.gathered[i] = i*w.dstCell, i*w.srcCell
		}
	}
	w.padTo(2)
	w.list, w.boxHeight, w.runBox = l, 1, (*Work).runList
}

func (w *Work) runList(s *scratch, b box) bool {
	l := &w.list
	n := len(l.dst) / w.boxWidth * b.width
	if !w.converts {
		moverOf(w.dstCell).list(w.dst, w.src, b.offsets, l.dst[:n], l.src, w.dstCell)
		return true
	}
	gathered, converted := s.gathered[0].Sized(n*w.srcCell), s.converted.Sized(n*w.dstCell)
	moverOf(w.srcCell).list(gathered, w.src, offsets{src: b.src}, l.gathered[:n], l.src, w.srcCell)
	if !w.convert(converted, gathered, n) {
		return false
	}
	moverOf(w.dstCell).list(w.dst, converted, offsets{dst: b.dst}, l.dst[:n], l.converted, w.dstCell)
	return true
}

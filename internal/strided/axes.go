package strided

import (
	"cmp"
	"slices"
)

// Axis is one dimension of a copy. Strides count bytes.
type Axis struct{ Extent, DstStride, SrcStride int }

// offsets is a place in the destination and in the source, in bytes.
type offsets struct{ dst, src int }

// along returns the place n indexes further along an axis.
func (o offsets) along(a Axis, n int) offsets {
	return offsets{o.dst + n*a.DstStride, o.src + n*a.SrcStride}
}

// layout is where all elements lie, with the innermost axis first.
type layout struct {
	origin offsets // of the element whose indexes are all 0
	axes   []Axis
}

// newLayout takes axes with the outermost first, in buffers that start with their
// lowest element. It leaves out axes of one index, and appends the rest to room.
func newLayout(axes, room []Axis) layout {
	l := layout{axes: room}
	for _, a := range slices.Backward(axes) {
		if a.Extent > 1 {
			l.origin = l.origin.along(Axis{DstStride: max(-a.DstStride, 0), SrcStride: max(-a.SrcStride, 0)}, a.Extent-1)
			l.axes = append(l.axes, a)
		}
	}
	return l
}

// reverse walks axis i the other way on both sides, which pairs the same elements.
func (l *layout) reverse(i int) {
	a := &l.axes[i]
	l.origin = l.origin.along(*a, a.Extent-1)
	a.DstStride, a.SrcStride = -a.DstStride, -a.SrcStride
}

// sortByDst makes the destination's strides positive and rising.
func (l *layout) sortByDst() {
	for i, a := range l.axes {
		if a.DstStride < 0 {
			l.reverse(i)
		}
	}
	slices.SortFunc(l.axes, func(a, b Axis) int { return cmp.Compare(a.DstStride, b.DstStride) })
}

// merge joins each axis to the one inside it, if it continues that on both sides.
func (l *layout) merge() {
	merged := l.axes[:0]
	for _, a := range l.axes {
		if last := len(merged) - 1; last >= 0 && (offsets{}).along(merged[last], merged[last].Extent) == (offsets{a.DstStride, a.SrcStride}) {
			merged[last].Extent *= a.Extent
		} else {
			merged = append(merged, a)
		}
	}
	l.axes = merged
}

// padTo adds axes of one index until there are count.
func (l *layout) padTo(count int) {
	for len(l.axes) < count {
		l.axes = append(l.axes, Axis{Extent: 1})
	}
}

// srcInnermost returns the axis with the least stride in the source, other than 0.
// It is the first if there is none.
func (l *layout) srcInnermost() (least int) {
	for i, a := range l.axes {
		if stride := l.axes[least].SrcStride; a.SrcStride != 0 && (stride == 0 || abs(a.SrcStride) < abs(stride)) {
			least = i
		}
	}
	return least
}

// outerCount returns how many indexes the axes from the given one on have together.
func (l *layout) outerCount(from int) int {
	count := 1
	for _, a := range l.axes[from:] {
		count *= a.Extent
	}
	return count
}

// outerAt returns the place of index i of those that [layout.outerCount] counts.
func (l *layout) outerAt(from, i int) offsets {
	at := l.origin
	for _, a := range l.axes[from:] {
		at, i = at.along(a, i%a.Extent), i/a.Extent
	}
	return at
}

func abs(n int) int { return max(n, -n) }

package strided

// grid says where a rectangle of cells lies in a buffer: cell (x, y) starts at
// start + x*across + y*down. It leaves the buffer out so as to fit in registers.
type grid struct{ start, across, down int }

// packed describes rows of width cells without gaps.
func packed(cell, width int) grid { return grid{0, cell, cell * width} }

// from returns the grid from cell (x, y) on.
func (g grid) from(x, y int) grid { return grid{g.start + x*g.across + y*g.down, g.across, g.down} }

func (g grid) transposed() grid { return grid{g.start, g.down, g.across} }

// move copies a rectangle of cells of the given bytes, one at a time.
func move(dst []byte, to grid, src []byte, from grid, cell, width, height int) {
	if width == 0 || height == 0 {
		return
	}
	if to.across == cell && from.across == cell {
		cell, width = cell*width, 1
	}
	// The inner loop should be the long one.
	if width < min(height, 16) {
		to, from, width, height = to.transposed(), from.transposed(), height, width
	}
	row := moverOf(cell).row
	for y := range height {
		row(dst, to.start+y*to.down, to.across, src, from.start+y*from.down, from.across, cell, width)
	}
}

// mover holds the loops for cells of one size.
type mover struct {
	// row moves n cells, given where the first lies and the stride on each side.
	row func(dst []byte, to, dstStride int, src []byte, from, srcStride, cell, n int)
	// list moves the cell at src[srcStart+from[i]] to dst[dstStart+to[i]].
	list func(dst, src []byte, start offsets, to, from []int, cell int)
}

var movers = [...]mover{
	1: sized[[1]byte](), 2: sized[[2]byte](), 3: sized[[3]byte](), 4: sized[[4]byte](), 6: sized[[6]byte](),
	8: sized[[8]byte](), 12: sized[[12]byte](), 16: sized[[16]byte](),
}

func sized[T cellBytes]() mover { return mover{moveRow[T], moveList[T]} }

func moverOf(cell int) mover {
	if cell < len(movers) && movers[cell].row != nil {
		return movers[cell]
	}
	return mover{copyRow, copyList}
}

func copyRow(dst []byte, to, dstStride int, src []byte, from, srcStride, cell, n int) {
	for range n {
		copy(dst[to:to+cell], src[from:from+cell])
		to, from = to+dstStride, from+srcStride
	}
}

func copyList(dst, src []byte, start offsets, to, from []int, cell int) {
	for i := range to {
		copy(dst[start.dst+to[i]:][:cell], src[start.src+from[i]:][:cell])
	}
}

package strided

import (
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Picture is two rectangles of pixels that lie apart. Its methods move the pixels
// without a plan, a check or an allocation.
type Picture struct {
	Tier          asm.Tier
	Dst, Src      engine.Plane
	PixelSize     int // 1, 2, 3, 4, 6, 8, 12 or 16 bytes
	Width, Height int // of the destination
	// Stream lets Mirror store past the cache.
	Stream bool
}

// longestRun, in pixels, bounds one call of a kernel, which cannot be preempted.
const longestRun = 2048

func (p *Picture) grids() (to, from grid) {
	return grid{p.Dst.Start, p.PixelSize, p.Dst.Pitch}, grid{p.Src.Start, p.PixelSize, p.Src.Pitch}
}

// Copy keeps the pixels in their order.
func (p *Picture) Copy() {
	to, from := p.grids()
	move(p.Dst.Bytes, to, p.Src.Bytes, from, p.PixelSize, p.Width, p.Height)
}

// How many rows of the destination a transposition fills together.
const stripRows, crowdedStripRows = 96, 64

// Crowded reports whether rows at a pitch fall into so few sets of the first-level
// cache that the given number of them evict each other.
func Crowded(pitch, rows int) bool {
	const waySize, usableWays = 4096, 8
	sets := waySize / max(min(pitch&-pitch, waySize), engine.LineBytes)
	return pitch != 0 && rows > sets*usableWays
}

// Transpose makes the columns of the source the rows of the destination. It fills
// a strip of rows at a time from left to right, so that the lines which it prefetches
// on both sides stay in the first-level cache until they are used.
func (p *Picture) Transpose() {
	var state kernel.Transposer
	t := kernel.Hide(&state)
	t.Set(int(p.Tier), p.PixelSize, p.Dst.Bytes, p.Dst.Pitch, p.Src.Bytes, p.Src.Pitch)
	_, long := kernel.BlockSides(p.PixelSize)
	// The tall kernel returns to each line of the source four times.
	t.WalkDown(!Crowded(p.Src.Pitch, long))
	rows := stripRows
	if Crowded(p.Dst.Pitch, rows) {
		rows = crowdedStripRows
	}
	dst, src := p.grids()
	for y, height := 0, 0; y < p.Height; y += height {
		height = RunLength(p.Height-y, rows)
		for x, width := 0, 0; x < p.Width; x += width {
			width = RunLength(p.Width-x, longestRun)
			to, from := dst.from(x, y), src.transposed().from(x, y)
			if !t.Run(to.start, from.start, width, height) {
				move(p.Dst.Bytes, to, p.Src.Bytes, from, p.PixelSize, width, height)
			}
		}
	}
}

// Mirror reverses the pixels of each row.
func (p *Picture) Mirror() {
	const block = kernel.BlockLanes
	size := p.PixelSize
	pixelsInLines := engine.LineBytes / (size & -size) // the fewest that fill whole lines
	// The ends of a streamed row go a pixel at a time, so they must be short.
	streams := p.Stream && p.Tier.Streams() && (pixelsInLines <= 16 || p.Dst.Pitch%engine.LineBytes == 0)
	to, from := p.grids()
	from = grid{from.from(p.Width-1, 0).start, -size, from.down}
	// The processor's own prefetching loses track of rows that are read backward.
	op, call := kernel.Mirror(size), kernel.Call{InputAhead: p.Src.Pitch, OutputAhead: p.Dst.Pitch}
	byKernel := func(x, y, count int) {
		call.Operand[0] = p.Dst.Bytes[to.from(x, y).start:][:count*size]
		call.Operand[1] = p.Src.Bytes[from.from(x+count-1, y).start:][:count*size]
		op.RunAlone(int(p.Tier), &call)
	}
	byPixels := func(x, y, count int) { move(p.Dst.Bytes, to.from(x, y), p.Src.Bytes, from.from(x, y), size, count, 1) }
	for y := range p.Height {
		x := 0
		if streams {
			x, call.Stream = pixelsBeforeLine(p.Dst.Bytes[to.from(0, y).start:], size, p.Width)
			byPixels(0, y, x)
		}
		for p.Width-x >= block {
			count := min(p.Width-x, longestRun) &^ (block - 1)
			byKernel(x, y, count)
			x += count
		}
		// A last block overlaps the one before. To be streamed, it too must start a line.
		rest := p.Width - x
		if call.Stream {
			rest &= -pixelsInLines
		}
		if rest > 0 && x >= block {
			x += rest
			byKernel(x-block, y, block)
		}
		byPixels(x, y, p.Width-x)
		if streams && x < p.Width && y+2 < p.Height {
			asm.Prefetch(p.Dst.Bytes[to.from(p.Width-1, y+2).start:][:1])
		}
	}
	if streams {
		asm.Fence()
	}
}

// pixelsBeforeLine looks for the first pixel of a row that starts a cache line.
func pixelsBeforeLine(row []byte, size, width int) (count int, found bool) {
	for x := range min(width, engine.LineBytes) {
		if kernel.StartsLine(row[x*size:]) {
			return x, true
		}
	}
	return 0, false
}

// RunLength returns how many of the pixels that are left go into the next run. The last
// run takes in a rest of under half the usual length, which might be too short for a kernel.
func RunLength(left, usual int) int {
	if left < usual+usual/2 {
		return left
	}
	return usual
}

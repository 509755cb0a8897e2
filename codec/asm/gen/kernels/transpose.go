package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Zips transpose a square within each segment, and no lane ever crosses to
// another: loads or stores put the segments in their places at no further cost.
// A wide kernel loads whole rows and scatters segments, so it reads each cache
// line of the source once. A tall one gathers segments and stores whole rows.
func init() {
	for bits := 8; bits <= 64; bits *= 2 {
		lane := unsigned(bits)
		define(fmt.Sprint("transposeWide", bits), func(p *v.Program, _ *kernel.TransposeParams) {
			transposeSquare(lane, p.Target, p.LoadRow, p.StoreSegments)
		})
		define(fmt.Sprint("transposeTall", bits), func(p *v.Program, _ *kernel.TransposeParams) {
			load := func(lane v.Lane, first int) v.Vec { return p.LoadSegments(lane, first, 0) }
			transposeSquare(lane, p.Target, load, p.StoreRow)
		})
	}
	define("transposeTall128", func(p *v.Program, _ *kernel.TransposeParams) { p.StoreRow(0, p.LoadSegments(unsigned(128), 0, 0)) })
	for size := 3; size <= 12; size *= 2 {
		define(fmt.Sprint("transposeTall", 8*size), func(p *v.Program, _ *kernel.TransposeParams) { transposeTwelves(p, size) })
	}
}

// transposeTwelves pads elements of 3, 6 or 12 bytes to a power of two while they are
// in vectors. It takes two squares side by side, and the second is loaded four bytes
// early, so that no load passes the block's edge.
func transposeTwelves(p *v.Program, size int) {
	padded := size * 4 / 3
	lane := unsigned(8 * padded)
	for square, early := range []int{0, 4} {
		var pad, unpad v.Bytes
		for i := range 12 {
			at := i/size*padded + i%size
			pad[at], unpad[i] = byte(early+i), byte(at)
		}
		load := func(lane v.Lane, first int) v.Vec { return p.LoadSegments(lane, first, 12*square-early).Shuffle(pad) }
		for i, column := range zipRows(lane, load, 0, lane.PerSegment()) {
			p.StoreRowOfTwelves(square*lane.PerSegment()+i, column.Shuffle(unpad))
		}
	}
}

func transposeSquare(lane v.Lane, target v.Target, load func(v.Lane, int) v.Vec, store func(int, v.Vec)) {
	half := lane.PerSegment() / 2
	upper, lower := zipRows(lane, load, 0, half), zipRows(lane, load, half, half)
	for i := range half {
		// Sixteen rows and a result are one more than AVX2 has registers. Loading the
		// lower rows again keeps only half of their columns at a time.
		if half == 8 && i == half/2 && target.Segments == 2 {
			lower = zipRows(lane, load, half, half)
		}
		for j, column := range upper[i].Zip(lower[i]) {
			store(2*i+j, column.As(lane))
		}
	}
}

// zipRows returns the columns of count rows in order, each as one wider lane.
func zipRows(lane v.Lane, load func(v.Lane, int) v.Vec, first, count int) (columns []v.Vec) {
	if count == 1 {
		return []v.Vec{load(lane, first)}
	}
	upper, lower := zipRows(lane, load, first, count/2), zipRows(lane, load, first+count/2, count/2)
	for i := range upper {
		columns = append(columns, upper[i].Zip(lower[i])...)
	}
	return columns
}

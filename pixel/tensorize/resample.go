package tensorize

import (
	"encoding/binary"
	"image"
	"math"
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// Resampling goes down the tensor in strips of columns. For each row it blends
// the source's rows into one of floats, blends the columns of that, and runs
// the plan that writes the tensor. Rows come first because that pass is plain
// vector work, which leaves fewer rows for the dearer one.

const (
	maxSpan    = 2048 // source pixels under a strip
	maxColumns = 1024 // in a strip
	maxEntries = 4096 // pairs of taps in a strip
	// maxWindow is how many taps of a column fit at once. A wider filter takes
	// them a window at a time.
	maxWindow = 2 * maxEntries / kernel.ColumnBlock

	floatPixel = 16 // bytes
	// rowBytes leaves room to align a row, and for kernels to pass its end.
	rowBytes = maxSpan*floatPixel + 8*engine.LineBytes
)

// resampler is too large for a stack, which a goroutine would keep. Calls share
// them, so one must not point to a caller's memory, and its buffers hold what
// the last call left.
type resampler struct {
	across, down filter
	working      pixelfmt.Format
	laneBits     int // of the working format

	strip
	held    [2]int // the source row in each of rows, or −1
	rows    [2][rowBytes]byte
	blended [rowBytes]byte
	scaled  [maxColumns*floatPixel + engine.LineBytes]byte
	totals  [maxSpan * floatPixel / 4]float64 // of the windows of many rows
}

var resamplers = sync.Pool{New: func() any { return new(resampler) }}

// strip is the taps of some columns, in tables by pair and then by column.
type strip struct {
	columns, pairs int
	left, right    int // the source pixels that they index, both included

	weights [8 * maxEntries]byte
	offsets [4 * maxEntries]byte
}

func (s *strip) paddedColumns() int {
	return (s.columns + kernel.ColumnBlock - 1) &^ (kernel.ColumnBlock - 1)
}

// resample writes the part that the tensor shows of src, scaled to whole.
func (m *item) resample(src *source, whole image.Rectangle) {
	r := resamplers.Get().(*resampler)
	defer resamplers.Put(r)
	r.across, r.down = newFilter(src.size().X, whole.Dx(), m.Antialias), newFilter(src.size().Y, whole.Dy(), m.Antialias)
	r.working, r.laneBits = workingFormat(src.format), 8
	if r.working == rgbaFloat {
		r.laneBits = 32
	}
	if r.working != src.format {
		src.Plan = m.plan(taskLoad, src.format)
	}
	store := m.plan(taskWriteResampled, src.format)

	inside, scaled := whole.Intersect(m.bounds()), engine.Aligned(r.scaled[:])
	windows := (r.across.maxTaps()-1)/maxWindow + 1
	for x := inside.Min.X; x < inside.Max.X; x += r.columns {
		first := x - whole.Min.X
		leftmost := r.across.taps(first)
		r.measure(inside.Max.X - x)
		for y := inside.Min.Y; y < inside.Max.Y; y++ {
			if windows > 1 {
				r.blendWindows(scaled, src, image.Pt(first, y-whole.Min.Y), leftmost, windows)
			} else {
				if y == inside.Min.Y {
					r.tabulate(first, leftmost, 0)
				}
				r.blendRows(src, y-whole.Min.Y)
				r.blendColumns(scaled)
			}
			m.run(store, image.Rect(x, y, x+r.columns, y+1), engine.Plane{Bytes: scaled})
		}
	}
}

// blendWindows makes the one pixel of a strip whose taps take several windows.
func (r *resampler) blendWindows(scaled []byte, src *source, at image.Point, t taps, windows int) {
	var totals [floatPixel / 4]float64
	for window := range windows {
		r.tabulate(at.X, t, window)
		r.blendRows(src, at.Y)
		r.blendColumns(scaled)
		addFloats(totals[:], scaled)
	}
	putFloats(scaled, totals[:])
}

// measure takes as many of the remaining columns as fit a strip.
func (r *resampler) measure(remaining int) {
	taps := r.across.maxTaps()
	r.pairs = (min(taps, maxWindow) + 1) / 2
	if taps > maxWindow {
		r.columns = 1
		return
	}
	underSpan := 1 + int(min(maxColumns, int64(maxSpan-taps-1)*r.across.to/r.across.from))
	r.columns = min(underSpan, maxColumns, maxEntries/r.pairs&^(kernel.ColumnBlock-1))
	if r.columns >= remaining {
		r.columns = remaining
	} else if r.columns > 4*kernel.ColumnBlock {
		r.columns &^= 4*kernel.ColumnBlock - 1 // whole blocks for the plan
	}
}

// tabulate fills the tables with one window of the taps of each column. Columns
// of padding keep older entries, which are safe to read.
func (r *resampler) tabulate(first int, t taps, window int) {
	skipped, floatsSize := window*maxWindow, r.working.Layout().Size*32/r.laneBits
	r.left, r.held = min(t.first+skipped, t.last), [2]int{-1, -1}
	for column := range r.columns {
		if column > 0 {
			t = r.across.taps(first + column)
		}
		for pair := range r.pairs {
			pixels, weights := r.across.pair(&t, t.first+skipped+2*pair)
			entry := pair*r.paddedColumns() + column
			for k, at := range pixels {
				binary.LittleEndian.PutUint32(r.weights[8*entry+4*k:], math.Float32bits(weights[k]))
				binary.LittleEndian.PutUint16(r.offsets[4*entry+2*k:], uint16((at-r.left)*floatsSize))
			}
			r.right = pixels[1]
		}
	}
}

func (r *resampler) blendRows(src *source, y int) {
	t, ahead := r.down.taps(y), 0
	if src.isDirect() {
		ahead = (r.down.taps(y+1).first - t.first) * src.Src[0].Pitch
	}
	if t.last-t.first < maxWindow {
		r.blendWindowOfRows(src, &t, t.first, ahead)
		return
	}
	totals, blended := r.totals[:(r.right+1-r.left)*r.working.Layout().Size*8/r.laneBits], engine.Aligned(r.blended[:])
	clear(totals)
	for first := t.first; first <= t.last; first += maxWindow {
		r.blendWindowOfRows(src, &t, first, ahead)
		addFloats(totals, blended)
	}
	putFloats(blended, totals)
}

func (r *resampler) blendWindowOfRows(src *source, t *taps, first, ahead int) {
	for j := first; j <= min(t.last, first+maxWindow-1); j += 2 {
		rows, weights := r.down.pair(t, j)
		kernel.RunBlendRows(int(tier), engine.Aligned(r.blended[:]), r.row(src, rows[0]), r.row(src, rows[1]), r.laneBits, weights, j > first, ahead)
	}
}

var setColumns, addColumns = kernel.BlendColumns(false), kernel.BlendColumns(true)

func (r *resampler) blendColumns(scaled []byte) {
	n, op := r.paddedColumns(), &setColumns
	sums, row := scaled[:n*floatPixel], engine.Aligned(r.blended[:])
	for pair := range r.pairs {
		op.RunAlone(int(tier), &kernel.Call{Operand: [kernel.MaxOperands][]byte{sums, sums, r.weights[8*pair*n:][:8*n], r.offsets[4*pair*n:][:4*n], row}})
		op = &addColumns
	}
}

// row returns the strip's part of a source row in the working format. Rows that
// must be made alternate between two buffers, where the next blend may find them.
func (r *resampler) row(src *source, y int) []byte {
	part := image.Rect(r.left, y, r.right+1, y+1)
	size := part.Dx() * r.working.Layout().Size
	if src.isDirect() {
		return src.read(nil, part).Bytes[:size]
	}
	made := engine.Aligned(r.rows[y%2][:])[:size]
	if r.held[y%2] != y {
		r.held[y%2] = y
		src.read(made, part)
	}
	return made
}

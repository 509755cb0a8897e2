package resample

import (
	"image"
	"iter"
	"sync"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

const (
	block = kernel.BlockLanes // results that are scaled across at a time
	// A band has at most this many rows, and a pixel this many bytes.
	maxBandRows, maxPixel = 64, 16

	// Each buffer is just enough for the widest filter on the largest pixels, and
	// other pictures get strips as wide as fit.
	bandBytes = (maxTaps*maxPixel + 4*kernel.LongSide) * maxBandRows
	heldBytes = (maxTaps + maxBandRows + 1) * block * maxPixel
	partBytes = 2 * heldBytes / kernel.ShortSide
	// nearBytes of a part stay in the first-level cache for the sink.
	nearBytes = 24 << 10
)

// buffers are too large for a stack, which a goroutine would keep. Calls share them, so
// they must not point to a caller's memory, and they hold what the last call left.
// Kernels compute on that in the lanes past an edge, which no result takes.
type buffers struct {
	band    [bandBytes + engine.LineBytes]byte                  // rows of the source, unless they are read where they lie
	columns [bandBytes + engine.LineBytes]byte                  // the band, transposed
	scaled  [block*maxBandRows*maxPixel + engine.LineBytes]byte // a block of scaled columns
	held    [heldBytes + engine.LineBytes]byte                  // rows that are scaled across
	part    [partBytes + engine.LineBytes]byte                  // rows of the result
	// Across and down, and again for chroma, which takes turns with luma.
	tables [2][2]table
	wide   [2]wideSums // across and down
}

var pool = sync.Pool{New: func() any { return new(buffers) }}

// resampler goes down the result in strips of columns. It counts columns and rows as
// its axes do, in the order of the source's memory.
type resampler struct {
	*buffers
	src  *Source
	tier int

	across, down           axis
	acrossTable, downTable *table
	acrossKernel           *kernel.Convolution
	downKernel             *kernel.Convolution
	transposes, rounded    bool
	integers               bool // says that weights are not floats
	// A wide axis is scaled a result at a time: see wide.go.
	wideAcross, wideDown bool
	farApart             bool // two results across reach over more than a band holds
	srcLane, lane        int  // bytes of a sample in the source, and from the first kernel on
	bandRows             int
	lastColumn, lastRow  int // where the window ends

	strip      span
	planePitch int  // a scaled row is a run of this many bytes for each channel
	heldRows   span // of the source
}

func (r *resampler) setUp(s *Scaling) {
	fromX, fromY := r.src.Siting.sides(image.Pt(r.src.Width, r.src.Height))
	toX, toY := s.Siting.sides(s.Size)
	r.transposes = s.Turn.Transposes()
	if r.transposes {
		fromX, fromY = fromY, fromX
	}
	r.across = newAxis(s.Filter, !s.NoAntialias, fromX, toX, s.Turn.FlipsX())
	r.down = newAxis(s.Filter, !s.NoAntialias, fromY, toY, s.Turn.FlipsY())
	// Copying the rows that count pays once a fifth of them do not.
	r.down.packed = !r.transposes && r.down.step > 1.25*float64(r.down.maxTaps()) && r.down.stretch == 1

	tables := &r.tables[0]
	if r.src.Siting != (Siting{}) || s.Siting != (Siting{}) {
		tables = &r.tables[1]
	}
	r.acrossTable, r.downTable = &tables[0], &tables[1]

	r.wideAcross, r.wideDown = r.across.maxTaps() > maxTaps, r.down.maxTaps() > maxTaps
	r.chooseKernels()
	// A column of a band is whole blocks, and fewer rows are easier on the caches.
	r.bandRows = maxBandRows
	if r.src.Channels%2 == 0 && !r.transposes && !r.wideAcross {
		r.bandRows /= r.src.Channels
	}
	r.farApart = !r.wideAcross && r.columnsOverBand() < 2
}

func (r *resampler) chooseKernels() {
	switch {
	case r.src.Floats:
		r.srcLane, r.acrossKernel = 4, kernel.ConvolveFloats
	case r.src.WordMask != 0:
		r.srcLane, r.acrossKernel = 2, kernel.ConvolveWordsToFloats
	default:
		r.srcLane, r.acrossKernel = 1, kernel.ConvolveBytesToFloats
	}
	r.lane, r.downKernel = 4, kernel.ConvolveFloats
	// With its one weight, the kernel for bytes copies floats too, and keeps all their bits.
	copies := r.across.filter == Nearest && (r.rounded || r.src.Floats)
	r.integers = copies || r.rounded && !r.wideAcross && !r.wideDown
	if r.integers {
		r.lane, r.acrossKernel, r.downKernel = r.srcLane, kernel.ConvolveBytes, kernel.ConvolveBytes
	}
}

func (r *resampler) srcPixel() int { return r.src.Channels * r.srcLane }

func (r *resampler) rowPitch() int { return r.src.Channels * r.planePitch }

// bandColumns returns how many of the source's columns fit a band, with room for
// kernels to pass their end.
func (r *resampler) bandColumns() int {
	return (bandBytes/r.bandRows - 2*kernel.LongSide) / r.srcPixel()
}

// columnsOverBand returns how many results can be made from one band.
func (r *resampler) columnsOverBand() int {
	return 1 + int(min(tableResults, float64(r.bandColumns()-r.across.maxTaps()-1)/r.across.step))
}

// stripColumns returns the widest strip that fits all buffers, which is even.
func (r *resampler) stripColumns() int {
	rows := min(r.down.maxTaps(), maxTaps) + r.bandRows + 1
	columns := heldBytes / (rows * r.src.Channels * r.lane)
	if r.wideDown {
		columns = min(columns, wideLanes/r.src.Channels)
	}
	if !r.wideAcross {
		columns = min(columns, resultsInTable(&r.across))
	}
	if !r.wideAcross && !r.farApart {
		columns = min(columns, r.columnsOverBand())
	}
	if columns < block {
		return columns &^ 1
	}
	return columns &^ (block - 1)
}

// partRows returns the height of a part of the strip, which is even.
func (r *resampler) partRows() int {
	if r.wideDown {
		return 2
	}
	return max(min(nearBytes/r.rowPitch(), resultsInTable(&r.down))&^1, 2)
}

func (r *resampler) startStrip(columns span) {
	r.strip, r.planePitch, r.heldRows = columns, ceil.Multiple(columns.len(), block)*r.lane, span{}
	if !r.wideAcross {
		r.acrossTable.cover(&r.across, r.integers, columns, r.lastColumn)
	}
}

// cut yields the parts of s in the order of the source's memory. They are at most
// size long, which is even, and meet where an index plus phase is even.
func (a *axis) cut(s span, size, phase int) iter.Seq[span] {
	return func(yield func(span) bool) {
		origin := s.start - (s.start+phase)&1
		count := (s.end-origin-1)/size + 1
		for i := range count {
			start := origin + a.inOrder(span{i, i + 1}, count).start*size
			if !yield(span{max(start, s.start), min(start+size, s.end)}) {
				return
			}
		}
	}
}

// pitched returns rows for a kernel, of which row y starts at the given byte.
func pitched(start, y, pitch int) kernel.Rows {
	return kernel.Rows{Start: uint64(int64(start) - int64(y)*int64(pitch)), Pitch: uint64(pitch)}
}

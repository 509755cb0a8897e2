package strided

import (
	"errors"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
)

const (
	// pieceBytes, read and written, is the usual size of a piece.
	pieceBytes = 4 << 20
	// longRun is the bytes from which a contiguous run repays the plan's set-up.
	longRun = 512
	// pageRun is the bytes from which runs are read quickly in any order.
	pageRun = 4096
)

// Work is a copy between two layouts. It is cut into boxes, which are rectangles
// of its two innermost axes, and a piece is a few boxes.
type Work struct {
	layout
	flat     engine.Work
	given    []Axis
	dst, src []byte

	dstSize, srcSize int // bytes of an element
	dstCell, srcCell int // bytes of a cell
	cellElements     int
	converts         bool // false if the plan only copies

	runBox              func(*Work, *scratch, box) (accepted bool)
	boxWidth, boxHeight int // in cells
	across, down, boxes int
	boxesInPiece        int
	channels            channels
	tiling              tiling
	list                list
	room                [6]Axis
}

// box is a rectangle of cells: width along axis 0, and height along axis 1.
type box struct {
	offsets
	width, height int
}

// New returns the work of a copy that is not empty, and whose overlap has been
// checked. flat gives the plan, which has one source and one destination of whole
// bytes, and says whether to stream. Its two planes start with their lowest
// elements, and hold all. The axes come with the outermost first.
func New(flat *engine.Work, axes []Axis) *Work {
	dstBits, srcBits := flat.Plan.Bits()
	w := &Work{flat: *flat, given: axes, dst: flat.Dst[0].Bytes, src: flat.Src[0].Bytes, dstSize: dstBits / 8, srcSize: srcBits / 8}
	w.converts = !flat.Plan.OnlyCopies()
	w.layout = newLayout(axes, w.room[:0])
	w.sortByDst()
	w.merge()
	w.chooseMethod()

	w.across, w.down = ceil.Div(w.axes[0].Extent, w.boxWidth), ceil.Div(w.axes[1].Extent, w.boxHeight)
	w.boxes = w.across * w.down * w.outerCount(2)
	w.boxesInPiece = max(pieceBytes/(w.dstSize+w.srcSize)/ceil.Div(flat.Elements(), w.boxes), 1)
	return w
}

func (w *Work) chooseMethod() {
	w.padTo(2)
	w.cellElements = 1
	if inner := w.axes[0]; inner.DstStride == w.dstSize && inner.SrcStride == w.srcSize {
		outer := layout{axes: w.axes[1:]}
		size, transposed := inner.Extent*max(w.dstSize, w.srcSize), outer.srcInnermost() > 0
		if w.axes[1].Extent == 1 || size >= pageRun || size >= longRun && !transposed {
			w.useRows(channels{plan: w.flat.Plan, dstPlanes: 1, srcPlanes: 1})
			return
		}
		w.cellElements, w.axes = inner.Extent, w.axes[1:]
	} else if c, ok := w.takeChannels(); ok {
		w.useRows(c)
		return
	}
	w.dstCell, w.srcCell = w.cellElements*w.dstSize, w.cellElements*w.srcSize
	w.useTiles()
	if w.axes[0].Extent*w.axes[1].Extent < smallPlane && w.outerCount(0) >= 4*listCells {
		w.useList()
	}
}

// A Spreader calls do for each piece, in any order and on any goroutines. It may
// stop early with an error of do's, or with its own.
type Spreader func(pieces int, do func(piece int) error) error

// OneByOne is the [Spreader] that stays on the calling goroutine.
func OneByOne(pieces int, do func(piece int) error) error {
	for piece := range pieces {
		if err := do(piece); err != nil {
			return err
		}
	}
	return nil
}

var errRejected = errors.New("the plan rejected an element")

// Run does all of w. If the plan rejects an element, the error is for the first
// in the order of the axes, and all before that one are written.
func (w *Work) Run(spread Spreader) error {
	// In place, nothing may be converted twice, so the search cannot come second.
	if w.flat.InOrder() {
		return w.runInOrder()
	}
	err := spread(ceil.Div(w.boxes, w.boxesInPiece), w.runPiece)
	if errors.Is(err, errRejected) {
		return w.runInOrder()
	}
	return err
}

func (w *Work) runPiece(piece int) error {
	s := borrowScratch()
	defer s.giveBack()
	first := piece * w.boxesInPiece
	for i := first; i < min(first+w.boxesInPiece, w.boxes); i++ {
		x, y := i%w.across*w.boxWidth, i/w.across%w.down*w.boxHeight
		at := w.outerAt(2, i/w.across/w.down).along(w.axes[0], x).along(w.axes[1], y)
		if !w.runBox(w, s, box{at, min(w.boxWidth, w.axes[0].Extent-x), min(w.boxHeight, w.axes[1].Extent-y)}) {
			return errRejected
		}
	}
	return nil
}

// convert takes contiguous cells through the plan, and reports whether it accepted all.
func (w *Work) convert(dst, src []byte, cells int) bool {
	n := cells * w.cellElements
	done := w.flat.Plan.RunShort(dst, src[:n*w.srcSize])
	if done != n {
		done = w.flat.Plan.RunRow(dst, src, n)
	}
	return done == n
}

// runInOrder goes through the elements in the order of the given axes, which is
// slow, but meets the first rejected one first.
func (w *Work) runInOrder() error {
	const most = 512
	l := newLayout(w.given, nil)
	l.merge()
	l.padTo(1)
	s := borrowScratch()
	defer s.giveBack()
	inner, gathered, converted := l.axes[0], s.gathered[0].Sized(most*w.srcSize), s.converted.Sized(most*w.dstSize)
	for row := range l.outerCount(1) {
		for x := 0; x < inner.Extent; x += most {
			at, n := l.outerAt(1, row).along(inner, x), min(most, inner.Extent-x)
			move(gathered, packed(w.srcSize, n), w.src, grid{at.src, inner.SrcStride, 0}, w.srcSize, n, 1)
			done := w.flat.Plan.RunRow(converted, gathered, n)
			move(w.dst, grid{at.dst, inner.DstStride, 0}, converted, packed(w.dstSize, n), w.dstSize, done, 1)
			if done < n {
				return w.flat.Explainer.Explain(&w.flat, row*inner.Extent+x+done, gathered[done*w.srcSize:])
			}
		}
	}
	return nil
}

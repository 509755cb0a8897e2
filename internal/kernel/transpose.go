package kernel

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/race"
)

// These kernels transpose a matrix of elements of 1, 2, 3, 4, 6, 8, 12 or 16 bytes.
// They run alone and not in a plan, since both operands are rows at a pitch.
//
// They work in blocks, of which one side is a cache line and the other is 16
// bytes. Each size has a kernel for wide blocks and one for tall blocks, so that
// one side of a matrix may be short. Elements of 3, 6, 12 and 16 bytes have only
// the tall kernel, and square blocks.

// The sides of a block, in bytes.
const (
	LongSide   = 64
	ShortSide  = 16
	squareSide = 48
)

// Rows says where an operand's rows lie: row y starts Start+y*Pitch bytes into it.
// Both are in two's complement, and the pitch may be negative.
type Rows struct{ Start, Pitch uint64 }

func (r Rows) at(y int) int { return int(r.Start) + y*int(r.Pitch) }

// touch panics unless the rows lie within b, which assembly cannot check, and
// tells the race detector of them.
func (r Rows) touch(b []byte, count, size int, annotate func([]byte)) {
	first, last := r.at(0), r.at(count-1)
	_, _ = b[min(first, last)], b[max(first, last)+size-1]
	for y := 0; race.Enabled && y < count; y++ {
		annotate(b[r.at(y):][:size])
	}
}

// TransposeParams are for a [Transposer].
type TransposeParams struct {
	Dst, Src      Rows
	Rows, Columns uint64 // of the source
	Ahead         uint64
}

type transposeKernels struct{ wide, tall *Kernel }

var transposes = [...]transposeKernels{
	1: declareTranspose[[1]byte](), 2: declareTranspose[[2]byte](), 3: declareTranspose[[3]byte](), 4: declareTranspose[[4]byte](),
	6: declareTranspose[[6]byte](), 8: declareTranspose[[8]byte](), 12: declareTranspose[[12]byte](), 16: declareTranspose[[16]byte](),
}

type transposed interface {
	[1]byte | [2]byte | [3]byte | [4]byte | [6]byte | [8]byte | [12]byte | [16]byte
}

func declareTranspose[T transposed]() transposeKernels {
	var element T
	named := func(shape string) *Kernel {
		return declareUnary(fmt.Sprint("transpose", shape, 8*len(element)), TableBits, TableBits, transposeGo[T]).Kernel
	}
	if len(element)%3 == 0 || len(element) == ShortSide {
		tall := named("Tall")
		return transposeKernels{tall, tall}
	}
	return transposeKernels{named("Wide"), named("Tall")}
}

// BlockSides returns the sides of a block in elements of the given bytes. They are
// powers of two, or 0 if there are no kernels for that size.
func BlockSides(size int) (short, long int) {
	switch {
	case size >= len(transposes) || transposes[size].tall == nil:
		return 0, 0
	case size%3 == 0:
		return squareSide / size, squareSide / size
	case size == ShortSide:
		return LongSide / size, LongSide / size
	}
	return ShortSide / size, LongSide / size
}

// Transposer transposes parts of one buffer into another, which is apart from it.
// It keeps its call, so that a small part costs few stores: beside streaming
// stores, all others are slow.
type Transposer struct {
	call              Call
	params            TransposeParams
	wide, tall        Form
	size, short, long int
	prefersTall       bool
}

// Set names the tier, the bytes of an element, and the buffers with their pitches.
func (t *Transposer) Set(tier, size int, dst []byte, dstPitch int, src []byte, srcPitch int) {
	if t.size != size {
		t.size = size
		t.short, t.long = BlockSides(size)
	}
	if t.short > 0 {
		t.wide, t.tall = transposes[size].wide.forms[tier], transposes[size].tall.forms[tier]
	}
	t.call.Operand[0], t.call.Operand[1] = dst, src
	t.params.Dst.Pitch, t.params.Src.Pitch = uint64(dstPitch), uint64(srcPitch)
}

// Ahead says how many bytes from its loads a kernel may prefetch. A wide one does so
// for the even rows only, and leaves the others to a [RowCopier].
func (t *Transposer) Ahead(distance int) { t.params.Ahead = uint64(distance + LongSide - 1) }

// WalkDown suits runs that go a long way down the source, a few cache lines across.
// Kernels then prefetch the blocks below their own. Where both kernels fit, the tall
// one is taken if that is asked for.
func (t *Transposer) WalkDown(tall bool) {
	t.prefersTall, t.params.Ahead = tall, uint64(t.long)*t.params.Src.Pitch
}

// Run makes the columns of a matrix in the source the rows of one in the
// destination. Blocks at the edges are moved inward, so that they overlap the others.
// If no block fits, it does nothing and returns false.
func (t *Transposer) Run(dstStart, srcStart, rows, columns int) bool {
	form, blockRows, blockColumns := t.wide, t.short, t.long
	if columns < t.long || t.prefersTall && rows >= t.long {
		form, blockRows, blockColumns = t.tall, t.long, t.short
	}
	if t.short == 0 || rows < blockRows || columns < blockColumns {
		return false
	}
	p := &t.params
	for right := 0; right < columns; {
		left := min(right, columns-blockColumns)
		right = left + (columns-left)&-blockColumns
		for bottom := 0; bottom < rows; {
			top := min(bottom, rows-blockRows)
			bottom = top + (rows-top)&-blockRows
			p.Dst.Start, p.Src.Start = uint64(dstStart+left*int(p.Dst.Pitch)+top*t.size), uint64(srcStart+top*int(p.Src.Pitch)+left*t.size)
			p.Rows, p.Columns = uint64(bottom-top), uint64(right-left)
			p.Dst.touch(t.call.Operand[0], right-left, (bottom-top)*t.size, race.Write)
			p.Src.touch(t.call.Operand[1], bottom-top, (right-left)*t.size, race.Read)
			form(&t.call, Params(p))
		}
	}
	return true
}

// transposeGo takes two rows at a time, which halves the checks of bounds.
func transposeGo[T transposed](dst, src []byte, p *TransposeParams) {
	var element T
	size, pitch := len(element), int(p.Dst.Pitch)
	width := int(p.Columns) * size
	for y := 0; y < int(p.Rows); y += 2 {
		upper, at := chunksOf[T](src[p.Src.at(y):][:width]), p.Dst.at(0)+y*size
		lower := chunksOf[T](src[p.Src.at(y+1):][:width])[:len(upper)]
		for x := range upper {
			pair := chunksOf[T](dst[at : at+2*size])
			pair[0], pair[1], at = upper[x], lower[x], at+pitch
		}
	}
}

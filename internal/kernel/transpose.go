package kernel

import (
	"fmt"
	"math/bits"

	"github.com/bufcast/bufcast/internal/race"
)

// These kernels transpose a matrix of elements of 1, 2, 4 or 8 bytes. They run
// alone and not in a plan, since both operands are rows at a pitch.
//
// They work in blocks, of which one side is a cache line and the other is 16
// bytes. Each size has a kernel for wide blocks and one for tall blocks, so that
// one side of a matrix may be short.

// The sides of a block, in bytes.
const (
	LongSide  = 64
	ShortSide = 16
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

type transposeKernels struct{ wide, tall declared[TransposeParams] }

var transposes = [...]transposeKernels{
	declareTranspose[[1]byte](), declareTranspose[[2]byte](), declareTranspose[[4]byte](), declareTranspose[[8]byte](),
}

type transposed interface {
	[1]byte | [2]byte | [4]byte | [8]byte
}

func declareTranspose[T transposed]() transposeKernels {
	var element T
	named := func(shape string) declared[TransposeParams] {
		return declareUnary(fmt.Sprint("transpose", shape, 8*len(element)), TableBits, TableBits, transposeGo[T])
	}
	return transposeKernels{named("Wide"), named("Tall")}
}

// Transposes reports whether there are kernels for elements of the given bytes.
func Transposes(size int) bool { return size <= 8 && size&(size-1) == 0 }

// Transposer transposes parts of one buffer into another, which is apart from it.
// It keeps its call, so that a small part costs few stores: beside streaming
// stores, all others are slow.
type Transposer struct {
	call       Call
	params     TransposeParams
	wide, tall Form
	size       int
}

// Set names the tier, the bytes of an element, and the buffers with their pitches.
func (t *Transposer) Set(tier, size int, dst []byte, dstPitch int, src []byte, srcPitch int) {
	kernels := &transposes[bits.TrailingZeros(uint(size))]
	t.wide, t.tall, t.size = kernels.wide.forms[tier], kernels.tall.forms[tier], size
	t.call.Operand[0], t.call.Operand[1] = dst, src
	t.params.Dst.Pitch, t.params.Src.Pitch = uint64(dstPitch), uint64(srcPitch)
}

// Ahead says how many bytes from its loads a wide kernel may prefetch. It does so
// for the even rows only, and leaves the others to a [RowCopier].
func (t *Transposer) Ahead(distance int) { t.params.Ahead = uint64(distance + LongSide - 1) }

// Run makes the columns of a matrix in the source the rows of one in the
// destination. The source is whole blocks, wide or tall, and is not empty.
func (t *Transposer) Run(dstStart, srcStart, rows, columns int) {
	form, height, width := t.wide, rows*t.size, columns*t.size
	switch {
	case height%ShortSide == 0 && width%LongSide == 0:
	case height%LongSide == 0 && width%ShortSide == 0:
		form = t.tall
	default:
		panic("kernel: a matrix to transpose is not whole blocks")
	}
	p := &t.params
	p.Dst.Start, p.Src.Start, p.Rows, p.Columns = uint64(dstStart), uint64(srcStart), uint64(rows), uint64(columns)
	p.Dst.touch(t.call.Operand[0], columns, height, race.Write)
	p.Src.touch(t.call.Operand[1], rows, width, race.Read)
	form(&t.call, Params(p))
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

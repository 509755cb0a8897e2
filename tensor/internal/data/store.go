package data

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// Sink takes the elements of one tensor from arrays in memory, and writes them in
// row-major order.
type Sink struct {
	W      io.WriterAt
	Format codec.Format
	// Position is where W starts in its file.
	Position int64
	// Count is how many elements it has taken.
	Count int64
	watch underflowWatch
}

// LostAll reports whether rounding has made zeros of all values, and they were not
// all zero before.
func (k *Sink) LostAll() bool { return k.watch.lostAll() }

// Store appends the elements of a, which is valid, to the sink. Elements of less than
// a byte have the sink's format and fill whole bytes.
func (r *Runner) Store(ctx context.Context, k *Sink, a tensor.Array) error {
	elements, start, to, pieceBytes := a.Shape.Elements(), k.Count, k.Format, r.pieceBytes
	if a.Contiguous() {
		a.Shape, a.Strides, pieceBytes = tensor.Shape{elements}, nil, r.bytesFor(nil)
	}
	if bits := int64(to.Bits()); bits < 8 {
		a.Shape[0], a.Format, to, start = elements*bits/8, codec.U8, codec.U8, start*bits/8
	}
	k.Count += elements
	steps := RowMajorStrides(a.Shape)
	budget := int64(pieceBytes / max(a.Format.Size(), to.Size()))
	pieces := whole(a.Shape).split(tile(a.Shape, nil, budget))
	if len(a.Shape) == 1 {
		pieces = alignedRuns(a.Shape[0], budget, k.Position/int64(to.Size())+start)
	}
	return r.Run(ctx, tasksFor(pieces, func(_ context.Context, s *scratch, b box) error {
		piece, first := a, start+dot(b.start, steps)
		for axis, from := range b.start {
			piece = piece.Slice(axis, from, from+b.extent[axis])
		}
		converted, err := inOrder(&s.first, piece, to)
		if overflow, ok := errors.AsType[*codec.RangeError](err); ok {
			return &OverflowError{*overflow, first + int64(overflow.Index)}
		}
		if err != nil {
			return err
		}
		if _, err := k.W.WriteAt(converted, first*int64(to.Size())); err != nil || to == a.Format {
			return err
		}
		return k.watch.note(converted, to, func() (bool, error) {
			exact, err := inOrder(&s.second, piece, a.Format)
			return allZero(exact, a.Format), err
		})
	}))
}

// alignedRuns cuts count elements, which follow so many others in a file, where that has whole pieces.
// Linux then caches a piece in one large folio, not in several that double in size, and
// mapping the file later takes half the time.
func alignedRuns(count, piece, before int64) iter.Seq[box] {
	return func(yield func(box) bool) {
		for done := int64(0); done < count; {
			n := min(count-done, piece-(before+done)%piece)
			if !yield(box{tensor.Shape{done}, tensor.Shape{n}}) {
				return
			}
			done += n
		}
	}
}

// inOrder returns the elements of a in row-major order and in the format to. It
// uses the buffer unless they already lie so.
func inOrder(buffer *buffer[byte], a tensor.Array, to codec.Format) ([]byte, error) {
	size := a.Shape.Elements() * int64(to.Size())
	if a.Format == to && a.Contiguous() {
		return a.Data[:size], nil
	}
	result := tensor.Array{Data: buffer.sized(size), Format: to, Shape: a.Shape}
	return result.Data, tensor.Copy(result, a, codec.Strict)
}

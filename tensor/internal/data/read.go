package data

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/tensor"
)

// Reader reads values in a format of whole bytes.
type Reader struct {
	Values
	steps     []int64 // the strides, never nil
	order     []int   // see storedOrder
	to        codec.Format
	converter *codec.Converter // nil if the stored bytes are the result
	blocks    blockReader
	// stream says that the result goes right into a buffer that no cache holds.
	stream bool
	// populates says that the result goes into pages that are still to come.
	populates bool
}

// As returns a reader of v in the format to.
func (v Values) As(to codec.Format, overflow codec.Option) (*Reader, error) {
	r := &Reader{Values: v, steps: v.strides(), order: v.storedOrder(), to: to}
	var err error
	if v.Blocks.Format != 0 {
		if r.blocks, err = newBlockReader(v.Blocks.Format, to, overflow); err != nil {
			return nil, v.Data.Errorf("%w", err)
		}
	}
	from := v.Format
	switch {
	case v.Packing != nil:
		from = codec.F32
	case to == from && v.Scales == nil:
		return r, nil
	}
	if r.converter, err = codec.NewConverter(to, from, overflow); err != nil {
		return nil, v.Data.Errorf("%w", err)
	}
	return r, nil
}

// budget returns how many elements fit each of a worker's buffers. It is a
// multiple of every block size that we write.
func (r *Reader) budget(bytes int) int64 {
	size := max(r.Format.Size(), r.to.Size())
	if s := r.Scales; s != nil && s.BlockRows*s.BlockColumns < 4 {
		size = 8 // the scales outweigh the elements
	}
	return max(int64(bytes/size)/BlockSize, 1) * BlockSize
}

// readBox returns the elements of b in row-major order, in the buffer dst.
func (r *Reader) readBox(ctx context.Context, s *scratch, dst *buffer[byte], b box) ([]byte, error) {
	result := dst.sized(b.extent.Elements() * int64(r.to.Size()))
	return result, r.readInto(ctx, s, result, b)
}

// readInto fills dst with the elements of b in row-major order.
func (r *Reader) readInto(ctx context.Context, s *scratch, dst []byte, b box) error {
	first := r.First + dot(b.start, r.steps)
	if r.order == nil {
		var dimensions []dimension
		for axis, extent := range b.extent {
			if extent > 1 {
				dimensions = append(dimensions, dimension{extent, r.steps[axis]})
			}
		}
		return r.gather(ctx, s, dst, first, dimensions)
	}
	// The elements are gathered in their stored order, and those that repeat only once.
	var dimensions []dimension
	tile, size := tensor.Array{Format: r.to, Shape: b.extent, Strides: make([]int64, len(b.extent))}, int64(r.to.Size())
	for _, axis := range slices.Backward(r.order) {
		if extent := b.extent[axis]; extent > 1 && r.steps[axis] > 0 {
			dimensions = append(dimensions, dimension{extent, r.steps[axis]})
			tile.Strides[axis], size = size, size*extent
		}
	}
	slices.Reverse(dimensions)
	tile.Data = s.tile.sized(size)
	if err := r.gather(ctx, s, tile.Data, first, dimensions); err != nil {
		return err
	}
	return tensor.Copy(tensor.Array{Data: dst, Format: r.to, Shape: b.extent}, tile)
}

// gather fills dst with the elements that the dimensions reach from first on. Runs
// with small gaps between them form a cluster, which is read as a whole.
func (r *Reader) gather(ctx context.Context, s *scratch, dst []byte, first int64, dimensions []dimension) error {
	if r.Packing != nil {
		return r.gatherPacked(ctx, s, dst, first, dimensions)
	}
	ofRuns, count := innermost(dimensions, 0, 0)
	ofClusters, span := innermost(dimensions, math.MinInt64, r.Data.File.Pace.Gap*8/int64(r.Format.Bits()))
	size := count * int64(r.to.Size())
	return eachIndex(first, ofClusters, func(cluster int64) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return eachIndex(cluster, ofRuns[len(ofClusters):], func(index int64) error {
			run := dst[:size]
			dst = dst[size:]
			return r.readRun(ctx, s, run, index, count, cluster+span)
		})
	})
}

// readRun reads count elements in their stored order. Those before the index
// useful are soon needed too.
func (r *Reader) readRun(ctx context.Context, s *scratch, dst []byte, first, count, useful int64) error {
	if r.Blocks.Format != 0 {
		return r.readBlocks(ctx, s, dst, first, count, useful)
	}
	bits, size := int64(r.Format.Bits()), int64(r.to.Size())
	if r.converter == nil && first+count == useful && s.raw.of != r.Data {
		return r.Data.Read(ctx, dst, first*size)
	}
	if bits < 8 && (first|count)&1 != 0 { // widen the run to whole bytes
		start, end := first&^1, (first+count+1)&^1
		widened := s.widened.sized((end - start) * size)
		err := r.readRun(ctx, s, widened, start, end-start, useful)
		copy(dst, widened[(first-start)*size:])
		return err
	}
	src, err := s.raw.read(ctx, r.Data, first*bits/8, count*bits/8, ceil.Div(useful*bits, 8))
	if err != nil {
		return err
	}
	return r.convertRun(ctx, s, dst, src, first, count)
}

// convertRun takes the stored elements of a run.
func (r *Reader) convertRun(ctx context.Context, s *scratch, dst, src []byte, first, count int64) error {
	bits, size := int64(r.Format.Bits()), int64(r.to.Size())
	if r.converter == nil {
		copy(dst, src)
		return nil
	}
	if r.Scales == nil {
		work, err := checks.Convert(r.converter, engine.Host(dst), engine.Host(src))
		return r.explain(r.run(&work, err), first)
	}
	for count > 0 {
		scales, n, err := r.Scales.read(ctx, s, first, count)
		if err != nil {
			return err
		}
		work, err := checks.Dequantize(r.converter, engine.Host(dst[:n*size]), engine.Host(src[:n*bits/8]), scales)
		if err := r.run(&work, err); err != nil {
			return r.explain(err, first)
		}
		dst, src, first, count = dst[n*size:], src[n*bits/8:], first+n, count-n
	}
	return nil
}

var checks = codec.Checks(engine.Internal{})

// minStreamedElements keeps short runs, such as the rows of a narrow slice, in the cache.
const minStreamedElements = 16 << 10

// run does the work that checks have made, unless they refused it.
func (r *Reader) run(work *engine.Work, refusal error) error {
	if refusal != nil {
		return refusal
	}
	work.Stream = r.stream && work.Width >= minStreamedElements
	_, err := work.RunPiece(engine.Piece{Width: work.Width, Height: 1})
	return err
}

// explain counts a range error's index from the start of the tensor.
func (r *Reader) explain(err error, first int64) error {
	if overflow, ok := errors.AsType[*codec.RangeError](err); ok {
		return r.Data.Errorf("%w", &OverflowError{*overflow, first + int64(overflow.Index)})
	}
	if err != nil {
		return r.Data.Errorf("%w", err)
	}
	return nil
}

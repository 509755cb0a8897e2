package data

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/tensor"
)

// spareScratch saves a program that loads one row at a time from allocating buffers.
var spareScratch = sync.Pool{New: func() any { return new(scratch) }}

// Load fills dst, which has just their size, with the values of v in the format to.
// It is an error if the format cannot hold one, or would make zeros of them all.
func Load(ctx context.Context, dst []byte, to codec.Format, v Values) error {
	src, err := v.As(to, codec.Strict)
	if to.IsInteger() && (v.Format.IsFloat() || v.isScaled()) {
		src, err = v.exact()
	}
	if err != nil {
		return err
	}
	// Asking makes the page resident, so the first answer must count for both.
	src.populates = engine.WorthPopulating(dst)
	src.stream = src.order == nil && src.to == to && !src.populates && engine.WorthStreaming(dst)
	return src.loadAll(ctx, dst, to)
}

// loadAll is [Load], once it is known how dst is best written.
func (r *Reader) loadAll(ctx context.Context, dst []byte, to codec.Format) error {
	if r.worthMapping() {
		if err := r.loadMapped(ctx, dst); !errors.Is(err, errNotMapped) {
			return err
		}
	}
	pace := r.Data.File.Pace
	cpu := device.CPU{Limit: max(pace.Requests, device.CPU{}.Workers())}
	pieceBytes := min(int(pace.Request), bufferBytes/cpu.Limit)
	if r.order != nil || r.to != to {
		pieceBytes = min(transposedPieceBytes, bufferBytes/buffersPerWorker/cpu.Limit)
	}
	extent := tile(r.Shape, r.order, r.budget(pieceBytes))
	if r.Packing.isTransposed() && r.to == to {
		extent, cpu.Limit = r.bandOfColumns(), min(cpu.Limit, bandsAtOnce)
	}
	return r.loadPieces(ctx, cpu, extent, to, func(ctx context.Context, s *scratch, b box, watch *underflowWatch) error {
		return r.load(ctx, s, dst, to, b, watch)
	})
}

// loadPieces calls load for each box of an extent, on all of cpu's workers.
func (r *Reader) loadPieces(ctx context.Context, cpu device.CPU, extent tensor.Shape, to codec.Format, load func(context.Context, *scratch, box, *underflowWatch) error) error {
	pieces := slices.Collect(whole(r.Shape).split(extent))
	var watch underflowWatch
	inTurn := piecesInTurn(len(pieces), cpu.Workers())
	if err := cpu.Run(ctx, (len(pieces)+inTurn-1)/inTurn, func(ctx context.Context, _, turn int) error {
		s := spareScratch.Get().(*scratch)
		defer spareScratch.Put(s)
		for _, piece := range pieces[turn*inTurn : min((turn+1)*inTurn, len(pieces))] {
			err := cmp.Or(load(ctx, s, piece, &watch), ctx.Err())
			s.forget()
			if err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if watch.lostAll() {
		return r.Data.Errorf("%w", ErrAllZeros(to))
	}
	return nil
}

// piecesInTurn returns how many neighbouring pieces a worker takes at once. Workers that
// touch new pages side by side wait for the lock of the page table that they share.
func piecesInTurn(pieces, workers int) int {
	const most, fewestTurns = 64, 16 // enough turns for all to end together
	return min(max(pieces/workers/fewestTurns, 1), most)
}

// load puts one box into its place in dst. Most boxes are one run there, and are
// converted right into it.
func (r *Reader) load(ctx context.Context, s *scratch, dst []byte, to codec.Format, b box, watch *underflowWatch) error {
	size := int64(to.Size())
	if r.Packing.isTransposed() && r.to == to {
		return r.loadBand(ctx, s, dst, b, watch)
	}
	if r.order == nil && r.to == to {
		place := dst[dot(b.start, RowMajorStrides(r.Shape))*size:][:b.extent.Elements()*size]
		if r.populates {
			engine.Populate(place)
		}
		if err := r.readInto(ctx, s, place, b); err != nil {
			return err
		}
		return watch.look(ctx, s, r, b, place)
	}
	piece, err := r.readBox(ctx, s, &s.first, b)
	if err != nil {
		return err
	}
	rest := piece
	for first, count := range b.runs(r.Shape) {
		run, place := rest[:count*int64(r.to.Size())], dst[first*size:][:count*size]
		rest = rest[len(run):]
		if r.to == to {
			copy(place, run)
		} else if err := r.asIntegers(place, to, run, first); err != nil {
			return err
		}
	}
	return watch.look(ctx, s, r, b, piece)
}

// asIntegers refuses a float that is not whole, which a cast would cut without a word.
func (r *Reader) asIntegers(dst []byte, to codec.Format, floats []byte, first int64) error {
	var values [512]float64
	for chunk := range slices.Chunk(floats, len(values)*r.to.Size()) {
		n, err := codec.Decode(values[:], chunk, r.to)
		if err == nil {
			_, err = codec.Encode(dst, values[:n], to, codec.Strict)
		}
		if err != nil {
			return r.explain(err, first)
		}
		if i := slices.IndexFunc(values[:n], func(value float64) bool { return value != math.Trunc(value) }); i >= 0 {
			return r.Data.Errorf("element %d is %v, which is not whole: load it as a float", first+int64(i), values[i])
		}
		dst, first = dst[n*to.Size():], first+int64(n)
	}
	return nil
}

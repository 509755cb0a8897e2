package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// Load returns the values of w in C order, with its scales applied. A large weight
// is read on all cores, and takes no memory but the result and a few buffers.
//
// It is an error if a T cannot hold a value, which wraps a [*codec.RangeError], if
// all values would be rounded to zero, or if T is an integer and a value is not whole.
func Load[T codec.Element](ctx context.Context, w Weight) ([]T, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	count, format := w.Shape().Elements(), codec.FormatOf[T]()
	if count > math.MaxInt/int64(format.Size()) {
		return nil, w.misused(fmt.Errorf("%d elements of %v are more than a slice can hold: load it in slices", count, format))
	}
	values := make([]T, count)
	if err := Read(ctx, values, w); err != nil {
		return nil, err
	}
	return values, nil
}

// Read is [Load] into the start of dst. If dst is too short, the error wraps
// [io.ErrShortBuffer] and nothing is written. After any other error, dst may hold
// some of the values.
func Read[T codec.Element](ctx context.Context, dst []T, w Weight) error {
	if err := w.check(); err != nil {
		return err
	}
	count := w.Shape().Elements()
	if count > int64(len(dst)) {
		return w.misused(fmt.Errorf("%w: the shape %v has %d elements, but there is room for %d", io.ErrShortBuffer, w.Shape(), count, len(dst)))
	}
	return w.read(ctx, codec.Bytes(dst[:count]), codec.FormatOf[T]())
}

func (w Weight) read(ctx context.Context, dst []byte, to codec.Format) error {
	values := valuesOf(w.part)
	for _, c := range w.cuts {
		values = values.Slice(c.axis, c.from, c.to)
	}
	switch file := values.Data.File; {
	case file == w.source.file:
	case file.Direct != nil && len(w.cuts) > 0:
		// An archive's checksum covers all of an array, of which a slice reads only itself.
		unchecked := *values.Data
		unchecked.File, values.Data = w.source.file, &unchecked
	case w.source.kind == tensor.NPZ || file.Direct != nil:
		defer w.input.pool.cache.start()()
	}
	err := data.Load(ctx, dst, to, values)
	return cmp.Or(checkUnchanged(w.input.appendScaleFiles([]*inputFile{w.source.inputFile}, w.part)), err)
}

package data

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
)

// Encode returns the tasks that write v, which is in C order and fills whole blocks, to w
// as such blocks. zeroed is as for [Runner.Convert].
func (r *Runner) Encode(w io.WriterAt, v Values, to block.Format, zeroed func() error) iter.Seq[Task] {
	elements, size := int64(to.Elements()), int64(to.Size())
	v.Shape = tensor.Shape{v.Shape.Elements() / elements, elements}
	src, err := v.exact()
	if err != nil {
		return Fail(err)
	}
	encoder, err := block.NewEncoder(to, src.to)
	if err != nil {
		return Fail(v.Data.Errorf("%w", err))
	}
	var watch underflowWatch
	extent := tensor.Shape{max(src.budget(r.bytesFor(nil))/elements, 1), elements}
	return watch.after(zeroed, r.tasksReading(src, extent, func(ctx context.Context, s *scratch, b box) error {
		values, err := src.readBox(ctx, s, &s.first, b)
		if err != nil {
			return err
		}
		blocks, err := s.codesOut.next(w, b.start[0]*size, b.extent[0]*size)
		if err != nil {
			return err
		}
		if _, err := encoder.Encode(blocks, values); err != nil {
			if bad, ok := errors.AsType[*block.ValueError](err); ok {
				return v.Data.Errorf("element %d is %v, which %v cannot hold: %w", b.start[0]*elements+int64(bad.Index), bad.Value, to, advice.KeepTensor)
			}
			return v.Data.Errorf("%w", err)
		}
		return watch.noteBlocks(blocks, to, values, src.to)
	}))
}

// noteBlocks is [underflowWatch.note] for blocks and the values that they were made of. It
// decodes a few at a time, since the first mostly settles the matter.
func (w *underflowWatch) noteBlocks(blocks []byte, to block.Format, values []byte, from codec.Format) error {
	var decoded [1024]float32
	for few := range slices.Chunk(blocks, len(decoded)/to.Elements()*to.Size()) {
		if w.survived.Load() {
			break
		}
		n, err := block.Decode(decoded[:], few, to)
		if err != nil {
			return err
		}
		source := values[:n*from.Size()]
		values = values[len(source):]
		if err := w.note(codec.Bytes(decoded[:n]), codec.FormatOf[float32](), func() (bool, error) { return allZero(source, from), nil }); err != nil {
			return err
		}
	}
	return nil
}

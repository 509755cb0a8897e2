package data

import (
	"context"
	"errors"
	"io"
	"iter"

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
	pieces := whole(v.Shape).split(tensor.Shape{max(src.budget(r.bytesFor(nil))/elements, 1), elements})
	return watch.after(zeroed, tasksFor(pieces, func(ctx context.Context, s *scratch, b box) error {
		values, err := src.readBox(ctx, s, &s.first, b)
		if err != nil {
			return err
		}
		blocks := s.second.sized(b.extent[0] * size)
		if _, err := encoder.Encode(blocks, values); err != nil {
			if bad, ok := errors.AsType[*block.ValueError](err); ok {
				return v.Data.Errorf("element %d is %v, which %v cannot hold: %w", b.start[0]*elements+int64(bad.Index), bad.Value, to, advice.KeepTensor)
			}
			return v.Data.Errorf("%w", err)
		}
		if _, err := w.WriteAt(blocks, b.start[0]*size); err != nil || watch.survived.Load() {
			return err
		}
		decoded := s.scales.sized(b.extent.Elements())
		if _, err := block.Decode(decoded, blocks, to); err != nil {
			return err
		}
		return watch.note(codec.Bytes(decoded), codec.FormatOf[float32](), func() (bool, error) { return allZero(values, src.to), nil })
	}))
}

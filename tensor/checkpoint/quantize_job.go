package checkpoint

import (
	"context"
	"io"
	"iter"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// quantizing returns the tasks that write one result of a quantized weight to w. Codes
// and scales are found together, so they are written together unless one writer is nil.
func (j *job) quantizing(ctx context.Context, runner *data.Runner, r result, w, scales io.WriterAt) (iter.Seq[data.Task], error) {
	chosen, source := r.step.choice, valuesOf(r.step.Part)
	target := chosen.target
	source.Shape = scheme.AsMatrix(source.Shape)
	zeroed := func() error {
		return r.step.Errorf("%w: %w", data.ErrAllZeros(target.Codes), advice.KeepTensor)
	}
	global, err := j.globalScale(ctx, runner, chosen.joint)
	switch {
	case err != nil:
		return nil, err
	case r.content == scheme.WrittenGlobalScale:
		return writing(w, r.format, global)
	case r.content == scheme.WrittenShape:
		return writing(w, r.format, source.Shape...)
	case target.Scale != 0:
		q, err := data.NewGroupQuantizer(source, target.Codes, target.Scale, target.Columns, global)
		if err != nil {
			return nil, err
		}
		return runner.QuantizeGroups(w, scales, q, zeroed), nil
	}
	rows, columns := target.Block(source.Shape)
	q, err := data.NewQuantizer(source, target.Codes, chosen.scale, rows, columns)
	if err != nil {
		return nil, err
	}
	return runner.Quantize(w, scales, q, zeroed), nil
}

func writing[T codec.Element](w io.WriterAt, f codec.Format, values ...T) (iter.Seq[data.Task], error) {
	encoded, err := codec.Append(nil, values, f)
	return data.Write(w, encoded), err
}

// globalScale reads a joint's matrices when the first is due, so that the page cache
// still holds them when they are quantized. It returns 0 for no joint.
func (j *job) globalScale(ctx context.Context, runner *data.Runner, shared *joint) (float32, error) {
	if scale, ok := j.globalScales[shared]; ok || shared == nil {
		return scale, nil
	}
	matrices := make([]data.Values, len(shared.matrices))
	for i, p := range shared.matrices {
		matrices[i] = valuesOf(p)
	}
	largest, err := runner.LargestMagnitude(ctx, matrices)
	j.globalScales[shared] = data.GlobalScale(largest)
	return j.globalScales[shared], err
}

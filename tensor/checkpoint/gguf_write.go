package checkpoint

import (
	"context"
	"io"
	"iter"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// writeGGUF goes from front to back, so a runner that keeps the order can write a stream.
func (j *job) writeGGUF(ctx context.Context, w io.WriterAt, runner *data.Runner) error {
	if _, err := w.WriteAt(j.gguf.start, 0); err != nil {
		return err
	}
	zeros := make([]byte, j.gguf.header.Alignment)
	return j.advise(runner.Run(ctx, func(yield func(data.Task) bool) {
		for _, s := range j.shards[0].steps {
			t := j.gguf.tensors[s.Part]
			if t == nil {
				continue
			}
			for _, tasks := range []iter.Seq[data.Task]{
				j.ggufTasks(runner, io.NewOffsetWriter(w, t.Offset), s, t),
				data.Write(io.NewOffsetWriter(w, t.Offset+t.Size), zeros[:j.gguf.paddingAfter(t)]),
			} {
				for task := range tasks {
					if !yield(task) {
						return
					}
				}
			}
		}
	}))
}

func (j *job) ggufTasks(runner *data.Runner, w io.WriterAt, s step, t *gguf.Tensor) iter.Seq[data.Task] {
	source := valuesOf(s.Part)
	format, _ := t.Type.Format()
	blocks, isBlocks := t.Type.Blocks()
	zeroed := func() error { return j.zeroed(s.Part, t.Type) }
	var edit func([]byte) error
	switch {
	case s.action == Quantize:
		return runner.Encode(w, source, blocks, zeroed)
	case isBlocks:
		if source.Blocks.IsBigEndian {
			edit = func(piece []byte) error { return block.Swap(piece, blocks) }
		}
		// With a row for each block, no piece ends inside one.
		source, format = s.Bytes(), codec.U8
		source.Shape = tensor.Shape{s.Size / int64(blocks.Size()), int64(blocks.Size())}
	}
	reader, err := source.As(format, j.options.Overflow)
	if err != nil {
		return data.Fail(err)
	}
	return runner.Convert(w, reader, edit, zeroed)
}

// outputOf describes what a step writes.
func (g *ggufOutput) outputOf(s step) []Tensor {
	t := g.tensors[s.Part]
	if t == nil {
		return []Tensor{}
	}
	return []Tensor{{Name: t.Name, Type: t.Type.String(), Shape: append(tensor.Shape{}, s.Shape...), Size: t.Size}}
}

package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
)

// job is one call that writes.
type job struct {
	*Plan
	runner *data.Runner // for files, whose pieces go in any order

	globalScales map[*joint]float32

	mutex       sync.Mutex
	done, total int64
}

func (p *Plan) newJob(total int64) *job {
	return &job{Plan: p, runner: data.NewRunner(p.options.CPU, false), globalScales: map[*joint]float32{}, total: total}
}

// scatter writes a shard's pieces wherever they belong, as the cores finish them.
func (j *job) scatter(ctx context.Context, file io.WriterAt, sh *shard) error {
	if j.gguf != nil {
		return j.writeGGUF(ctx, j.counting(file), j.runner)
	}
	l, err := j.layOut(sh)
	if err != nil {
		return err
	}
	w := j.counting(file)
	if _, err := w.WriteAt(l.header, 0); err != nil {
		return err
	}
	scales := map[*scheme.Part]io.WriterAt{} // each is written with its weight
	for _, r := range l.results {
		if r.isScale() {
			scales[r.step.Part] = io.NewOffsetWriter(w, r.position)
		}
	}
	return j.advise(j.runner.Run(ctx, func(yield func(data.Task) bool) {
		for _, r := range l.results {
			if r.isScale() {
				continue
			}
			for task := range j.tasks(ctx, j.runner, r, io.NewOffsetWriter(w, r.position), scales[r.step.Part]) {
				if !yield(task) {
					return
				}
			}
		}
	}))
}

// stream writes a shard from front to back.
func (j *job) stream(ctx context.Context, w io.Writer, sh *shard) error {
	if j.gguf != nil {
		return j.writeGGUF(ctx, j.counting(inOrder(w)), data.NewRunner(j.options.CPU, true))
	}
	l, err := j.layOut(sh)
	if err != nil {
		return err
	}
	w = io.NewOffsetWriter(j.counting(inOrder(w)), 0)
	var archive *npy.ArchiveWriter
	if j.container == tensor.NPZ {
		archive = npy.NewArchiveWriter(w)
	} else if _, err := w.Write(l.header); err != nil {
		return err
	}
	runner := data.NewRunner(j.options.CPU, true)
	for _, r := range l.results {
		if other := sh.uncast[r.step.Part]; other != nil {
			w, err = archive.CreateOther(other)
		} else if archive != nil {
			w, err = archive.Create(r.name, r.format, r.shape)
		}
		if err != nil {
			return err
		}
		var values, scales io.WriterAt = inOrder(w), nil
		if r.isScale() {
			values, scales = nil, values
		}
		if s := r.step; s.Values().IsTransposed() && s.Size > spoolPastBytes && s.action != Quantize {
			err = j.throughSpool(ctx, w, r)
		} else {
			err = runner.Run(ctx, j.tasks(ctx, runner, r, values, scales))
		}
		if err != nil {
			return j.advise(err)
		}
	}
	if archive != nil {
		return archive.Close()
	}
	return nil
}

// spoolPastBytes is the size of a transposed array that takes only a few pieces.
const spoolPastBytes = 4 << 20

// throughSpool transposes an array into a temporary file and copies that to w.
// From front to back, an array with long rows would take a read for each element.
func (j *job) throughSpool(ctx context.Context, w io.Writer, r result) error {
	advice := func(err error) error {
		return r.step.Errorf("cannot reorder the array (%w): set TMPDIR to a folder with room for it", err)
	}
	var temporary spool
	defer temporary.Close()
	file, err := temporary.open()
	if err != nil {
		return advice(err)
	}
	values := writerAtFunc(func(p []byte, offset int64) (n int, err error) {
		if n, err = file.WriteAt(p, offset); err != nil {
			err = advice(err)
		}
		return n, err
	})
	if err := j.runner.Run(ctx, j.tasks(ctx, j.runner, r, values, nil)); err != nil {
		return err
	}
	_, err = io.Copy(w, contextReader{ctx, io.NewSectionReader(file, 0, r.size())})
	return err
}

// tasks returns the work of one step. Only Quantize writes scales.
func (j *job) tasks(ctx context.Context, runner *data.Runner, r result, values, scales io.WriterAt) iter.Seq[data.Task] {
	s := r.step
	source, format := s.Values(), r.format
	var edit func([]byte) error
	switch {
	case s.action == Quantize:
		tasks, err := j.quantizing(ctx, runner, r, values, scales)
		if err != nil {
			return data.Fail(err)
		}
		return tasks
	case s.action == Dequantize:
		source = s.Weight.Values
	case s.action == Relabel:
		format, edit = s.Format, data.HalveToFNUZ
	case s.action == Double && s.Role == scheme.WeightScale:
		edit = data.Double(s.Weight.Values.Scales.Format.LittleEndian())
	case s.action == Double:
		edit = data.Double(format)
	case format.Size() == 0:
		source, format = s.Bytes(), codec.U8
	}
	reader, err := source.As(format, j.options.Overflow)
	if err != nil {
		return data.Fail(err)
	}
	return runner.Convert(values, reader, edit, func() error { return j.zeroed(s.Part, r.format) })
}

// zeroed deals with a tensor all of whose values were rounded to zero.
func (j *job) zeroed(p *scheme.Part, to fmt.Stringer) error {
	if j.options.Overflow == codec.Strict && j.options.Scale != ScaleNone {
		return p.Errorf("%w: %w", data.ErrAllZeros(to), j.adviceOnLoss())
	}
	j.losses.Lock()
	defer j.losses.Unlock()
	j.losses.tensors[p] = true
	return nil
}

// adviceOnLoss does not offer Keep where the tensor may be blocks that the output cannot hold.
func (j *job) adviceOnLoss() *advice.Advice {
	if j.input.GGUF() != nil && j.gguf == nil {
		return advice.WidenOrSaturate
	}
	return advice.AllowLoss
}

func (j *job) advise(err error) error {
	if _, ok := errors.AsType[*data.OverflowError](err); ok {
		return fmt.Errorf("%w: %w", err, j.adviceOnLoss())
	}
	return err
}

// counting reports the progress of writes to w.
func (j *job) counting(w io.WriterAt) io.WriterAt {
	if j.options.Progress == nil {
		return w
	}
	return writerAtFunc(func(p []byte, offset int64) (int, error) {
		n, err := w.WriteAt(p, offset)
		j.mutex.Lock()
		defer j.mutex.Unlock()
		j.done += int64(n)
		j.options.Progress(min(j.done, j.total), j.total)
		return n, err
	})
}

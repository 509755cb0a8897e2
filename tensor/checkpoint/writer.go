package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/npy"
)

// Spec announces a tensor to a [Writer], since a file's header comes before its data.
type Spec struct {
	Format codec.Format // of the arrays that it will be written from
	Shape  tensor.Shape
}

func (s Spec) check() error {
	if s.Format.Bits() == 0 {
		return errors.New("it has no element format")
	}
	return s.Shape.Validate()
}

// Writer saves tensors one at a time, or a few rows at a time, so that they need not
// fit in memory. It is for one goroutine. After an error, all its calls fail.
type Writer struct {
	kind    tensor.Kind
	files   []*savedFile
	tensors map[string]*savedTensor
	folder  *output.Folder // nil for one file
	runner  *data.Runner
	// queue holds the tensors that are still to come, if they must come in order.
	queue []*savedTensor
	err   error
}

// Create starts a file or folder as [Save] does. Defer [Writer.Discard], write each
// tensor, and call [Writer.Commit].
func Create(ctx context.Context, name string, tensors map[string]Spec, o SaveOptions) (*Writer, error) {
	kind, err := containerFor(name)
	if err != nil {
		return nil, err
	}
	if o.MaxShardSize > 0 && (kind != tensor.Safetensors || isShard(name)) {
		return nil, fmt.Errorf("%s: names a file, but MaxShardSize makes a folder", name)
	}
	w, err := newWriter(kind, tensors, &o)
	if err != nil {
		return nil, err
	}
	if o.MaxShardSize > 0 {
		names := []string{savedIndexName}
		for _, f := range w.files {
			names = append(names, f.name)
		}
		// An earlier save may have had another number of shards.
		earlier, _ := os.ReadDir(name) // CreateFolder reports what is wrong with the place
		for _, entry := range earlier {
			if savedShardName.MatchString(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		w.folder, err = output.CreateFolder(name, names, output.Options{Force: o.Force})
	} else if w.files[0].output, err = output.Create(ctx, name, output.Options{Force: o.Force}); err == nil {
		err = w.start(w.files[0])
	}
	if err != nil {
		w.Discard()
		return nil, err
	}
	return w, nil
}

// NewWriter is like [Create] for a stream, in a format of [SaveTo].
func NewWriter(to io.Writer, kind tensor.Kind, tensors map[string]Spec, o SaveOptions) (*Writer, error) {
	if o.MaxShardSize != 0 || o.Force {
		return nil, errors.New("a stream takes neither MaxShardSize nor Force")
	}
	w, err := newWriter(kind, tensors, &o)
	if err != nil {
		return nil, err
	}
	if err := w.startStream(w.files[0], to); err != nil {
		return nil, err
	}
	return w, nil
}

func newWriter(kind tensor.Kind, specs map[string]Spec, o *SaveOptions) (*Writer, error) {
	files, err := layOutSaved(kind, specs, o)
	if err != nil {
		return nil, err
	}
	w := &Writer{kind: kind, files: files, tensors: map[string]*savedTensor{}, runner: data.NewRunner(device.CPU{}, false)}
	for _, f := range files {
		for _, t := range f.tensors {
			w.tensors[t.name] = t
		}
	}
	return w, nil
}

// start opens a file if need be, and writes its header.
func (w *Writer) start(f *savedFile) (err error) {
	if f.output == nil {
		if f.output, err = w.folder.Create(f.name); err != nil {
			return err
		}
	}
	if f.output.IsStream() || w.kind == tensor.NPZ {
		return w.startStream(f, f.output)
	}
	if err := f.output.Reserve(f.size); err != nil {
		return err
	}
	f.to = f.output
	_, err = f.to.WriteAt(f.header, 0)
	return err
}

func (w *Writer) startStream(f *savedFile, to io.Writer) (err error) {
	f.to, w.queue, w.runner = inOrder(to), f.tensors, data.NewRunner(device.CPU{}, true)
	if w.kind == tensor.NPZ {
		f.archive = npy.NewArchiveWriter(to)
		return nil
	}
	_, err = f.to.WriteAt(f.header, 0)
	return err
}

// Names returns the tensors in the order of their data. A stream and an npz archive
// must be written in that order, and any other output may be in any.
func (w *Writer) Names() (names []string) {
	for _, f := range w.files {
		for _, t := range f.tensors {
			names = append(names, t.name)
		}
	}
	return names
}

// Write saves a tensor, or the next part of it along its first axis. The array has
// the format of the tensor's Spec, and is not used after Write returns.
func (w *Writer) Write(ctx context.Context, name string, a tensor.Array) error {
	if w.err != nil {
		return w.err
	}
	if err := w.write(ctx, w.tensors[name], a); err != nil {
		w.err = cmp.Or(ctx.Err(), fmt.Errorf("tensor %q: %w", name, err))
	}
	return w.err
}

func (w *Writer) write(ctx context.Context, t *savedTensor, a tensor.Array) error {
	if t == nil {
		return errors.New("it is not among the Writer's tensors")
	}
	if err := cmp.Or(checkLength(a), t.checkPart(a)); err != nil {
		return err
	}
	if t.isWhole() {
		return nil // a has no elements
	}
	if err := w.skipEmpty(ctx, t); err != nil {
		return err
	}
	if len(w.queue) > 0 && w.queue[0] != t {
		return fmt.Errorf("this output is written from front to back, and %q comes first: follow Names", w.queue[0].name)
	}
	if err := w.open(t); err != nil {
		return err
	}
	if err := w.runner.Store(ctx, t.sink, a); err != nil || !t.isWhole() {
		return err
	}
	return w.finish(ctx, t)
}

func (t *savedTensor) checkPart(a tensor.Array) error {
	var written int64
	if t.sink != nil {
		written = t.sink.Count
	}
	switch {
	case a.Format != t.given:
		return fmt.Errorf("the array is %v, but its Spec says %v", a.Format, t.given)
	case len(a.Shape) != len(t.shape) || len(a.Shape) > 0 && !a.Shape[1:].Equal(t.shape[1:]):
		return fmt.Errorf("an array of the shape %v is no part of %v along the first axis", a.Shape, t.shape)
	case written+a.Shape.Elements() > t.shape.Elements():
		return fmt.Errorf("it was given %d elements, but its shape %v has %d", written+a.Shape.Elements(), t.shape, t.shape.Elements())
	case a.Shape.Elements()*int64(a.Format.Bits())%8 != 0:
		return fmt.Errorf("%v of the shape %v does not fill whole bytes", a.Format, a.Shape)
	}
	return nil
}

// skipEmpty writes the tensors without elements that a stream has before t.
func (w *Writer) skipEmpty(ctx context.Context, t *savedTensor) error {
	for len(w.queue) > 0 && w.queue[0] != t && w.queue[0].shape.Elements() == 0 {
		if err := w.writeEmpty(ctx, w.queue[0]); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writeEmpty(ctx context.Context, t *savedTensor) error {
	if err := w.open(t); err != nil {
		return err
	}
	return w.finish(ctx, t)
}

// open gives t its sink, if it has none yet.
func (w *Writer) open(t *savedTensor) error {
	f := t.file
	if t.sink != nil {
		return nil
	}
	if f.to == nil {
		if err := w.start(f); err != nil {
			return err
		}
	}
	t.sink = &data.Sink{W: io.NewOffsetWriter(f.to, t.position), Format: t.format, Position: t.position}
	if f.archive == nil {
		return nil
	}
	member, err := f.archive.Create(t.name, t.format, t.shape)
	t.sink.W = inOrder(member)
	return err
}

// finish follows a tensor's last element. A shard is closed once it is whole, since
// there may be thousands.
func (w *Writer) finish(ctx context.Context, t *savedTensor) error {
	if t.sink.LostAll() {
		return data.ErrAllZeros(t.format)
	}
	if len(w.queue) > 0 {
		w.queue = w.queue[1:]
	}
	t.file.left--
	if t.file.left == 0 && w.folder != nil {
		return t.file.output.Commit(ctx)
	}
	return nil
}

// Commit checks that every tensor is whole, and gives the output its name. It does
// not close a stream.
func (w *Writer) Commit(ctx context.Context) error {
	defer w.Discard()
	if w.err == nil {
		if err := w.commit(ctx); err != nil {
			w.err = err
		}
	}
	return w.err
}

func (w *Writer) commit(ctx context.Context) error {
	for _, name := range w.Names() {
		switch t := w.tensors[name]; {
		case t.isWhole():
		case t.shape.Elements() == 0:
			if err := w.writeEmpty(ctx, t); err != nil {
				return err
			}
		case t.sink == nil:
			return fmt.Errorf("tensor %q was not written", name)
		default:
			return fmt.Errorf("tensor %q was given %d elements, but its shape %v has %d", name, t.sink.Count, t.shape, t.shape.Elements())
		}
	}
	if w.folder != nil {
		return w.commitFolder(ctx)
	}
	f := w.files[0]
	if f.archive != nil {
		if err := f.archive.Close(); err != nil {
			return err
		}
	}
	if f.output == nil {
		return nil
	}
	return f.output.Commit(ctx)
}

func (w *Writer) commitFolder(ctx context.Context) error {
	index, err := w.folder.Create(savedIndexName)
	if err != nil {
		return err
	}
	defer index.Discard()
	if err := writeSavedIndex(index, w.files); err != nil {
		return err
	}
	if err := index.Commit(ctx); err != nil {
		return err
	}
	return w.folder.Commit(ctx)
}

// Discard removes what was written. After Commit it does nothing.
func (w *Writer) Discard() {
	for _, f := range w.files {
		if f.output != nil {
			f.output.Discard()
		}
	}
	if w.folder != nil {
		w.folder.Discard()
	}
	if w.err == nil {
		w.err = errors.New("the Writer is finished")
	}
}

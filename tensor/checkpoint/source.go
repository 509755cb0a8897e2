package checkpoint

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
	"github.com/bufcast/bufcast/tensor/safetensors"
	"github.com/bufcast/bufcast/tensor/torch"
)

// source is one file of tensors.
type source struct {
	*inputFile
	file     *data.File // through which its tensors are read
	kind     tensor.Kind
	metadata map[string]string
	parts    []*scheme.Part // by name
	// uncast holds the arrays of an npz archive that are not numbers.
	uncast map[*scheme.Part]*npy.Other
	// What a PyTorch file holds and calls besides its tensors:
	nonTensors []torch.Other
	callables  []string
	isNameless bool // its one tensor has only the file's name

	gguf *gguf.Header // nil for another format

	mapping sync.Mutex
	mapped  []byte // by Weight.Map
	model   *model
	// network is the same for the files of one index or one series of shards.
	network string
}

func (c *Checkpoint) openSource(f *inputFile) (*source, error) {
	s := &source{inputFile: f}
	s.network, _ = series(f.name)
	if err := c.readHeaders(s); err != nil {
		return nil, cmp.Or(f.check(), output.Blame(f.display, fault.Default(fault.ErrDamaged, err)))
	}
	slices.SortFunc(s.parts, func(a, b *scheme.Part) int { return cmp.Compare(a.Name, b.Name) })
	return s, nil
}

func (c *Checkpoint) readHeaders(s *source) error {
	r, err := s.readHead()
	if err != nil {
		return err
	}
	s.kind, err = tensor.Identify(r, s.size)
	if err != nil && !errors.Is(err, tensor.ErrPickle) {
		return err
	}
	file := data.NewFile(s.display, s)
	file.Pace, file.Map, s.file = s.pace, s.mapForAWhile, file
	switch s.kind {
	case "":
		return c.readPickle(s, r)
	case tensor.Safetensors:
		return s.readSafetensors(r, file)
	case tensor.NPY:
		h, err := npy.ReadHeader(io.NewSectionReader(r, 0, s.size), s.size)
		s.isNameless = true
		if err == nil {
			s.parts = []*scheme.Part{c.arrayPart(stemOf(s.name), h, file, h.Offset)}
		}
		return err
	case tensor.NPZ:
		if err := c.readArchive(s); !errors.Is(err, tensor.ErrPickle) {
			return err
		}
		return c.readPickle(s, r) // its pickle is not the first record
	}
	if c.isFolder {
		return ErrGGUF
	}
	return s.readGGUF(r)
}

// isModel tells the formats of models from those of loose arrays.
func (s *source) isModel() bool { return s.kind != tensor.NPY && s.kind != tensor.NPZ }

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func (s *source) readSafetensors(r io.ReaderAt, file *data.File) error {
	h, err := safetensors.ReadHeader(r, s.size)
	if err != nil {
		return err
	}
	s.metadata, s.parts = h.Metadata, make([]*scheme.Part, len(h.Tensors))
	shapes := map[string]tensor.Shape{} // a model's many experts share a few
	for i, t := range h.Tensors {
		key := t.Shape.String()
		if shapes[key] == nil {
			shapes[key] = t.Shape
		}
		p := &scheme.Part{Stored: data.Stored{Name: t.Name, Shape: shapes[key], File: file, Offset: t.Offset, Size: t.Size}}
		var ok bool
		if p.Format, ok = t.DType.Format(); !ok {
			p.Opaque = string(t.DType)
		}
		s.parts[i] = p
	}
	return nil
}

func (c *Checkpoint) arrayPart(name string, h *npy.Header, file *data.File, offset int64) *scheme.Part {
	p := &scheme.Part{Stored: data.Stored{Name: name, Shape: h.Shape, Format: h.Format, File: file, Offset: offset, Size: h.DataSize()}}
	// Both orders are the same unless two dimensions are longer than one.
	if h.FortranOrder && h.Shape.Elements() > slices.Max(append(tensor.Shape{1}, h.Shape...)) {
		p.Strides = data.ColumnMajorStrides(h.Shape)
	}
	if h.Format == 0 {
		c.giveType(p, h)
	}
	return p
}

package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// ErrGGUF is returned for a GGUF file, which package gguf reads.
var ErrGGUF = errors.New("this is a GGUF file, which bufcast can only describe (info) and swap: start from the model's safetensors files")

// source is one file of tensors.
type source struct {
	name     string
	kind     tensor.Kind
	size     int64
	metadata map[string]string
	parts    []*scheme.Part // by name
	model    *model
}

func (c *Checkpoint) openSource(name string) (*source, error) {
	size, err := c.sizeOf(name)
	if err != nil {
		return nil, err
	}
	s := &source{name: name, size: size}
	if err := c.readHeaders(s); err != nil {
		return nil, output.Blame(c.display(name), err)
	}
	slices.SortFunc(s.parts, func(a, b *scheme.Part) int { return cmp.Compare(a.Name, b.Name) })
	return s, nil
}

func (c *Checkpoint) readHeaders(s *source) error {
	opened, err := c.fsys.Open(s.name)
	if err != nil {
		return err
	}
	c.closers, c.read = append(c.closers, opened), append(c.read, c.display(s.name))
	r, ok := opened.(io.ReaderAt)
	if !ok {
		return errors.New("the file system cannot read at an offset")
	}
	if s.kind, err = tensor.Identify(r, s.size); err != nil {
		return err
	}
	file := data.NewFile(c.display(s.name), r)
	switch s.kind {
	case tensor.Safetensors:
		return s.readSafetensors(r, file)
	case tensor.NPY:
		h, err := npy.ReadHeader(io.NewSectionReader(r, 0, s.size), s.size)
		if err == nil {
			s.parts = []*scheme.Part{c.arrayPart(stemOf(s.name), h, file, h.Offset)}
		}
		return err
	case tensor.NPZ:
		return c.readArchive(s, r)
	}
	return ErrGGUF
}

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
		p.Order = data.ColumnMajor
	}
	if h.Format == 0 {
		c.giveType(p, h)
	}
	return p
}

// add joins a file to the model, unless they share a tensor's name.
func (m *model) add(s *source) error {
	for _, other := range m.sources {
		if name, ok := sharedName(s, other); ok {
			return fmt.Errorf("tensor %q is in both %s and %s: remove the shard that does not belong", name, other.name, s.name)
		}
	}
	s.model = m
	m.sources, m.Parts, m.Metadata = append(m.sources, s), append(m.Parts, s.parts...), append(m.Metadata, s.metadata)
	return nil
}

func sharedName(s, other *source) (string, bool) {
	a, b := s.parts, other.parts
	if len(a) == 0 || len(b) == 0 || a[len(a)-1].Name < b[0].Name || b[len(b)-1].Name < a[0].Name {
		return "", false
	}
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0].Name, b[0].Name) {
		case 0:
			return a[0].Name, true
		case -1:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return "", false
}

func (s *source) holds(name string) bool {
	_, ok := slices.BinarySearchFunc(s.parts, name, func(p *scheme.Part, name string) int { return cmp.Compare(p.Name, name) })
	return ok
}

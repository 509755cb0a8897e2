// Package torch reads the files that torch.save writes (.pt, .pth, .bin and .ckpt):
// the zip form, and the form before PyTorch 1.6. Their pickle is read as data, and
// nothing in it is ever run.
//
// This package says where each tensor lies. Package checkpoint loads and converts
// the values.
package torch

import (
	"bytes"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

// Limits on a file.
const (
	MaxPickleSize = pickle.MaxSize    // 256 MiB, without the tensors' data
	MaxOpcodes    = pickle.MaxOpcodes // 2^23 in the pickle; a tensor takes about 30
	MaxObjects    = pickle.MaxObjects // 2^21 tuples, lists, dictionaries and others; a tensor takes 8
	MaxDepth      = 64                // dictionaries and lists around a tensor
	MaxEntries    = 1 << 18           // tensors and others
	MaxNameSize   = 4096              // bytes in an entry's name
	// MaxExpansion bounds what shared storages and strides of zero make of a file:
	// its tensors may be this many times as large as it, and 256 MiB more.
	MaxExpansion = 128
)

// Header is what a file holds. Entries are in the order in which they were saved.
//
// An entry's name is its keys in the nested dictionaries, lists and tuples, joined
// by dots, as in "optimizer.state.0.exp_avg". A tensor that was saved alone has the name "".
type Header struct {
	Tensors []Tensor
	Others  []Other
	// Callables names the classes and functions, other than PyTorch's for tensors, that
	// loading the file in Python would import. They are sorted.
	Callables []string
}

// Tensor is a view of a storage.
type Tensor struct {
	Name    string
	Format  codec.Format // in the file's byte order
	Shape   tensor.Shape
	Strides []int64 // in elements; nil for C order
	Storage *Storage
	Offset  int64 // of the first element, in bytes from the start of the storage
	// The values are the conjugates, or the negatives, of the stored elements.
	Conjugate, Negative bool
}

// Size returns the bytes that the tensor takes in C order.
func (t *Tensor) Size() int64 { return t.Shape.Elements() * int64(t.Format.Bits()) / 8 }

// Other is an entry that is not a tensor which can be read. A dictionary or list
// without tensors is one entry.
type Other struct {
	Name string `json:"name"`
	// Type is Python's name for it, such as "int", "dict" or "argparse.Namespace".
	Type string `json:"type"`
	// Value is the text of a number, a boolean or a string.
	Value string `json:"value,omitempty"`
	// Refusal is set if the entry is or holds a tensor. It says why that cannot be read.
	Refusal error `json:"-"`
}

// ReadHeader reads a file's pickle, and checks that each tensor lies within the file.
//
// The error wraps [tensor.ErrPickle] if only running the pickle could give all of its
// tensors, or if it has none.
func ReadHeader(r io.ReaderAt, size int64) (*Header, error) {
	h, err := ReadMixedHeader(r, size)
	if err == nil {
		err = h.refusal()
	}
	if err != nil {
		return nil, err
	}
	return h, nil
}

// ReadMixedHeader is [ReadHeader] for a file of which only some tensors need be
// readable. The rest are among the Others, with their Refusal.
func ReadMixedHeader(r io.ReaderAt, size int64) (*Header, error) {
	start := make([]byte, len(zipMagic))
	if _, err := io.ReadFull(io.NewSectionReader(r, 0, size), start); err != nil {
		return nil, explain(err)
	}
	read := readLegacy
	if bytes.Equal(start, []byte(zipMagic)) {
		read = readZip
	}
	f, err := read(r, size)
	if err != nil {
		return nil, explain(err)
	}
	h, err := f.entries()
	switch {
	case err != nil:
		return nil, err
	case len(h.Tensors) > 0:
		if err := checkExpansion(h, size); err != nil {
			return nil, err
		}
		return h, nil
	case h.refusal() != nil:
		return nil, h.refusal()
	case len(h.Callables) > 0:
		return nil, needsPython("the pickle holds no tensor, only what %s would make, and it is never run", list(h.Callables))
	}
	return nil, needsPython("the pickle holds no tensor, and calls nothing")
}

// file is a pickle and the storages that it refers to, from either form.
type file struct {
	*pickle.Pickle
	storages  map[*pickle.Reference]typedStorage
	bigEndian bool
}

func (h *Header) refusal() error {
	for _, other := range h.Others {
		if other.Refusal != nil {
			return other.err()
		}
	}
	return nil
}

// err returns the refusal with the entry's name.
func (o *Other) err() error {
	if o.Name == "" {
		return o.Refusal
	}
	return fmt.Errorf("%q: %w", o.Name, o.Refusal)
}

func checkExpansion(h *Header, fileSize int64) error {
	left := 256<<20 + MaxExpansion*min(fileSize, 1<<50)
	counted := map[*Storage]bool{}
	for _, t := range h.Tensors {
		if t.Storage.compressed && !counted[t.Storage] {
			counted[t.Storage], left = true, left+t.Storage.Size
		}
		left -= t.Size()
		if left < 0 {
			return fault.Unsupported("with %q, the tensors pass the limit of %d times the file's size: they repeat their data, so save each once",
				t.Name, MaxExpansion)
		}
	}
	return nil
}

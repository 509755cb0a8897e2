// Package gguf reads the headers of GGUF files, with their typed metadata, writes
// such files and changes their byte order. Package checkpoint loads and quantizes their tensors.
package gguf

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// Limits on a header.
const (
	MaxEntries      = 1 << 20   // tensors, and pairs of metadata
	MaxNameSize     = 65535     // bytes in a key or a tensor's name
	MaxStringSize   = 64 << 20  // bytes in a string value
	MaxNesting      = 16        // arrays inside arrays
	MaxMetadataSize = 512 << 20 // bytes in all values together
)

const (
	alignmentKey     = "general.alignment"
	defaultAlignment = 32
)

// Header describes a file.
type Header struct {
	Version   int
	Order     ByteOrder
	Alignment int64
	Metadata  []Pair
	Tensors   []Tensor // in the order of their data

	values map[string]encoded // by key
}

// Pair is one piece of metadata, for people to read. [Get] and [GetArray] give its value.
type Pair struct {
	Key   string
	Type  string // such as "u32", "string" or "[32000]string"
	Value string // as text; empty for an array
}

// Tensor describes one tensor.
type Tensor struct {
	Name   string
	Type   Type
	Shape  tensor.Shape // outermost first, which is the reverse of the file's order
	Offset int64        // of the data, from the start of the file
	Size   int64        // of the data, in bytes; 0 unless [Type.Known]
}

// ReadHeader reads the header of a file of the given size, of version 2 or 3 and
// in either byte order, and checks that the tensors lie apart inside the file.
func ReadHeader(r io.ReaderAt, size int64) (*Header, error) {
	kind, err := tensor.Identify(r, size)
	if err != nil {
		return nil, err
	}
	if kind != tensor.GGUF {
		return nil, fault.Unsupported("the file's format is %s, not GGUF", kind)
	}
	return newScanner(r, size, io.Discard).placedHeader(size)
}

// setSize leaves the size of an unknown type at zero.
func (t *Tensor) setSize() error {
	if !t.Type.Known() {
		return nil
	}
	l := t.Type.layout()
	if row := t.Shape[max(len(t.Shape)-1, 0):].Elements(); row%l.elements != 0 {
		return fmt.Errorf("rows of %d do not fill %v blocks of %d", row, t.Type, l.elements)
	}
	t.Size = t.Shape.Elements() / l.elements * l.bytes
	return nil
}

// place counts the tensors' offsets from the start of the file and checks them.
func (h *Header) place(dataStart, size int64) error {
	slices.SortStableFunc(h.Tensors, func(a, b Tensor) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size))
	})
	end := dataStart
	for i := range h.Tensors {
		t := &h.Tensors[i]
		t.Offset += dataStart
		if t.Offset < end {
			before := h.Tensors[i-1]
			return fmt.Errorf("tensor %q overlaps %q: the file is damaged, or its %v is not ggml's", t.Name, before.Name, before.Type)
		}
		end = t.Offset + t.Size
		if end > size {
			return fault.Incomplete("the file is truncated, with %d bytes where tensor %q needs %d: download it again", size, t.Name, end)
		}
	}
	return nil
}

func (h *Header) padded(size int64) int64 { return ceil.Multiple(size, h.Alignment) }

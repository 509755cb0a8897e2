package gguf

import (
	"fmt"
	"io"

	"github.com/bufcast/bufcast/internal/words"
)

// Writer writes a GGUF file from front to back.
type Writer struct {
	w       io.Writer
	header  *Header
	next    int   // the tensor that is being written
	written int64 // of its data
	err     error
}

// NewWriter lays out a copy of h, as [Header.Layout] does, and writes it to w.
func NewWriter(w io.Writer, h *Header) (*Writer, error) {
	h = h.Clone()
	start, err := h.Layout()
	if err == nil {
		_, err = w.Write(start)
	}
	if err != nil {
		return nil, err
	}
	return &Writer{w: w, header: h}, nil
}

// WriteTensor takes the little-endian data of the next tensor, or the next part of it.
// Too much is an error, and after any error all calls fail.
func (w *Writer) WriteTensor(name string, data []byte) error {
	if w.err == nil {
		w.err = w.write(name, data)
	}
	return w.err
}

func (w *Writer) write(name string, data []byte) error {
	tensors := w.header.Tensors
	for w.next < len(tensors) && tensors[w.next].Size == 0 && tensors[w.next].Name != name {
		w.next++
	}
	if w.next == len(tensors) {
		return fmt.Errorf("tensor %q comes after the last of the header", name)
	}
	t, given := tensors[w.next], w.written+int64(len(data))
	switch {
	case t.Name != name:
		return fmt.Errorf("tensor %q comes too early: %w", name, w.errLength(w.written))
	case given > t.Size:
		return w.errLength(given)
	}
	if _, err := w.w.Write(data); err != nil {
		return err
	}
	w.written = given
	if given < t.Size {
		return nil
	}
	w.next, w.written = w.next+1, 0
	_, err := w.w.Write(make([]byte, w.header.padded(t.Size)-t.Size))
	return err
}

func (w *Writer) errLength(given int64) error {
	t := w.header.Tensors[w.next]
	return fmt.Errorf("tensor %q was given %s, but its type and shape take %d", t.Name, words.Count(given, "byte"), t.Size)
}

// Close checks that every tensor is whole. It does not close the underlying writer.
func (w *Writer) Close() error {
	for ; w.err == nil && w.next < len(w.header.Tensors); w.next++ {
		if w.header.Tensors[w.next].Size > 0 {
			w.err = w.errLength(w.written)
		}
	}
	return w.err
}

package gguf

import (
	"cmp"
	"context"
	"io"
	"reflect"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// ByteOrder is the order of the bytes in a file's numbers.
type ByteOrder bool

// The byte orders.
const (
	LittleEndian ByteOrder = false
	BigEndian    ByteOrder = true
)

// String returns "little-endian" or "big-endian".
func (o ByteOrder) String() string {
	if o == BigEndian {
		return "big-endian"
	}
	return "little-endian"
}

const pieceSize = 1 << 20

// Swap writes the file in r to w in the byte order to: its counts, metadata and
// tensors. The size and every offset stay the same, and a file that already has
// that order is copied. A tensor of an unknown type is refused before
// anything is written. If r holds fewer than size bytes, the error wraps
// [io.ErrUnexpectedEOF].
func Swap(ctx context.Context, w io.Writer, r io.ReaderAt, size int64, to ByteOrder) error {
	h, err := ReadHeader(r, size)
	if err != nil {
		return err
	}
	c := copier{w: w, r: r, buffer: make([]byte, pieceSize)}
	padding := layout{bytes: 1, swap: func([]byte) error { return nil }}
	if h.Order == to {
		return c.copyTo(ctx, size, padding)
	}
	for _, t := range h.Tensors {
		if !t.Type.Known() {
			return fault.Unsupported("tensor %q is %v, which bufcast does not know, so it cannot be swapped: use a Q4_K, Q8_0 or F16 build of the model", t.Name, t.Type)
		}
	}
	s := newScanner(r, size, w)
	written, err := s.placedHeader(size)
	if err := cmp.Or(err, s.echo.Flush()); err != nil {
		return err
	}
	if !reflect.DeepEqual(written, h) {
		return input.ErrChanged
	}
	c.done = size - s.left
	for _, t := range h.Tensors {
		if err := c.copyTo(ctx, t.Offset, padding); err != nil {
			return err
		}
		if err := c.copyTo(ctx, t.Offset+t.Size, t.Type.layout()); err != nil {
			return err
		}
	}
	return c.copyTo(ctx, size, padding)
}

type copier struct {
	w      io.Writer
	r      io.ReaderAt
	buffer []byte
	done   int64
}

// copyTo copies blocks up to the offset end, swapping their fields.
func (c *copier) copyTo(ctx context.Context, end int64, l layout) error {
	for c.done < end {
		if err := ctx.Err(); err != nil {
			return err
		}
		piece := c.buffer[:min(end-c.done, pieceSize/l.bytes*l.bytes)]
		if _, err := io.ReadFull(io.NewSectionReader(c.r, c.done, end-c.done), piece); err != nil {
			return unexpectedEnd(err)
		}
		if err := l.swap(piece); err != nil {
			return err
		}
		if _, err := c.w.Write(piece); err != nil {
			return err
		}
		c.done += int64(len(piece))
	}
	return nil
}

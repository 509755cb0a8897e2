// Package data reads, converts and compares the values of tensors in pieces of
// bounded size, whatever their scales or their order in the file.
package data

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// File is where tensors lie.
type File struct {
	Name string // for messages
	// Reader may have to unpack the data first.
	Reader func(context.Context) (io.ReaderAt, error)
	// Direct is set for a member of an archive that lies in it unchanged. Unlike
	// Reader, it checks no checksum.
	Direct io.ReaderAt
	// Map, if set, puts the whole file in memory until unmap is called.
	Map  func() (bytes []byte, unmap func() error, err error)
	Pace Pace
}

// NewFile returns a File that reads r.
func NewFile(name string, r io.ReaderAt) *File {
	return &File{Name: name, Reader: func(context.Context) (io.ReaderAt, error) { return r, nil }, Pace: LocalPace}
}

// Stored is a tensor as a file holds it.
type Stored struct {
	Name         string
	Shape        tensor.Shape
	Format       codec.Format // zero if codec has none
	Strides      []int64      // in elements, as in Values
	Opaque       string       // the file's name for the type, if it has no Format or is shown under that name
	File         *File
	Offset, Size int64
}

// Type names the element type.
func (t *Stored) Type() string {
	if t.Opaque != "" {
		return t.Opaque
	}
	return t.Format.String()
}

// Errorf returns an error that names the tensor and its file.
func (t *Stored) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: tensor %q: %w", t.File.Name, t.Name, fmt.Errorf(format, args...))
}

// Read fills p from the given offset in the tensor's data.
func (t *Stored) Read(ctx context.Context, p []byte, offset int64) error {
	r, err := t.File.Reader(ctx)
	if err == nil {
		_, err = io.ReadFull(io.NewSectionReader(r, t.Offset+offset, int64(len(p))), p)
	}
	if !fault.IsOfStorage(err) && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = fault.Incomplete("the file became shorter while it was read (%w): run again once it is complete", io.ErrUnexpectedEOF)
	}
	if err != nil {
		return t.Errorf("%w", err)
	}
	return nil
}

// Values returns the tensor's elements, unscaled.
func (t *Stored) Values() Values {
	return Values{Data: t, Format: t.Format, Shape: t.Shape, Strides: t.Strides}
}

// Bytes returns the tensor's data as a row of bytes.
func (t *Stored) Bytes() Values {
	return Values{Data: t, Format: codec.U8, Shape: tensor.Shape{t.Size}}
}

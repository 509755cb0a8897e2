// Package npy reads and writes numpy's .npy files and .npz archives.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// MaxHeaderSize limits the text of a header, in bytes. numpy stops at 10,000.
const MaxHeaderSize = 1 << 20

const (
	magic     = "\x93NUMPY"
	alignment = 64
)

// Header describes an array.
type Header struct {
	// Format is zero for untyped bytes, which is how ml_dtypes saves bfloat16
	// and most float8 types.
	Format codec.Format
	// Descr is numpy's name for the type, such as "<f4" or "|V2".
	Descr    string
	ItemSize int // bytes in one element
	Shape    tensor.Shape
	// FortranOrder says that the first dimension varies fastest in the data.
	FortranOrder bool
	// Offset is where the data starts.
	Offset int64
}

// DataSize returns the bytes of data that follow the header.
func (h *Header) DataSize() int64 { return h.Shape.Elements() * int64(h.ItemSize) }

// ReadHeader reads the header of a file of the given size, of version 1 to 3,
// and checks that the array fills the rest. It leaves r at the data.
func ReadHeader(r io.Reader, size int64) (*Header, error) {
	h, err := readHeader(r, size)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fault.Incomplete("the file is truncated inside its header: download or save it again")
	}
	if err != nil {
		return nil, err
	}
	switch end := h.Offset + h.DataSize(); {
	case end > size:
		return nil, fault.Incomplete("the file is truncated, with %d bytes where it needs %d: download or save it again", size, end)
	case end < size:
		return nil, fmt.Errorf("the array is followed by %s: save each array to a file of its own, or all with numpy.savez", words.Count(size-end, "trailing byte"))
	}
	return h, nil
}

func readHeader(r io.Reader, size int64) (*Header, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return nil, err
	}
	if string(start[:6]) != magic {
		return nil, fault.Unsupported("this is not an npy file")
	}
	offset := int64(10)
	switch major, minor := start[6], start[7]; {
	case major < 1 || major > 3 || minor != 0:
		return nil, fault.Unsupported("npy version %d.%d is not supported, only 1.0 to 3.0", major, minor)
	case major > 1:
		offset += 2
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(start[8:]))
	if length > MaxHeaderSize {
		return nil, fmt.Errorf("the header claims %d bytes, past the limit of %d: the file is damaged", length, MaxHeaderSize)
	}
	if offset+length > size {
		return nil, io.ErrUnexpectedEOF
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, err
	}
	h := &Header{Offset: offset + length}
	return h, h.parse(string(text))
}

// AppendHeader appends the header of a row-major array, whose data comes next.
// Formats that numpy lacks are written as untyped bytes, as ml_dtypes does.
func AppendHeader(dst []byte, f codec.Format, shape tensor.Shape) ([]byte, error) {
	if err := shape.Validate(); err != nil {
		return dst, err
	}
	descr, err := descrOf(f)
	if err != nil {
		return dst, err
	}
	extents := make([]string, len(shape))
	for i, extent := range shape {
		extents[i] = strconv.FormatInt(extent, 10)
	}
	tuple := strings.Join(extents, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	unpadded := len(magic) + 4 + len(text) + len("\n")
	text += strings.Repeat(" ", -unpadded&(alignment-1)) + "\n"
	dst = append(dst, magic+"\x01\x00"...)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(text)))
	return append(dst, text...), nil
}

package npy

import (
	"archive/zip"
	"io"
	"regexp"

	"github.com/bufcast/bufcast/tensor"
)

// Other is an array in an npz archive that holds no plain numbers, but strings,
// dates, records or objects. It can only be copied.
type Other struct {
	Name string // without ".npy"
	// Descr is numpy's name for the type, such as "<U8", or "structured".
	Descr string
	Shape tensor.Shape
	// Size is the bytes of the whole npy file, header included.
	Size int64
	// Reason says why the array cannot be read as numbers.
	Reason error
	file   *zip.File
}

// Open returns a reader of the whole npy file. Its last Read fails if the
// archive's checksum does not match.
func (o *Other) Open() (io.ReadCloser, error) { return o.file.Open() }

// typeError is the refusal of a sound header, for its type alone.
type typeError struct {
	error
	descr string
	shape tensor.Shape
}

var shapeMember = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)

// refuseType takes the whole header, since its shape follows the type.
func refuseType(reason error, descr, header string) error {
	shapes := shapeMember.FindAllStringSubmatch(header, -1)
	if len(shapes) == 0 {
		return errSyntax
	}
	var h Header
	if err := h.setShape(shapes[len(shapes)-1][1]); err != nil {
		return err
	}
	return &typeError{reason, descr, h.Shape}
}

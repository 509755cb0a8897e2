package torch

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

// explain gives the errors of reading a pickle their class and their advice.
func explain(err error) error {
	switch {
	case fault.IsOfStorage(err):
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Incomplete("the file is truncated: download it again")
	case errors.Is(err, pickle.ErrMalformed):
		return fault.Damaged("%w: download or save the file again", err)
	case errors.Is(err, pickle.ErrLimit):
		return fault.Unsupported("%w: save the tensors without the rest, or in several files", err)
	}
	return err
}

// pickleError is a tensor.ErrPickle in other words.
type pickleError string

func (e pickleError) Error() string { return string(e) }

func (pickleError) Unwrap() error { return tensor.ErrPickle }

func needsPython(format string, args ...any) error {
	return fault.Unsupported("%w", pickleError(fmt.Sprintf(format, args...)))
}

// list joins the first few names.
func list(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

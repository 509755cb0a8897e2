package main

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/internal/output"
)

// pump calls write, which turns an input into an output, and puts an error down to the side that caused it.
func pump(ctx context.Context, inputName string, w io.Writer, write func(io.Writer) error) error {
	return unlessInterrupted(ctx, func() error {
		out := watchedWriter{w: w}
		err := write(&out)
		return cmp.Or(out.err, output.Blame(inputName, err))
	})
}

// watchedWriter remembers its error, to tell it from those of the input.
type watchedWriter struct {
	w   io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	n, w.err = w.w.Write(p)
	return n, w.err
}

// whileUnchanged calls read with the bytes that are left in a regular file, or
// with 0. It fails if the file is written to meanwhile, since the output would
// then be cut short or mix two versions.
func whileUnchanged(file *os.File, read func(length int64) error) error {
	before, err := file.Stat()
	if err != nil || !before.Mode().IsRegular() {
		return read(0)
	}
	version := input.VersionOf(before)
	// Standard input may have been read in part, to skip a header.
	position, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	readErr := read(max(before.Size()-position, 0))
	after, err := file.Stat()
	if err != nil {
		return cmp.Or(readErr, err)
	}
	// A change explains whatever else went wrong.
	return cmp.Or(version.Check(after), readErr)
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/internal/output"
)

// filterFlags are the arguments of a command that turns one stream into
// another. Embed them with the tag `embed:""`.
type filterFlags struct {
	In     string `arg:"" optional:"" default:"-" help:"File to read; standard input if absent or -."`
	Output string `short:"o" default:"-" placeholder:"OUT" help:"File to write; standard output if absent or -."`
	Force  bool   `help:"Replace an existing output."`

	Headerless bool `help:"Take every byte of the input as data, even if it starts like an npy, y4m or other file."`
}

func (f filterFlags) validate() error {
	if f.Force && f.Output == "-" {
		return errors.New("--force is for a file, and the output is standard output: name one with -o, or leave --force out")
	}
	return nil
}

// source is the input of a filter.
type source struct {
	io.Reader
	length int64 // in bytes, of a regular file; 0 if unknown
}

// inputName is what messages call the input.
func (f filterFlags) inputName() string {
	if f.In == "-" {
		return "standard input"
	}
	return f.In
}

// filter opens both streams and calls convert. An output file appears only if
// convert succeeds. Errors are put down to the input unless a write failed.
func (f filterFlags) filter(ctx context.Context, c *console, convert func(io.Writer, source) error) error {
	in, inputPath := c.in, "/dev/stdin"
	if f.In != "-" {
		file, err := output.OpenExisting(ctx, f.In, os.O_RDONLY)
		if err != nil {
			return output.Blame(f.In, err)
		}
		defer file.Close()
		in, inputPath = file, f.In
	}
	write := func(w io.Writer) error {
		file, ok := in.(*os.File)
		if !ok {
			return convert(w, source{Reader: in})
		}
		return whileUnchanged(file, func(length int64) error { return convert(w, source{file, length}) })
	}
	if f.Output == "-" {
		if sameRegularFile(in, c.out) {
			return fmt.Errorf("standard output is the input, %s: choose another place", f.inputName())
		}
		return pump(ctx, f.inputName(), c.out, write)
	}
	out, err := output.Create(ctx, f.Output, output.Options{Force: f.Force, Inputs: []string{inputPath}, Source: inputPath})
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := pump(ctx, f.inputName(), out, write); err != nil {
		return err
	}
	return out.Commit(ctx)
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

// pump does not wait for write once ctx ends, because nothing can break off
// a read from a terminal or an idle pipe.
func pump(ctx context.Context, inputName string, w io.Writer, write func(io.Writer) error) error {
	result := make(chan error, 1)
	go func() {
		out := watchedWriter{w: w}
		err := write(&out)
		result <- cmp.Or(out.err, output.Blame(inputName, err))
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func sameRegularFile(r io.Reader, w io.Writer) bool {
	in, inIsFile := r.(*os.File)
	out, outIsFile := w.(*os.File)
	if !inIsFile || !outIsFile {
		return false
	}
	a, errA := in.Stat()
	b, errB := out.Stat()
	return errA == nil && errB == nil && a.Mode().IsRegular() && os.SameFile(a, b)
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

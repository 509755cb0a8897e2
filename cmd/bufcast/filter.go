package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/bufcast/bufcast/internal/output"
)

// filterFlags are the arguments of a command that turns one stream into
// another. Embed them with the tag `embed:""`.
type filterFlags struct {
	In     string `arg:"" optional:"" default:"-" help:"File to read; standard input if absent or -."`
	Output string `short:"o" default:"-" placeholder:"OUT" help:"File to write; standard output if absent or -."`
	Force  bool   `help:"Replace an existing output."`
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
func (f filterFlags) filter(ctx context.Context, c *console, convert func(w io.Writer, r io.Reader) error) error {
	in, inputPath := c.in, "/dev/stdin"
	if f.In != "-" {
		file, err := output.OpenExisting(ctx, f.In, os.O_RDONLY)
		if err != nil {
			return output.Blame(f.In, err)
		}
		defer file.Close()
		in, inputPath = file, f.In
	}
	write := func(w io.Writer) error { return convert(w, in) }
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

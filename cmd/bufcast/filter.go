package main

import (
	"context"
	"errors"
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

	Headerless bool `help:"Take every byte of the input as data, even if it starts like an npy, y4m or other file."`
}

func (f filterFlags) validateStreams() error {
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

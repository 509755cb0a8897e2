package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/gguf"
)

type swapCommand struct {
	In     string `arg:"" help:"GGUF file to read."`
	Output string `short:"o" required:"" placeholder:"OUT" help:"GGUF file to write."`
	To     string `required:"" enum:"big,little" placeholder:"big|little" help:"Byte order of the output."`
	Force  bool   `help:"Replace an existing output."`
}

func (swapCommand) Help() string {
	return `Examples:

	bufcast swap model.gguf -o model-be.gguf --to big`
}

// Validate is called by the parser, so its errors are usage errors.
func (s *swapCommand) Validate() error {
	return requireFiles(s.In, s.Output, "a GGUF file is read twice")
}

func (s *swapCommand) Run(ctx context.Context, c *console) error {
	in, err := openGGUF(s.In)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := output.Create(ctx, s.Output, output.Options{Force: s.Force, Inputs: []string{s.In}, Source: s.In})
	if err != nil {
		return err
	}
	defer out.Discard()
	to := gguf.ByteOrder(s.To == "big")
	bar := c.progress()
	err = pump(ctx, s.In, out, func(w io.Writer) error {
		defer bar.clear()
		return whileUnchanged(in.File, func(size int64) error {
			return gguf.Swap(ctx, io.MultiWriter(w, bar.counter(size)), in, size, to)
		})
	})
	if err != nil {
		return err
	}
	if err := out.Commit(ctx); err != nil {
		return err
	}
	what := "swapped to"
	if in.header.Order == to {
		what = "copied, being already"
	}
	c.say("wrote %s: %s (%s %s %v)", s.Output, byteCount(in.size), words.Count(len(in.header.Tensors), "tensor"), what, to)
	return nil
}

type ggufFile struct {
	*os.File
	size   int64
	header *gguf.Header
}

func openGGUF(name string) (*ggufFile, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, output.Blame(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: is not a regular file: name a GGUF file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, output.Blame(name, err)
	}
	header, err := gguf.ReadHeader(file, info.Size())
	if err != nil {
		_ = file.Close()
		return nil, output.Blame(name, err)
	}
	return &ggufFile{file, info.Size(), header}, nil
}

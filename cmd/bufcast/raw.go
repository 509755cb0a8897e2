package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/codec"
)

type rawCommand struct {
	Streams      filterFlags  `embed:""`
	From         codec.Format `required:"" placeholder:"TYPE" help:"Type of the input's elements."`
	To           codec.Format `required:"" placeholder:"TYPE" help:"Type of the output's elements."`
	overflowFlag `embed:""`
}

func (rawCommand) Help() string {
	return `A type is little-endian unless it ends in "be". "bufcast formats" lists them.

Examples:

	bufcast raw samples.bin -o samples.f32 --from i16be --to f32
	bufcast raw --from f32 --to e4m3fn --overflow saturate < in.bin > out.bin`
}

func (r *rawCommand) Run(ctx context.Context, c *console) error {
	converter, err := codec.NewConverter(r.To, r.From, r.option())
	if err != nil {
		return err
	}
	return r.Streams.filter(ctx, c, func(w io.Writer, in io.Reader) error {
		_, err := io.Copy(w, codec.NewReader(in, converter))
		if _, ok := errors.AsType[*codec.RangeError](err); ok {
			return fmt.Errorf("%w: choose a wider type, or pass --overflow saturate", err)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("%w: check --from, and that the input is complete", err)
		}
		return err
	})
}

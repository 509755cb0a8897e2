package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
)

type rawCommand struct {
	Streams      filterFlags  `embed:""`
	From         codec.Format `required:"" placeholder:"TYPE" help:"Type of the input's elements."`
	To           codec.Format `required:"" placeholder:"TYPE" help:"Type of the output's elements."`
	overflowFlag `embed:""`
	Terms        scaleFlags `embed:""`
	Round        string     `enum:",nearest,zero" default:"" placeholder:"nearest|zero" help:"For a float that is not whole, going to an integer: round to nearest (ties to even) or toward zero. Without it, such a value is an error."`
}

func (rawCommand) Help() string {
	return `A type is little-endian unless it ends in "be". "bufcast formats" lists them.
The input and the output are numbers alone: a file with a header, such as npy or WAV, is refused.

With --scale, --zero or --bias, a float goes to an integer as round((value - bias) / scale) + zero.
Any other pair computes (code - zero) * scale + bias. Both round to the nearest integer, ties to even.

Examples:

	bufcast raw samples.bin -o samples.f32 --from i16be --to f32
	bufcast raw --from f32 --to e4m3fn --overflow saturate < in.bin > out.bin
	bufcast raw levels.f32 -o levels.i16 --from f32 --to i16 --round nearest
	bufcast raw voice.pcm -o voice.f32 --from s16le --to f32 --scale 1/32768
	bufcast raw radio.cu8 -o radio.cf32 --from u8 --to f32 --zero 127.5 --scale 1/127.5`
}

// Validate is called by the parser, so its errors are usage errors.
func (r *rawCommand) Validate() error {
	switch {
	case r.From == 0 || r.To == 0:
		return nil // the parser goes on to name the missing flag
	case namesContainer(r.Streams.Output) || kindNamed(r.Streams.Output) != rawFile:
		return fmt.Errorf("raw writes no header, which a %s file needs: give the output another name", filepath.Ext(r.Streams.Output))
	case r.Round != "" && !r.cutsFractions() && (!r.scales() || !r.To.IsInteger()):
		return fmt.Errorf("--round is for a float going to an integer, not %v to %v: leave it out", r.From, r.To)
	case r.option() == codec.NoSaturate && (r.To.IsInteger() || r.To == codec.E2M1):
		return fmt.Errorf("--overflow nosaturate writes Inf or NaN, and %v has neither: use --overflow saturate", r.To)
	}
	if r.scales() {
		return cmp.Or(r.validateScale(), r.Streams.validateStreams())
	}
	return r.Streams.validateStreams()
}

func (r *rawCommand) cutsFractions() bool { return r.From.IsFloat() && r.To.IsInteger() }

func (r *rawCommand) Run(ctx context.Context, c *console) error {
	options := r.option()
	if r.Round == "nearest" && r.cutsFractions() {
		options |= codec.Round
	}
	converter, err := codec.NewConverter(r.To, r.From, options)
	if err != nil {
		return advice.Misuse(err)
	}
	return r.Streams.filter(ctx, c, func(w io.Writer, in source) error {
		numbers := r.Streams.refuseHeaders(in, 1)
		newReader := codec.NewReader
		if r.scales() {
			newReader = r.scaledReader
		} else if r.cutsFractions() && r.Round == "" {
			numbers = refuseFractions(numbers, r.From)
		}
		_, err := io.Copy(w, newReader(numbers, converter))
		if misfit, ok := errors.AsType[*codec.RangeError](err); ok {
			return r.explainMisfit(misfit)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("%w: check --from, and that the input is complete", err)
		}
		return err
	})
}

func (r *rawCommand) explainMisfit(misfit *codec.RangeError) error {
	var err error = misfit
	if r.scales() {
		err = fmt.Errorf("once scaled, %w", err)
	}
	if math.IsNaN(misfit.Value) && r.To.IsInteger() {
		return fmt.Errorf("%w: pass --overflow saturate to write the code for zero in its place", err)
	}
	return fmt.Errorf("%w: choose a wider type, or pass --overflow saturate", err)
}

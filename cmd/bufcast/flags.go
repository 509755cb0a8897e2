package main

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/bufcast/bufcast/codec"
)

// stringMapper takes an argument byte for byte. Kong's own passes it through
// JSON, which turns a file name that is not UTF-8 into another name.
var stringMapper = kong.KindMapper(reflect.String, kong.MapperFunc(
	func(ctx *kong.DecodeContext, target reflect.Value) error {
		token, err := ctx.Scan.PopValue("string")
		if err != nil {
			return err
		}
		text := token.String()
		if token.Type == kong.ShortFlagTailToken {
			text = strings.TrimPrefix(text, "=") // -o=name, as in --output=name
		}
		target.SetString(text)
		return nil
	}))

// formatMapper lets a flag have the type codec.Format.
var formatMapper = kong.TypeMapper(reflect.TypeFor[codec.Format](), kong.MapperFunc(
	func(ctx *kong.DecodeContext, target reflect.Value) error {
		var name string
		if err := ctx.Scan.PopValueInto("type", &name); err != nil {
			return err
		}
		format, err := codec.ParseFormat(name)
		target.Set(reflect.ValueOf(format))
		return err
	}))

// byteSize is a flag such as 5GB, which is 5·10^9 bytes, or 2GiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > math.MaxInt64 {
		return fmt.Errorf("%q is not a size above zero, such as 5GB or 2GiB", text)
	}
	*s = byteSize(size)
	return nil
}

// overflowFlag is the choice of what happens to a value that the target cannot hold.
type overflowFlag struct {
	Overflow string `enum:"error,saturate,nosaturate" default:"error" placeholder:"RULE" help:"For a value that the target cannot hold: error (the default), saturate (its largest value) or nosaturate (Inf or NaN)."`
}

func (f overflowFlag) option() codec.Option {
	return map[string]codec.Option{"error": codec.Strict, "saturate": codec.Saturate, "nosaturate": codec.NoSaturate}[f.Overflow]
}

// requireFiles refuses "-" for a command that cannot work on a pipe, for the given reason.
func requireFiles(in, out, reason string) error {
	switch {
	case in == "-":
		return fmt.Errorf("%s, so not from standard input: save it to a file first", reason)
	case out == "-":
		return errors.New("to write to standard output, use -o /dev/stdout")
	}
	return nil
}

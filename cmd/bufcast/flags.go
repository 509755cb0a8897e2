package main

import (
	"reflect"

	"github.com/alecthomas/kong"

	"github.com/bufcast/bufcast/codec"
)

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

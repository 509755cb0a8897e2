package main

import (
	"fmt"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// target is what convert's --to names: a type of element or a quantization.
type target struct {
	format       codec.Format
	quantization checkpoint.Quantization
}

// UnmarshalText tries the quantizations first, since int8 is a type of element too.
func (t *target) UnmarshalText(text []byte) error {
	quantization, errQuantization := checkpoint.ParseQuantization(string(text))
	if errQuantization == nil {
		*t = target{quantization: quantization}
		return nil
	}
	format, err := codec.ParseFormat(string(text))
	if err != nil {
		return fmt.Errorf("%w; %w", err, errQuantization)
	}
	*t = target{format: format}
	return nil
}

func (t target) String() string {
	if t.quantization != "" {
		return string(t.quantization)
	}
	return t.format.String()
}

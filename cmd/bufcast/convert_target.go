package main

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/gguf"
)

// target is what convert's --to names: a type of element or a quantization.
type target struct {
	format       codec.Format
	quantization checkpoint.Quantization
}

// looksQuantized matches names such as q3_k_m and fp4, for which the types of elements are no help.
var looksQuantized = regexp.MustCompile(`(?i)^[it]?q\d|f(p|loat)?4|^(awq|gptq|mx|nv)`)

// UnmarshalText tries the quantizations first, since int8 is a type of element too.
func (t *target) UnmarshalText(text []byte) error {
	quantization, errQuantization := checkpoint.ParseQuantization(string(text))
	if errQuantization == nil {
		*t = target{quantization: quantization}
		return nil
	}
	format, err := codec.ParseFormat(string(text))
	if err != nil {
		if looksQuantized.Match(text) {
			return errQuantization
		}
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

// typeOverride is one --type.
type typeOverride checkpoint.TypeOverride

func (o *typeOverride) UnmarshalText(text []byte) (err error) {
	at := bytes.LastIndexByte(text, '=')
	if at < 0 {
		return fmt.Errorf("%q is not GLOB=TYPE, such as 'token_embd.*=q8_0'", text)
	}
	o.Glob = string(text[:at])
	o.Type, err = gguf.ParseType(string(text[at+1:]))
	return err
}

func (v *convertCommand) typeOverrides() (overrides []checkpoint.TypeOverride) {
	for _, o := range v.Type {
		overrides = append(overrides, checkpoint.TypeOverride(o))
	}
	return overrides
}

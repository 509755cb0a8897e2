package main

import (
	"bytes"
	"io"
	"math"

	"github.com/bufcast/bufcast/codec"
)

// overflowMatters reports whether rule treats any value otherwise than Strict
// does. It tries the extremes, and counts a pair that is refused as mattering.
func overflowMatters(to, from codec.Format, rule codec.Option) bool {
	convert := func(option codec.Option) ([]byte, error) {
		converter, err := codec.NewConverter(to, from, option)
		if err != nil {
			return nil, err
		}
		return io.ReadAll(codec.NewReader(bytes.NewReader(extremes(from)), converter))
	}
	strict, errStrict := convert(codec.Strict)
	lenient, errLenient := convert(rule)
	return errStrict != nil || errLenient != nil || !bytes.Equal(strict, lenient)
}

// extremes returns elements of f, among them its largest, its smallest and any Inf.
func extremes(f codec.Format) (elements []byte) {
	if f.Bits() <= 8 {
		for code := range 256 {
			elements = append(elements, byte(code))
		}
		return elements
	}
	limits := []float64{math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1)}
	for _, rule := range []codec.Option{codec.Saturate, codec.NoSaturate} {
		elements, _ = codec.Append(elements, limits, f.Part(), rule) // every wide real format takes floats
	}
	return elements
}

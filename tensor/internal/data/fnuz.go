package data

import (
	"errors"

	"github.com/bufcast/bufcast/codec"
)

// HalveToFNUZ turns e4m3fn codes into the e4m3fnuz codes of half their values.
// The biases differ by one, so only −0 and NaN change.
func HalveToFNUZ(codes []byte) error {
	for i, code := range codes {
		codes[i] = fnuzCodes[code]
	}
	return nil
}

var fnuzCodes = func() (table [256]byte) {
	for code := range table {
		table[code] = byte(code)
	}
	table[0x80], table[0x7f], table[0xff] = 0, 0x80, 0x80
	return table
}()

var errCannotDouble = errors.New("a scale is too large to double: convert to bf16 and quantize that")

// Double returns the edit that doubles scales of the format f.
func Double(f codec.Format) func([]byte) error {
	if f == codec.E8M0 {
		return doublePowers
	}
	return func(scales []byte) error {
		var buffer [512]float64
		for len(scales) > 0 {
			part := scales[:min(len(scales), len(buffer)*f.Size())]
			n, err := codec.Decode(buffer[:], part, f)
			if err != nil {
				return err
			}
			for i := range n {
				buffer[i] *= 2
			}
			if _, err := codec.Encode(part, buffer[:n], f, codec.Strict); err != nil {
				return errCannotDouble
			}
			scales = scales[len(part):]
		}
		return nil
	}
}

func doublePowers(codes []byte) error {
	const nan = 0xff
	for i, code := range codes {
		if code == nan-1 {
			return errCannotDouble
		}
		if code != nan {
			codes[i]++
		}
	}
	return nil
}

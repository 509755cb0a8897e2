package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec"
)

func TestRawScales(t *testing.T) {
	for _, c := range []struct{ flags, in, want string }{
		{"--from s16le --to f32 --scale 1/32768", "\x00\x80\x00\x40", elements(t, codec.F32, -1, 0.5)},
		{"--from f32 --to s16le --scale 1/32768 --overflow saturate", elements(t, codec.F32, 1, 2.5/32768, -3.5/32768), "\xff\x7f\x02\x00\xfc\xff"},
		{"--from f32 --to s24be --scale 1/8388608 --round nearest", elements(t, codec.F32, -0.5), "\xc0\x00\x00"},
		{"--from u8 --to f32 --zero 127.5 --scale 1/127.5", "\x00\xff", elements(t, codec.F32, -1, 1)},
		{"--from i16be --to u16 --bias 32768", "\x80\x00\x7f\xff", "\x00\x00\xff\xff"},
		{"--from i32 --to f64 --scale 0.1 --bias -1e9", "\x01\x00\x00\x00", elements(t, codec.F64, -999999999.9)},
		{"--from f16 --to u4 --scale=-0.5 --zero 8", elements(t, codec.F16, 1, -1, 0), "\xa6\x08"},
		{"--from f32 --to bit", elements(t, codec.F32, 0.25, -0.25, 0, 7), "\x90"},
		{"--from f32 --to bit --bias -0.5", elements(t, codec.F32, 0.25, 0.75), "\x40"},
		{"--from f32 --to bool", elements(t, codec.F32, 0.25, 0), "\x01\x00"},
		{"--from bit --to i8 --zero 1/2 --scale 2", "\xa0", "\x01\xff\x01\xff\xff\xff\xff\xff"},
	} {
		assert.Equal(t, result{0, c.want, ""}, runRaw(t, c.in, c.flags), c.flags)
	}
}

func TestRawRefusesScalesThatCannotBeRight(t *testing.T) {
	for flags, message := range map[string]string{
		"--from f32 --to i16 --scale 1/32768":           "element 0 is 32768, which i16 cannot hold",
		"--from f32 --to i8 --scale 0":                  "would lose every value",
		"--from f32 --to i8 --scale 1/0":                "not a finite number",
		"--from f32 --to i8 --bias nan":                 "not a finite number",
		"--from f32 --to i8 --zero":                     "expected a number",
		"--from f32 --to i8 --scale 1e-60":              "which is 0 in the steps",
		"--from f32 --to u8 --zero 127.5":               "pass --bias -127.5",
		"--from f32 --to i8 --scale 2 --round zero":     "round to nearest",
		"--from f32 --to f16 --scale 2 --round nearest": "--round is for",
		"--from c64 --to c128 --scale 2":                "must be real",
	} {
		got := runRaw(t, elements(t, codec.F32, 1), flags)
		assert.NotZero(t, got.status, flags)
		assert.Contains(t, got.messages, message, flags)
	}
}

package main

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

// runOn runs a command line with any reader as standard input.
func runOn(t *testing.T, stdin io.Reader, line string) result {
	t.Helper()
	var out, messages bytes.Buffer
	status := run(t.Context(), strings.Fields(line), &console{stdin, &out, &messages})
	return result{status, out.String(), messages.String()}
}

func runRaw(t *testing.T, stdin, flags string) result {
	t.Helper()
	return runOn(t, strings.NewReader(stdin), "raw "+flags)
}

func elements(t *testing.T, f codec.Format, values ...float64) string {
	t.Helper()
	encoded, err := codec.Append(nil, values, f)
	require.NoError(t, err)
	return string(encoded)
}

func TestRawRefusesFractions(t *testing.T) {
	for _, from := range []codec.Format{codec.F64, codec.F32, codec.F32.BigEndian(), codec.F16, codec.BF16, codec.E4M3FN, codec.E2M1} {
		for _, before := range []int{0, 1, 4097, 70000} {
			values := append(make([]float64, before), -1.5, 2)
			in := elements(t, from, values...)
			readers := []io.Reader{strings.NewReader(in)}
			if before < 5000 {
				readers = append(readers, iotest.OneByteReader(strings.NewReader(in)), io.MultiReader(strings.NewReader(in[:1]), strings.NewReader(in[1:])))
			}
			for _, reader := range readers {
				r := runOn(t, reader, "raw --to i16 --from "+from.String())
				assert.Equal(t, exitFailure, r.status, from)
				assert.Contains(t, r.messages, "element "+strconv.Itoa(before)+" is -1.5, which is not a whole number: pass --round", from)
				assert.LessOrEqual(t, len(r.out), 2*before, from)
			}
		}
	}
	assert.Contains(t, runRaw(t, elements(t, codec.F32, 3, -0.9), "--from f32 --to i8 --overflow saturate").messages, "element 1 is -0.9,")
	assert.Contains(t, runRaw(t, elements(t, codec.F64, 1<<51+0.5), "--from f64 --to i64").messages, "not a whole")
	assert.Contains(t, runRaw(t, elements(t, codec.F64, 1e-300), "--from f64 --to u8").messages, "is 1e-300")
	assert.Contains(t, runRaw(t, "\x7f\x7e", "--from e8m0 --to u8").messages, "element 1 is 0.5")
}

func TestRawPassesWholeNumbers(t *testing.T) {
	whole := []float64{0, math.Copysign(0, -1), -7, 1 << 31, -1 << 40}
	assert.Equal(t, result{out: elements(t, codec.I64, whole...)}, runRaw(t, elements(t, codec.F32, whole...), "--from f32 --to i64"))

	beyond := elements(t, codec.F32, 1e30, math.Inf(-1), math.NaN())
	assert.Equal(t, result{out: "\x7f\x80\x00"}, runRaw(t, beyond, "--from f32 --to i8 --overflow saturate"))
	assert.Contains(t, runRaw(t, beyond, "--from f32 --to i8").messages, "cannot hold")
	assert.Contains(t, runRaw(t, beyond[:3], "--from f32 --to i8").messages, "ends 3 bytes into")
	assert.Equal(t, result{out: "\x01\x00"}, runRaw(t, elements(t, codec.F32, 0.5, 0), "--from f32 --to bool"))
}

func TestRawRounds(t *testing.T) {
	in := elements(t, codec.F32, 0.5, -0.9, 1.5, 2.5)
	assert.Equal(t, result{out: "\x00\xff\x02\x02"}, runRaw(t, in, "--from f32 --to i8 --round nearest"))
	assert.Equal(t, result{out: "\x00\x00\x01\x02"}, runRaw(t, in, "--from f32 --to i8 --round zero"))
	assert.Contains(t, runRaw(t, elements(t, codec.F32, 127.5), "--from f32 --to i8 --round nearest").messages, "cannot hold")
}

func TestRawRefusesFlagsThatDoNothing(t *testing.T) {
	for flags, want := range map[string]string{
		"--from f32 --to f16 --round zero":           "--round is for a float going to an integer",
		"--from i32 --to i8 --round nearest":         "--round is for",
		"--from f32 --to bool --round nearest":       "--round is for",
		"--from f32 --to i16 --overflow nosaturate":  "i16 has neither",
		"--from f32 --to e2m1 --overflow nosaturate": "e2m1 has neither",
		"--from f32 --to f16 --force":                "--force is for a file",
		"--from f32 --to f16 -o missing/out.npy":     "writes no header",
		"--round zero":                               "missing flags",
	} {
		r := runRaw(t, "", flags)
		assert.Equal(t, exitUsage, r.status, flags)
		assert.Contains(t, r.messages, want, flags)
	}
	for _, flags := range []string{
		"--from f16 --to f32 --overflow saturate", "--from u16 --to f16 --overflow nosaturate", "--from i8 --to u64 --overflow saturate",
		"--from c128be --to c64 --overflow nosaturate", "--from e8m0 --to f16 --overflow saturate", "--from u8 --to f32 --overflow error",
		"--from i16be --to f32 --overflow saturate", "--from f16 --to f32 --overflow nosaturate", "--from f32 --to bool --overflow saturate",
	} {
		assert.Equal(t, result{}, runRaw(t, "", flags), flags)
	}
}

func BenchmarkRaw(b *testing.B) {
	values := make([]float32, 4<<20)
	for i := range values {
		values[i] = float32(i % 1000)
	}
	in, err := codec.Append(nil, values, codec.F32)
	require.NoError(b, err)
	for name, round := range map[string]string{"checked": "", "zero": "--round zero", "nearest": "--round nearest"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(in)))
			for b.Loop() {
				require.Zero(b, run(b.Context(), strings.Fields("raw --from f32 --to i16 "+round), &console{bytes.NewReader(in), io.Discard, io.Discard}))
			}
		})
	}
}

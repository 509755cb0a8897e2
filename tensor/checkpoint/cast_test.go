package checkpoint_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

func TestCastGivesTheFileThatPyTorchGives(t *testing.T) {
	out := must(files{"in": testdata("tiny.safetensors")}.convert(t, "in", toBF16))
	assert.Equal(t, testdata("checkpoints/tiny.bf16.safetensors"), out["out"])
}

func TestCastChangesOnlyFloats(t *testing.T) {
	model := func(f codec.Format) string {
		return arrays{
			"scalar": numbers(f, shape{}, 1.5), "empty": numbers(f, shape{0, 3}, 0), "norm.scale": numbers(f, shape{2}, 2),
			"norm.weight": numbers(f, shape{2}, 3), "kept.weight": numbers(codec.F32, shape{1}, 0.1),
			"int": numbers(codec.I32, shape{2}, 7), "c": {"C64", shape{1}, "abcdefgh"}, "f4": {"F4", shape{2, 3}, "abc"},
			"f6": {"F6_E3M2", shape{4}, "abc"}, "e8": {"F8_E8M0", shape{1}, "a"}, "bool": {"BOOL", shape{1}, "\x02"},
		}.fileWith(map[string]string{"format": "pt", "<é>": "\n"})
	}
	out := must(files{"in": model(codec.F64)}.convert(t, "in", options{To: codec.F16, Keep: []string{"kept.*"}}))
	assert.Equal(t, model(codec.F16), out["out"])
}

func TestUnscaledFloat8IsCast(t *testing.T) {
	model := func(f codec.Format) arrays {
		return arrays{"a.weight": numbers(f, shape{1, 2}, 3), "norm.scale": numbers(f, shape{2}, 2), "logit_scale": numbers(f, shape{}, 4), "pos": numbers(f, shape{1}, 1)}
	}
	assert.Equal(t, model(codec.BF16), must(model(codec.E4M3FN).convert(t, toBF16)))
	assert.Equal(t, model(codec.E5M2), must(model(codec.F32).convert(t, options{To: codec.E5M2, Scale: "none"})))
}

func TestOverflow(t *testing.T) {
	in := arrays{"big": numbers(codec.BF16, shape{2}, 1, 99840)}
	_, err := in.convert(t, options{To: codec.F16})
	assert.ErrorContains(t, err, `tensor "big": element 1 is 99840, which f16 cannot hold`)
	assert.ErrorAs(t, err, new(*codec.RangeError))
	for option, want := range map[codec.Option]float64{codec.Saturate: 65504, codec.NoSaturate: math.Inf(1)} {
		assert.Equal(t, numbers(codec.F16, shape{2}, 1, want), must(in.convert(t, options{To: codec.F16, Overflow: option}))["big"])
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]options{
		"needs a way to scale": {To: codec.E4M3FN},
		"choose f64":           {To: codec.I8},
		"little-endian":        {To: codec.F16.BigEndian()},
		"for float8 targets":   {To: codec.F16, Scale: "block"},
		"unknown scale":        {To: codec.E5M2, Scale: "row"},
		"matches no tensor":    {To: codec.F16, Keep: []string{"a", "typo"}},
		"casts no tensors":     {To: codec.E4M3FN, Scale: "tensor", All: true},
		"only a folder":        {To: codec.F16, CopyTwins: true},
		"not a glob":           {To: codec.F16, Keep: []string{"["}},
		"nothing to quantize":  {To: codec.E4M3FN, Scale: "tensor"},
	} {
		_, err := arrays{"a": numbers(codec.F32, shape{1}, 1)}.convert(t, o)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "--")
	}
}

func counting(f codec.Format) array {
	values := make([]float64, 24)
	for i := range values {
		values[i] = float64(i)
	}
	return numbers(f, shape{2, 3, 4}, values...)
}

func TestNumpyInput(t *testing.T) {
	members := arrays{"floats": counting(codec.BF16), "ints": counting(codec.I16), "scalar": numbers(codec.BF16, shape{}, 1.5)}
	for name, want := range map[string]arrays{"fortran.npy": {"x": counting(codec.BF16)}, "stored.npz": members, "deflated.npz": members} {
		out := must(files{"x.misnamed": testdata("checkpoints/" + name)}.convert(t, "x.misnamed", toBF16))
		assert.Equal(t, want, parse(out["out"]), name)
	}
}

func TestDamagedArchive(t *testing.T) {
	archive := strings.Replace(testdata("checkpoints/stored.npz"), "\x00\x16\x00\x17", "\x00\x16\x00\x18", 1)
	_, err := files{"in": archive}.convert(t, "in", toBF16)
	assert.ErrorContains(t, err, "checksum")
}

func TestUntypedArrays(t *testing.T) {
	in := files{"x.npy": testdata("checkpoints/bfloat16.npy"), "typed.npy": testdata("checkpoints/fortran.npy")}.fs()
	out := must(write(t, must(open(t, in, "x.npy", codec.BF16)), "out", options{To: codec.F32}))
	assert.Equal(t, arrays{"x": counting(codec.F32)}, parse(out["out"]))
	_, err := write(t, must(open(t, in, "x.npy")), "out", toBF16)
	assert.ErrorContains(t, err, "such as bf16")
	_, err = write(t, must(open(t, in, "x.npy", codec.E4M3FN)), "out", toBF16)
	assert.ErrorContains(t, err, "does not fit")
	_, err = write(t, must(open(t, in, "typed.npy", codec.BF16)), "out", toBF16)
	assert.ErrorContains(t, err, "there is none here")
	_, err = write(t, must(open(t, in, "x.npy", codec.BF16, codec.E4M3FN)), "out", toBF16)
	assert.ErrorContains(t, err, "e4m3fn is for")
	_, err = open(t, in, "x.npy", codec.E4M3FN, codec.E4M3FNUZ)
	assert.ErrorContains(t, err, "could be either")
}

func TestNumpyOutput(t *testing.T) {
	input := func(a arrays, out string, o options) (files, error) {
		return write(t, must(open(t, files{"in": a.file()}.fs(), "in")), out, o)
	}
	assert.Equal(t, testdata("checkpoints/bfloat16.npy"), must(input(arrays{"a": counting(codec.F32)}, "x.NPY", toBF16))["x.NPY"])

	two := arrays{"a": counting(codec.F32), "b": counting(codec.I64)}
	archive := must(input(two, "x.npz", options{To: codec.F16.BigEndian()}))
	assert.Equal(t, two, parse(must(archive.convert(t, "x.npz", options{To: codec.F32}))["out"]))

	for out, want := range map[string]string{"x.npy": "one array, not 2", "x.gguf": "cannot write GGUF from another format", "x.onnx": "cannot write"} {
		_, err := input(two, out, toBF16)
		require.ErrorContains(t, err, want)
	}
}

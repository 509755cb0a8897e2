package checkpoint_test

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func diff(t *testing.T, a, b string) []checkpoint.Difference {
	in := files{"a": a, "b": b}.fs()
	return must(checkpoint.Diff(t.Context(), must(open(t, in, "a")), must(open(t, in, "b")), device.CPU{}))
}

func TestDiffPutsTheWorstFirst(t *testing.T) {
	pair := func(x, y float64) array { return numbers(codec.F64, shape{2}, x, y) }
	nan, inf, huge := math.NaN(), math.Inf(1), math.Ldexp(1, 700)
	a := arrays{
		"same": pair(nan, inf), "near": pair(3, 4), "zero": pair(0, 0), "broken": pair(1, 1), "gone": two, "shape": two,
		"w.weight": ones, "w.weight_scale": two, "id": {"I64", shape{1}, "\x00\x00\x00\x00\x00\x00\x00\x40"}, "huge": pair(huge, 0),
		"six": {"F6_E2M3", shape{4}, "abc"}, "complex": {"C64", shape{1}, numbers(codec.F32, shape{2}, 0, 4).data},
	}
	b := arrays{
		"same": pair(nan, inf), "near": numbers(codec.F16, shape{2}, 3, 5), "zero": pair(0, 1), "broken": pair(1, nan), "new": two, "shape": twos,
		"w.weight": twos, "id": {"I64", shape{1}, "\x01\x00\x00\x00\x00\x00\x00\x40"}, "huge": pair(2*huge, 0),
		"six": {"F6_E2M3", shape{4}, "abd"}, "complex": {"C64", shape{1}, numbers(codec.F32, shape{2}, 0, 2).data},
	}
	assert.Equal(t, []checkpoint.Difference{
		{Name: "gone", Problem: "only in A"}, {Name: "new", Problem: "only in B"},
		{Name: "shape", Problem: "the shapes differ: [1] and [2,32]"}, {Name: "six", Problem: "its F6_E2M3 bytes differ"},
		{Name: "broken", NonFinite: 1}, {Name: "zero", MaxError: 1, RelativeRMS: inf}, {Name: "huge", MaxError: huge, RelativeRMS: 1},
		{Name: "complex", MaxError: 2, RelativeRMS: 0.5}, {Name: "near", MaxError: 1, RelativeRMS: 0.2},
		{Name: "id", MaxError: 1, RelativeRMS: 0x1p-62}, {Name: "same"}, {Name: "w.weight"},
	}, diff(t, a.file(), b.file()))
}

func TestDiffSeesThroughLayouts(t *testing.T) {
	assert.Equal(t, []checkpoint.Difference{{Name: "a"}}, diff(t, testdata("checkpoints/fortran.npy"), arrays{"x": counting(codec.I8)}.file()))

	folder := os.DirFS("../../testdata/checkpoints")
	quantized := must(openWith(t, folder, "schemes.safetensors", checkpoint.OpenOptions{Scheme: checkpoint.SchemeModelOpt}))
	differences := must(checkpoint.Diff(t.Context(), quantized, must(open(t, folder, "schemes.bf16.safetensors")), device.CPU{}))
	assert.Len(t, differences, 8)
	assert.Empty(t, differences[0].Problem)
	assert.InDelta(t, 0.002, differences[0].RelativeRMS, 0.001) // the rounding to bf16
}

func TestDiffComparesActivationScales(t *testing.T) {
	dynamic := arrays{"a.weight": ones, "a.weight_scale": two}
	static := dynamic.with("a.input_scale", two)
	assert.Equal(t, []checkpoint.Difference{{Name: "a.input_scale", MaxError: 1998, RelativeRMS: 999}, {Name: "a.weight"}},
		diff(t, static.file(), static.with("a.input_scale", numbers(codec.F32, shape{1}, 2000)).file()))
	assert.Equal(t, []checkpoint.Difference{{Name: "a.input_scale", Problem: "only in B"}, {Name: "a.weight"}}, diff(t, dynamic.file(), static.file()))
	assert.Equal(t, []checkpoint.Difference{{Name: "a.weight"}}, diff(t, static.file(), arrays{"a.weight": twos}.file()))
}

func TestNoToleranceCoversANaN(t *testing.T) {
	assert.True(t, checkpoint.Difference{MaxError: 1, RelativeRMS: 0.5}.Within(0.5))
	assert.False(t, checkpoint.Difference{NonFinite: 1}.Within(0.5))
	assert.False(t, checkpoint.Difference{MaxError: 1e-300}.Within(0))
}

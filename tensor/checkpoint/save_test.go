package checkpoint_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type (
	inMemory    = map[string]tensor.Array
	saveOptions = checkpoint.SaveOptions
)

// save checks that a failure leaves nothing, and that a stream gets the same bytes as a file.
func save(t *testing.T, name string, in inMemory, o saveOptions) (files, error) {
	t.Helper()
	folder := t.TempDir()
	if err := checkpoint.Save(t.Context(), filepath.Join(folder, name), in, o); err != nil {
		require.Empty(t, must(os.ReadDir(folder)))
		return nil, err
	}
	saved := readFolder(t, folder)
	if o.MaxShardSize == 0 {
		var stream bytes.Buffer
		require.NoError(t, checkpoint.SaveTo(t.Context(), &stream, tensor.Kind(filepath.Ext(name)[1:]), in, o))
		requireSameBytes(t, saved[name], stream.String())
	}
	return saved, nil
}

func asArrays(a arrays) inMemory {
	in := inMemory{}
	for name, t := range a {
		format, _ := t.dtype.Format()
		in[name] = tensor.Array{Data: []byte(t.data), Format: format, Shape: t.shape}
	}
	return in
}

func TestSaveGivesTheFilesOfPyTorchAndNumpy(t *testing.T) {
	model := asArrays(parse(testdata("tiny.safetensors")))
	saved := must(save(t, "m.safetensors", model, saveOptions{To: codec.BF16, Metadata: map[string]string{"format": "pt"}}))
	assert.Equal(t, testdata("checkpoints/tiny.bf16.safetensors"), saved["m.safetensors"])
	assert.Equal(t, testdata("checkpoints/bfloat16.npy"), must(save(t, "x.npy", asArrays(arrays{"x": counting(codec.F64)}), saveOptions{To: codec.BF16}))["x.npy"])
}

func TestSaveTakesAnyArray(t *testing.T) {
	values := []int16{1, 2, 3, 4, 5, 6}
	matrix := tensor.Of(values, 2, 3)
	reversed := tensor.Of(values)
	reversed.Strides = []int64{-2}
	in := inMemory{
		"turned": matrix.Permute(1, 0), "column": matrix.Slice(1, 1, 2), "reversed": reversed, "scalar": tensor.Of([]float64{1.5}),
		"empty": tensor.Of([]float32{}, 0, 3), "big": {Data: []byte{0x3e, 0}, Format: codec.F16.BigEndian(), Shape: shape{1}},
	}
	want := arrays{
		"turned": numbers(codec.I16, shape{3, 2}, 1, 4, 2, 5, 3, 6), "column": numbers(codec.I16, shape{2, 1}, 2, 5),
		"reversed": numbers(codec.I16, shape{6}, 6, 5, 4, 3, 2, 1), "scalar": numbers(codec.F16, shape{}, 1.5),
		"empty": numbers(codec.F16, shape{0, 3}, 0), "big": numbers(codec.F16, shape{1}, 1.5),
	}
	assert.Equal(t, want.file(), must(save(t, "x.safetensors", in, saveOptions{To: codec.F16}))["x.safetensors"])
	assert.Equal(t, want.file(), must(must(save(t, "x.npz", in, saveOptions{})).convert(t, "x.npz", options{To: codec.F16}))["out"])

	packed := arrays{"codes": {"F4", shape{2, 3}, "abc"}}
	assert.Equal(t, packed.file(), must(save(t, "x.safetensors", asArrays(packed), saveOptions{To: codec.F16}))["x.safetensors"])
}

func TestALargeTransposeIsSavedInPieces(t *testing.T) {
	const rows, columns = 1100, 1003
	values, want := make([]float32, rows*columns), make([]float64, rows*columns)
	for i := range values {
		values[i], want[i%columns*rows+i/columns] = float32(i), float64(i)
	}
	saved := must(save(t, "x.safetensors", inMemory{"a": tensor.Of(values, rows, columns).Permute(1, 0)}, saveOptions{To: codec.F64}))
	requireSameBytes(t, arrays{"a": numbers(codec.F64, shape{columns, rows}, want...)}.file(), saved["x.safetensors"])
}

func TestSaveShards(t *testing.T) {
	saved := must(save(t, "m", asArrays(arrays{"a": two, "b": two, "c": twos, "d": two}), saveOptions{MaxShardSize: 8}))
	assert.JSONEq(t, `{"metadata":{"total_size":140},"weight_map":{"a":"model-00001-of-00003.safetensors","b":"model-00001-of-00003.safetensors",`+
		`"c":"model-00002-of-00003.safetensors","d":"model-00003-of-00003.safetensors"}}`, saved["m/"+indexName])
	delete(saved, "m/"+indexName)
	assert.Equal(t, files{
		"m/model-00001-of-00003.safetensors": arrays{"a": two, "b": two}.file(),
		"m/model-00002-of-00003.safetensors": arrays{"c": twos}.file(), "m/model-00003-of-00003.safetensors": arrays{"d": two}.file(),
	}, saved)
}

func TestSaveReplacesOnlyShards(t *testing.T) {
	folder, in := filepath.Join(t.TempDir(), "m"), asArrays(arrays{"a": two, "b": two})
	require.NoError(t, checkpoint.Save(t.Context(), folder, in, saveOptions{MaxShardSize: 4}))
	assert.ErrorIs(t, checkpoint.Save(t.Context(), folder, in, saveOptions{MaxShardSize: 8}), fs.ErrExist)
	require.NoError(t, checkpoint.Save(t.Context(), folder, in, saveOptions{MaxShardSize: 8, Force: true}))
	assert.Len(t, readFolder(t, folder), 2)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "config.json"), nil, 0o600))
	assert.ErrorContains(t, checkpoint.Save(t.Context(), folder, in, saveOptions{MaxShardSize: 8, Force: true}), "holds config.json")
}

func TestSaveRefuses(t *testing.T) {
	one := tensor.Of([]float32{1})
	for _, c := range []struct {
		want, name string
		in         inMemory
		o          saveOptions
	}{
		{"but the slice has 5", "x", inMemory{"a": tensor.Of(make([]float32, 5), 2, 3)}, saveOptions{}},
		{"but Data has 28", "x.npz", inMemory{"a": {Data: make([]byte, 28), Format: codec.F32, Shape: shape{2, 3}}}, saveOptions{}},
		{"but Data has 20", "x.npz", inMemory{"a": {Data: make([]byte, 20), Format: codec.F32, Shape: shape{2, 3}}}, saveOptions{}},
		{`"b": element 1 is 1e+06`, "x", inMemory{"a": one, "b": tensor.Of([]float32{1, 1e6})}, saveOptions{To: codec.F16, MaxShardSize: 1}},
		{"would become zeros", "x", inMemory{"a": tensor.Of([]float32{0, 1e-9})}, saveOptions{To: codec.F16}},
		{"one array, not 2", "x.npy", inMemory{"a": one, "b": one}, saveOptions{}},
		{"no place for Metadata", "x.npz", inMemory{"a": one}, saveOptions{Metadata: map[string]string{"k": "v"}}},
		{"makes a folder", "x.safetensors", inMemory{"a": one}, saveOptions{MaxShardSize: 1}},
		{"cannot write", "x.pt", inMemory{"a": one}, saveOptions{}},
		{"choose f64", "x", inMemory{"a": one}, saveOptions{To: codec.I8}},
		{"wider integer", "x.npy", inMemory{"a": {Data: []byte{1}, Format: codec.I4, Shape: shape{2}}}, saveOptions{}},
		{"no element format", "x", inMemory{"a": {}}, saveOptions{}},
	} {
		_, err := save(t, c.name, c.in, c.o)
		assert.ErrorContains(t, err, c.want)
	}

	name := filepath.Join(t.TempDir(), "x")
	require.NoError(t, checkpoint.Save(t.Context(), name, inMemory{"a": one}, saveOptions{}))
	assert.ErrorIs(t, checkpoint.Save(t.Context(), name, nil, saveOptions{}), fs.ErrExist)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, checkpoint.Save(cancelled, name, inMemory{"b": one}, saveOptions{Force: true}), context.Canceled)
	assert.Equal(t, files{"x": arrays{"a": numbers(codec.F32, shape{}, 1)}.file()}, readFolder(t, filepath.Dir(name)))
}

var twoMatrices = map[string]checkpoint.Spec{
	"a": {Format: codec.FormatOf[float32](), Shape: shape{2, 2}}, "b": {Format: codec.FormatOf[float32](), Shape: shape{2, 2}},
	"a0": {Format: codec.F32, Shape: shape{0}},
}

func row(value float32) tensor.Array { return tensor.Of([]float32{value, value}, 1, 2) }

func TestAWriterTakesRowsInAnyOrder(t *testing.T) {
	for _, shardSize := range []int64{0, 1} {
		name := filepath.Join(t.TempDir(), "x")
		w := must(checkpoint.Create(t.Context(), name, twoMatrices, saveOptions{MaxShardSize: shardSize}))
		for i, name := range []string{"b", "a", "a", "b"} {
			require.NoError(t, w.Write(t.Context(), name, row(float32(i))))
		}
		assert.NoFileExists(t, name)
		require.NoError(t, w.Commit(t.Context()))
		c := openOnDisk(t, name)
		assert.Len(t, slices.Collect(c.Weights()), 3)
		assert.Equal(t, []float32{0, 0, 3, 3}, must(checkpoint.Load[float32](t.Context(), must(c.Weight("b")))))
		assert.Error(t, w.Write(t.Context(), "a", row(0)))
	}
}

func TestAWriterKeepsToItsSpecs(t *testing.T) {
	type call struct {
		name string
		rows tensor.Array
	}
	for want, calls := range map[string][]call{
		`"a" was not written`:      nil,
		`"a" was given 2 elements`: {{"a", row(1)}},
		"given 6 elements":         {{"a", row(1)}, {"a", row(1)}, {"a", row(1)}},
		"no part of [2,2]":         {{"a", tensor.Of([]float32{1, 2})}},
		"its Spec says":            {{"a", tensor.Of([]int32{1, 2}, 1, 2)}},
		"not among":                {{"c", row(1)}},
		`"a" comes first`:          {{"b", row(1)}},
	} {
		folder := t.TempDir()
		w := must(checkpoint.Create(t.Context(), filepath.Join(folder, "x.npz"), twoMatrices, saveOptions{}))
		for _, c := range calls {
			_ = w.Write(t.Context(), c.name, c.rows) // Commit repeats the error
		}
		assert.ErrorContains(t, w.Commit(t.Context()), want)
		assert.Empty(t, must(os.ReadDir(folder)))
	}
}

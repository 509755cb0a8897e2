package ggml_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/ggml"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor/gguf"
)

func load(t *testing.T) {
	path := os.Getenv("GGML_LIBRARY")
	if path == "" {
		t.Skip("GGML_LIBRARY is not set")
	}
	version, err := ggml.Load(path)
	require.NoError(t, err)
	t.Logf("ggml %s, tier %s", version, codec.Tier())
}

func sample(t *testing.T, name string) string {
	folder := os.Getenv("BUFCAST_SAMPLES")
	if folder == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	return filepath.Join(folder, name)
}

func requireSameValues(t *testing.T, blocks []byte, f block.Format) {
	n := len(blocks) / f.Size() * f.Elements()
	got, want := make([]float32, n), make([]float32, n)
	_, err := block.Decode(got, blocks, f)
	require.NoError(t, err)
	ggml.Decode(codec.Bytes(want), blocks, f)
	for i, x := range got {
		if bothNaN := math.IsNaN(float64(x)) && math.IsNaN(float64(want[i])); !bothNaN && math.Float32bits(x) != math.Float32bits(want[i]) {
			t.Fatalf("%v: value %d is %v, want %v", f, i, x, want[i])
		}
	}
}

func TestRandomBlocks(t *testing.T) {
	load(t)
	for _, f := range ggml.Formats() {
		blocks := make([]byte, 1<<20/f.Elements()*f.Size())
		_, _ = rand.NewChaCha8([32]byte{1}).Read(blocks)
		requireSameValues(t, blocks, f)
		bench.Blocks(blocks, f) // without a NaN, every tile stays on the vector kernels
		requireSameValues(t, blocks, f)
	}
}

func TestBlocksOfRealModels(t *testing.T) {
	load(t)
	file, err := os.Open(sample(t, "gguf/blocks.gguf"))
	require.NoError(t, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(t, err)
	header, err := gguf.ReadHeader(file, info.Size())
	require.NoError(t, err)
	require.Len(t, header.Tensors, 22)
	for _, tensor := range header.Tensors {
		f, ok := block.FormatOfType(uint32(tensor.Type))
		require.True(t, ok, tensor.Name)
		blocks := make([]byte, tensor.Size)
		_, err := file.ReadAt(blocks, tensor.Offset)
		require.NoError(t, err)
		requireSameValues(t, blocks, f)
	}
}

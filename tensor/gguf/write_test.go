package gguf_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
)

func ExampleWriter() {
	blocks := make([]byte, 2*block.Q8_0.Size())
	_, _ = block.Encode(blocks, make([]float32, 64), block.Q8_0)

	h := &gguf.Header{Tensors: []gguf.Tensor{{Name: "output.weight", Type: gguf.Type(block.Q8_0), Shape: tensor.Shape{2, 32}}}}
	gguf.Set(h, "general.architecture", "llama")
	gguf.SetArray(h, "tokenizer.ggml.tokens", []string{"a", "b"})
	var file bytes.Buffer
	w, _ := gguf.NewWriter(&file, h)
	fmt.Println(w.WriteTensor("output.weight", blocks), w.Close(), file.Len())
	// Output: <nil> <nil> 288
}

func TestWriterGivesTheFileThatPythonWrote(t *testing.T) {
	want, err := os.ReadFile("../../testdata/checkpoints/little.gguf")
	require.NoError(t, err)
	read, err := gguf.ReadHeader(bytes.NewReader(want), int64(len(want)))
	require.NoError(t, err)
	built := &gguf.Header{Tensors: read.Tensors}
	gguf.Set(built, "general.architecture", "other")
	gguf.Set(built, "answer", int16(-42))
	gguf.Set(built, "removed", true)
	gguf.Set(built, "ratio", 0.25)
	gguf.SetArray(built, "tokens", []string{"a", "größe", ""})
	gguf.SetArray(built, "scores", []float32{1.5, -2.5})
	gguf.Set(built, "general.architecture", "llama")
	built.Delete("removed")
	assert.Equal(t, read.Metadata, built.Metadata)

	for _, h := range []*gguf.Header{read, built} {
		var got bytes.Buffer
		w, err := gguf.NewWriter(&got, h)
		require.NoError(t, err)
		for _, each := range read.Tensors {
			data := want[each.Offset:][:each.Size]
			require.NoError(t, w.WriteTensor(each.Name, data[:1]))
			require.NoError(t, w.WriteTensor(each.Name, data[1:]))
		}
		require.NoError(t, w.Close())
		assert.Equal(t, want, got.Bytes())
	}
}

func TestWriterRefuses(t *testing.T) {
	one := gguf.Tensor{Name: "a", Shape: tensor.Shape{1}}
	for want, tensors := range map[string][]gguf.Tensor{
		"two tensors": {one, one}, "up to 63 bytes": {{Name: strings.Repeat("a", 64)}}, "type 99": {{Type: 99}},
		"up to 4 dimensions": {{Shape: tensor.Shape{1, 1, 1, 1, 1}}}, "do not fill": {{Type: 8, Shape: tensor.Shape{33}}},
	} {
		_, err := gguf.NewWriter(io.Discard, &gguf.Header{Tensors: tensors})
		assert.ErrorContains(t, err, want)
	}
	_, err := (&gguf.Header{Metadata: []gguf.Pair{{Key: "k", Type: "u8", Value: "1"}}}).Layout()
	assert.ErrorContains(t, err, "only its text")

	for want, c := range map[string]struct {
		name string
		size int
	}{"given 3 bytes": {"a", 3}, "given 5 bytes": {"a", 5}, "too early": {"b", 4}} {
		w, err := gguf.NewWriter(io.Discard, &gguf.Header{Tensors: []gguf.Tensor{one}})
		require.NoError(t, err)
		_ = w.WriteTensor(c.name, make([]byte, c.size)) // Close repeats the error
		assert.ErrorContains(t, w.Close(), want)
	}
}

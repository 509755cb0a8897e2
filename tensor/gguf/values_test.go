package gguf_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/tensor/gguf"
)

func ExampleGetArray() {
	file, _ := os.ReadFile("../../testdata/checkpoints/big.gguf")
	h, _ := gguf.ReadHeader(bytes.NewReader(file), int64(len(file)))
	tokens, _ := gguf.GetArray[string](h, "tokens")
	scores, _ := gguf.GetArray[float32](h, "scores")
	answer, _ := gguf.Get[int](h, "answer")
	fmt.Printf("%q %v %d\n", tokens, scores, answer)
	// Output: ["a" "größe" ""] [1.5 -2.5] -42
}

func TestMetadataKeepsItsTypes(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		file := oneTensor(t, order, 0, 1, make([]byte, 4))
		h, err := gguf.ReadHeader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		nested, err := gguf.GetArrays[uint16](h, "k")
		require.NoError(t, err)
		assert.Equal(t, [][]uint16{{1, 2}}, nested)
		alignment, err := gguf.Get[uint8](h, "general.alignment")
		require.NoError(t, err)
		assert.EqualValues(t, 128, alignment)

		_, err = gguf.Get[int8](h, "general.alignment")
		assert.ErrorContains(t, err, "it holds 128")
		_, err = gguf.Get[float32](h, "general.alignment")
		assert.ErrorContains(t, err, "the type u32")
		flat, err := gguf.GetArray[uint16](h, "k")
		assert.ErrorContains(t, err, "the type array")
		assert.Nil(t, flat)
		_, err = gguf.Get[string](h, "missing")
		assert.ErrorIs(t, err, gguf.ErrNoKey)
		_, err = gguf.Get[string](nil, "k")
		assert.ErrorIs(t, err, gguf.ErrNoKey)
	}
}

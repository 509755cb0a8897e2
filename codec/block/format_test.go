package block_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/block"
)

func TestNamesAndNumbers(t *testing.T) {
	assert.Len(t, block.Formats(), 25)
	forFormats(t, func(t *testing.T, f block.Format) {
		parsed, err := block.ParseFormat(strings.ToLower(f.String()))
		require.NoError(t, err)
		numbered, _ := block.FormatOfType(f.Type())
		text, err := json.Marshal(f)
		require.NoError(t, err)
		var unmarshalled block.Format
		require.NoError(t, json.Unmarshal(text, &unmarshalled))
		assert.Equal(t, []block.Format{f, f, f}, []block.Format{parsed, numbered, unmarshalled})
		assert.Equal(t, `"`+f.String()+`"`, string(text))
	})
	for _, number := range []uint32{0, 1, 9, 43, 256 + 2} {
		_, ok := block.FormatOfType(number)
		assert.False(t, ok, number)
	}
	_, err := block.ParseFormat("q4_k_m")
	assert.ErrorContains(t, err, `unknown block format "q4_k_m": choose from Q4_0,`)
}

func TestSwap(t *testing.T) {
	for f, want := range map[block.Format][]byte{
		block.Q5_1: {1, 0, 3, 2, 7, 6, 5, 4, 8}, block.MXFP4: {0, 1, 2}, block.IQ2_XXS: {1, 0, 2, 3, 4, 5, 9, 8, 7, 6, 10},
	} {
		blocks := make([]byte, 2*f.Size())
		for i := range blocks {
			blocks[i] = byte(i % f.Size())
		}
		require.NoError(t, block.Swap(blocks, f))
		assert.Equal(t, want, blocks[f.Size():][:len(want)], "%v", f)
	}
	forFormats(t, func(t *testing.T, f block.Format) {
		original := randomBytes(3*f.Size(), 1)
		blocks := slices.Clone(original)
		assert.Error(t, block.Swap(blocks[1:], f))
		require.NoError(t, block.Swap(blocks, f))
		assert.Equal(t, f == block.MXFP4 || f == block.NVFP4, slices.Equal(original, blocks))
		require.NoError(t, block.Swap(blocks, f))
		assert.Equal(t, original, blocks)
	})
}

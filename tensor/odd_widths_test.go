package tensor_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func TestCopyOfOddWidths(t *testing.T) {
	stereo := tensor.Array{Data: []byte{1, 0, 0, 0xff, 0xff, 0xff, 0, 0, 0x80, 0, 1, 0}, Format: codec.I24, Shape: tensor.Shape{2, 2}}
	planar := make([]int32, 4)
	require.NoError(t, tensor.Copy(tensor.Of(planar, 2, 2), stereo.Permute(1, 0)))
	assert.Equal(t, []int32{1, -1 << 23, -1, 256}, planar)

	signs := tensor.Array{Data: []byte{0xff}, Format: codec.Bit, Shape: stereo.Shape}
	require.NoError(t, tensor.Copy(signs, stereo))
	assert.Equal(t, []byte{0b1001_0000}, signs.Data)
	require.NoError(t, tensor.Copy(tensor.Of(planar, 2, 2), signs))
	assert.Equal(t, []int32{1, 0, 0, 1}, planar)
}

func TestNoFileHoldsOddWidths(t *testing.T) {
	for _, f := range []codec.Format{codec.I24, codec.U24, codec.I4, codec.U4, codec.Bit} {
		arrays := map[string]tensor.Array{"a": {Data: make([]byte, f.BytesFor(8)), Format: f, Shape: tensor.Shape{8}}}
		for _, name := range []string{"a.npy", "a.npz", "a.safetensors"} {
			path := filepath.Join(t.TempDir(), name)
			require.ErrorContains(t, checkpoint.Save(t.Context(), path, arrays, checkpoint.SaveOptions{}), "has no type for "+f.String()+": convert to a wider integer")
			assert.NoFileExists(t, path)
		}
	}
}

package tensor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

func TestViewSharesOnlyWhatIsASliceAlready(t *testing.T) {
	values := []float32{1, 2, 3, 4, 5, 6}
	matrix := tensor.Of(values, 2, 3)
	row, err := tensor.View[float32](matrix.Slice(0, 1, 2))
	require.NoError(t, err)
	assert.Equal(t, values[3:], row)
	assert.Same(t, &values[3], &row[0])

	for want, a := range map[string]tensor.Array{
		"follow each other": matrix.Permute(1, 0),
		"not aligned":       {Data: matrix.Data[1:], Format: matrix.Format, Shape: tensor.Shape{2}},
		"cannot view i32":   tensor.Of([]int32{1}),
		"has no axis":       matrix.Slice(2, 0, 0),
	} {
		_, err := tensor.View[float32](a)
		assert.ErrorContains(t, err, want)
	}
	_, err = tensor.View[bool](tensor.Array{Data: []byte{0, 2}, Format: codec.Bool, Shape: tensor.Shape{2}})
	assert.ErrorContains(t, err, "other than 0 and 1")
}

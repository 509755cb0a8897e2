package tensor_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

// testdata/make_arrays.py describes the cases.
func TestCopyEqualsNumpy(t *testing.T) {
	text, err := os.ReadFile("../testdata/arrays.json")
	require.NoError(t, err)
	var cases []struct {
		Source, Target codec.Format
		Shape          tensor.Shape
		Axis, Reversed int
		From, To       int64
		Axes           []int
		SHA256         string
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		values := make([]float64, c.Shape.Elements())
		for i := range values {
			values[i] = float64(i*7919%1009) / 8
		}
		data, err := codec.Append(nil, values, c.Source)
		require.NoError(t, err)
		view := tensor.Array{Data: data, Format: c.Source, Shape: c.Shape}.Slice(c.Axis, c.From, c.To).Permute(c.Axes...)
		for i, axis := range c.Axes {
			if axis == c.Reversed {
				view.Strides[i] *= -1
			}
		}
		dst := tensor.Array{Data: make([]byte, c.Target.BytesFor(int(view.Shape.Elements()))), Format: c.Target, Shape: view.Shape}
		require.NoError(t, tensor.Copy(dst, view))
		assert.Equal(t, c.SHA256, fmt.Sprintf("%.8x", sha256.Sum256(dst.Data)), "%+v", c)
	}
}

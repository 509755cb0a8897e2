package loader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/tensor"
)

func modelTypes() (types []string) {
	for line := range strings.Lines(table) {
		if rest, ok := strings.CutPrefix(line, "model "); ok {
			types = append(types, strings.Fields(rest)...)
		}
	}
	return types
}

// No entry that a type always lists may cover a layer that it quantizes.
func TestEveryTypeQuantizesItsLayers(t *testing.T) {
	require.Greater(t, len(modelTypes()), 200)
	assert.Regexp(t, `^transformers \d`, versions())
	for _, modelType := range modelTypes() {
		m, err := Find(modelType, "")
		require.NoError(t, err)
		var tensors []Tensor
		for pattern, r := range m.rows {
			name, shape := m.saved[0]+strings.ReplaceAll(pattern, "#", "1"), tensor.Shape{256, 128}
			if r.kind == stack {
				shape = tensor.Shape{2, 256, 128}
			}
			tensors = append(tensors, Tensor{Name: name, Shape: shape, Wanted: true})
		}
		for _, layout := range []Layout{Block, Compressed} {
			_, err := m.Choose(tensors, Request{Layout: layout, BlockSize: 128, ComputesInFP8: true, ReadsExperts: true})
			assert.Equal(t, m.refusals[layout] != "", err != nil, "%s, %s: %v", modelType, layout, err)
			for _, judged := range tensors {
				assert.NotEqual(t, Unknown, judged.Verdict, "%s: %s", modelType, judged.Name)
			}
		}
	}
}

func TestPatterns(t *testing.T) {
	pattern, numbers := toPattern("layers.12.experts.3.w1.#.weight")
	assert.Equal(t, "layers.#.experts.#.w1..weight", pattern)
	assert.Equal(t, "layers.12.experts", fill("layers.#.experts", numbers))
}

func BenchmarkChoose(b *testing.B) {
	m, err := Find("llama", "")
	require.NoError(b, err)
	for _, count := range []int{100_000, 1_000_000} {
		tensors := make([]Tensor, count)
		for i := range tensors {
			tensors[i] = Tensor{Name: fmt.Sprintf("model.layers.%d.mlp.down_proj.weight", i), Shape: tensor.Shape{128, 128}, Wanted: true, Kept: i%2 == 0}
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				_, err := m.Choose(tensors, Request{Layout: Block, BlockSize: 128})
				require.NoError(b, err)
			}
		})
	}
}

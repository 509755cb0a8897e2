package ggml_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench/peers/ggml"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/testkit/blocktest"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func encodable() []block.Format {
	return slices.DeleteFunc(block.Formats(), func(f block.Format) bool { return !f.CanEncode() })
}

// compareErrors has ggml decode both its own blocks and ours.
func compareErrors(t *testing.T, name string, weights []float32) {
	decoded := make([]float32, len(weights))
	for _, f := range encodable() {
		blocks := make([]byte, len(weights)/f.Elements()*f.Size())
		errors := func() (plain, weighted float64) {
			ggml.Decode(codec.Bytes(decoded), blocks, f)
			return blocktest.Errors(decoded, weights)
		}
		ggml.Encode(blocks, codec.Bytes(weights), f)
		theirPlain, theirWeighted := errors()
		_, err := block.Encode(blocks, weights, f)
		require.NoError(t, err)
		plain, weighted := errors()
		t.Logf("%s as %v: plain %.5f, %.4f of ggml's; weighted %.5f, %.4f of ggml's", name, f, plain, plain/theirPlain, weighted, weighted/theirWeighted)
		assert.LessOrEqual(t, plain, theirPlain, "%s as %v, plain", name, f)
		assert.LessOrEqual(t, weighted, theirWeighted, "%s as %v, weighted", name, f)
	}
}

func TestErrorsOnDrawnWeights(t *testing.T) {
	load(t)
	for _, d := range blocktest.Distributions {
		compareErrors(t, d.Name, d.Weights(1<<18))
	}
}

// realWeights calls use for the start of each large tensor of the samples.
func realWeights(t *testing.T, use func(name string, weights []float32)) {
	for _, name := range []string{
		"safetensors/silero_vad_16k.safetensors", "safetensors/model2vec_float16.safetensors",
		"fp8/qwen3_1_7b_fine_grained.fp8.safetensors", "fp8/ministral_per_tensor.fp8.safetensors",
	} {
		model, err := checkpoint.Open(t.Context(), sample(t, name), checkpoint.OpenOptions{})
		require.NoError(t, err)
		for w := range model.Weights() {
			if w.Shape().Elements() >= 1<<13 {
				weights, err := checkpoint.Load[float32](t.Context(), w)
				require.NoError(t, err)
				use(name+" "+w.Name(), weights[:min(len(weights)&^255, 1<<17)])
			}
		}
		require.NoError(t, model.Close())
	}
}

func TestErrorsOnRealWeights(t *testing.T) {
	load(t)
	realWeights(t, func(name string, weights []float32) { compareErrors(t, name, weights) })
}

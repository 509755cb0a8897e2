package checkpoint_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/gguf"
)

func halves(s shape) (ggufTensor, []float32) {
	random := rand.New(rand.NewPCG(uint64(s[0]), 1))
	values := make([]float32, s.Elements())
	for i := range values {
		values[i] = codec.NewFloat16(float32(random.NormFloat64())).Float32()
	}
	return ggufTensor{1, s, string(must(codec.Append(nil, values, codec.F16)))}, values
}

// tinyLlama has no architecture, so its keys start with a dot.
func tinyLlama(experts int32) ggufModel {
	const layers = 8
	matrix, _ := halves(shape{2, 256})
	m := ggufModel{
		metadata: map[string][]int32{".block_count": {layers}, ".expert_count": {experts}, "general.file_type": {1}, "token_types": {1, 2}},
		tensors:  map[string]ggufTensor{"token_embd.weight": matrix, "output.weight": matrix, "output_norm.weight": {0, shape{1}, two.data}},
	}
	for layer := range layers {
		for _, name := range []string{"attn_k", "attn_v", "attn_output", "ffn_gate_inp", "ffn_down"} {
			m.tensors[fmt.Sprintf("blk.%d.%s.weight", layer, name)] = matrix
		}
	}
	return m
}

func toGGUF(t *testing.T, in string, o options) (string, error) {
	t.Helper()
	out, err := write(t, must(open(t, files{"in": in}.fs(), "in")), "out.gguf", o)
	return out["out.gguf"], err
}

func headerOf(file string) *gguf.Header {
	return must(gguf.ReadHeader(strings.NewReader(file), int64(len(file))))
}

func typesOf(file string) map[string]string {
	types := map[string]string{}
	for _, t := range headerOf(file).Tensors {
		types[strings.TrimSuffix(t.Name, ".weight")] = t.Type.String()
	}
	return types
}

func TestMixesChooseAsLlamaQuantize(t *testing.T) {
	dense := must(toGGUF(t, tinyLlama(0).file(), options{Quantization: checkpoint.Q4KM}))
	assert.Subset(t, typesOf(dense), map[string]string{
		"token_embd": "Q4_K", "output": "Q6_K", "output_norm": "F32", "blk.0.ffn_gate_inp": "F16", "blk.0.attn_k": "Q4_K",
		"blk.0.attn_v": "Q6_K", "blk.1.attn_v": "Q4_K", "blk.2.ffn_down": "Q4_K", "blk.3.ffn_down": "Q6_K", "blk.7.ffn_down": "Q6_K",
	})
	assert.Equal(t, 15, must(gguf.Get[int](headerOf(dense), "general.file_type")))
	assert.Equal(t, []int32{1, 2}, must(gguf.GetArray[int32](headerOf(dense), "token_types")))

	tied := tinyLlama(8)
	delete(tied.tensors, "output.weight")
	tied.tensors["blk.1.ffn_down.weight"], _ = halves(shape{2, 96})
	tied.tensors["blk.2.ffn_down.weight"], _ = halves(shape{2, 40})
	assert.Subset(t, typesOf(must(toGGUF(t, tied.file(), options{Quantization: checkpoint.Q4KM}))), map[string]string{
		"token_embd": "Q6_K", "blk.1.attn_k": "Q8_0", "blk.1.attn_v": "Q8_0", "blk.1.attn_output": "Q5_K", "blk.1.ffn_down": "Q5_0", "blk.2.ffn_down": "F16",
	})
}

func TestOverridesAndKeep(t *testing.T) {
	out := must(toGGUF(t, tinyLlama(0).file(), options{
		Quantization: "q4_0", Keep: []string{"token_embd.*"},
		Types: []checkpoint.TypeOverride{{"blk.0.*", gguf.Type(block.Q8_0)}, {"*attn_v*", 30}},
	}))
	assert.Subset(t, typesOf(out), map[string]string{
		"token_embd": "F16", "blk.0.attn_v": "Q8_0", "blk.0.ffn_gate_inp": "F16", "blk.1.attn_v": "BF16", "blk.1.attn_k": "Q4_0",
	})
}

func TestAQuantizedGGUFHoldsTheEncodersBlocks(t *testing.T) {
	matrix, values := halves(shape{1100, 256}) // several pieces
	in := ggufModel{tensors: map[string]ggufTensor{"w.weight": matrix, "bias": {0, shape{1}, two.data}}}.file()
	var big bytes.Buffer
	require.NoError(t, gguf.Swap(t.Context(), &big, strings.NewReader(in), int64(len(in)), gguf.BigEndian))
	for _, f := range []block.Format{block.Q8_0, block.Q4_K} {
		want, o := make([]byte, len(values)/f.Elements()*f.Size()), options{Quantization: must(checkpoint.ParseQuantization(f.String()))}
		must(block.Encode(want, values, f))
		out := must(toGGUF(t, in, o))
		assert.Contains(t, out, string(want))
		requireSameBytes(t, out, must(toGGUF(t, big.String(), o)))

		// Blocks that are kept change their byte order too, and a float target decodes them.
		var swapped bytes.Buffer
		require.NoError(t, gguf.Swap(t.Context(), &swapped, strings.NewReader(out), int64(len(out)), gguf.BigEndian))
		assert.Contains(t, must(toGGUF(t, swapped.String(), options{To: codec.F16, Keep: []string{"w.*"}})), string(want))
		for _, d := range diff(t, out, must(toGGUF(t, swapped.String(), options{To: codec.F32}))) {
			assert.True(t, d.Same(), d.Name)
		}
	}
}

func TestASplitGGUFIsJoined(t *testing.T) {
	in, _ := splitModel()
	joined := must(write(t, must(open(t, in.fs(), ".")), "out.gguf", options{}))["out.gguf"]
	assert.Equal(t, map[string]string{"norm": "F32", "w": "Q4_K"}, typesOf(joined))
	_, err := gguf.Get[int](headerOf(joined), "split.count")
	assert.ErrorIs(t, err, gguf.ErrNoKey)
}

func TestWritingGGUFRefuses(t *testing.T) {
	model := tinyLlama(0).file()
	one := func(values ...float64) string {
		return ggufModel{tensors: map[string]ggufTensor{"w.weight": {0, shape{2, 32}, numbers(codec.F32, shape{64}, values...).data}}}.file()
	}
	q8 := options{Quantization: "q8_0"}
	for _, c := range []struct {
		want, in string
		o        options
	}{
		{"convert_hf_to_gguf.py", arrays{"a": two}.file(), q8},
		{"already quantized (Q8_0)", must(toGGUF(t, model, q8)), options{Quantization: checkpoint.Q4KM}},
		{"nothing to quantize", must(toGGUF(t, model, q8)), q8},
		{"takes one target", model, options{To: codec.F64}},
		{"takes one target", model, options{To: codec.F16, Quantization: "q8_0"}},
		{"the whole model in one file", model, options{To: codec.F16, Only: []string{"*"}}},
		{"only be a copy", model, options{}},
		{"matches no tensor", model, options{To: codec.F16, Keep: []string{"typo"}}},
		{"no matrix", model, options{Types: []checkpoint.TypeOverride{{"*norm*", 1}}}},
		{"not to IQ2_XXS", model, options{Types: []checkpoint.TypeOverride{{"*", 16}}}},
		{"do not fill Q4_K", one(1), options{Types: []checkpoint.TypeOverride{{"*", 12}}}},
		{"element 1 is NaN", one(1, math.NaN()), q8},
		{"would become zeros", one(1e-20), q8},
	} {
		_, err := toGGUF(t, c.in, c.o)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := write(t, must(open(t, files{"in": model}.fs(), "in")), "out.safetensors", q8)
	assert.ErrorContains(t, err, "ends in .gguf")
}

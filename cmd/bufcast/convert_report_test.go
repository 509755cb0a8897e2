package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

func TestQuantizingSaysHowMuchAndWhatWouldDoMore(t *testing.T) {
	header := safetensors.Header{Tensors: []safetensors.Tensor{
		{Name: "model.layers.0.self_attn.o_proj.weight", DType: "BF16", Shape: tensor.Shape{1, 64}},
		{Name: "model.layers.0.mlp.down_proj.weight", DType: "BF16", Shape: tensor.Shape{1, 192}},
	}}
	file, err := header.Layout()
	require.NoError(t, err)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "model.safetensors"), append(file, make([]byte, 2*256)...), 0o600))
	quantize := func(modelType string, flags ...string) result {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "config.json"), []byte(`{"model_type":"`+modelType+`"}`), 0o600))
		return bufcast(t, "", append([]string{"convert", folder, "--to", "e4m3fn", "--scale", "block", "--dry-run"}, flags...)...)
	}

	r := quantize("llama")
	assert.Regexp(t, `(?s)down_proj.* since transformers misreads.*25.0% of the parameters are quantized`, r.out)
	assert.Contains(t, r.messages, "--loader fp8 would quantize 100.0%")
	assert.JSONEq(t, `{"parameters":256,"quantized":64,"need_fp8_loader":192}`, gjson.Get(quantize("llama", "--json").out, "coverage").Raw)
	assert.Contains(t, quantize("llama", "--loader", "fp8").out, "100.0% of the parameters")

	assert.Contains(t, quantize("mine").messages, "--loader custom")
	assert.Zero(t, quantize("mine", "--loader", "custom").status)
}

func TestOneQuantizationBecomesAnother(t *testing.T) {
	header := safetensors.Header{Tensors: []safetensors.Tensor{
		{Name: "a.weight", DType: "BF16", Shape: tensor.Shape{1, 64}}, {Name: "b.weight", DType: "BF16", Shape: tensor.Shape{1, 16}},
	}}
	file, err := header.Layout()
	require.NoError(t, err)
	path := func(name string) string { return filepath.Join(t.TempDir(), name+".safetensors") }
	in, integers := path("in"), path("int8")
	require.NoError(t, os.WriteFile(in, append(file, make([]byte, 2*80)...), 0o600))

	assert.Contains(t, bufcast(t, "", "convert", in, "-o", integers, "--to", "int8").messages, "2 quantized to int8")
	r := bufcast(t, "", "convert", integers, "-o", path("mxfp4"), "--to", "MXFP4")
	assert.Regexp(t, `(?s)quantized already.*1 dequantized to bf16, 1 quantized to mxfp4, 2 dropped.*80.0% of the parameters`, r.messages)
	assert.Contains(t, r.messages, `"b.weight" is not quantized, since its rows do not divide`)
}

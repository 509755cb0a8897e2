package fuzz_test

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// seedTensor is repeated data of a type and a shape.
type seedTensor struct {
	dtype safetensors.DType
	shape tensor.Shape
	data  string
}

func filled(dtype safetensors.DType, shape ...int64) seedTensor {
	return seedTensor{dtype, shape, "\x21\x38"}
}

func text(json string) seedTensor { return seedTensor{"U8", tensor.Shape{int64(len(json))}, json} }

// seedPacked adds a small weight of each packed layout, with its config in the metadata.
func seedPacked(f *testing.F) {
	const compressed = `{"quant_method":"compressed-tensors","config_groups":{"g":{"weights":{"num_bits":3,"group_size":16}}}}`
	order := seedTensor{"I32", tensor.Shape{32}, "\x01\x00\x00\x00\x00\x00\x00\x00"}
	for _, seed := range []struct {
		config  string
		tensors map[string]seedTensor
	}{
		{`{"quant_method":"awq","group_size":32}`, map[string]seedTensor{"qweight": filled("I32", 32, 1), "qzeros": filled("I32", 1, 1), "scales": filled("F16", 1, 8)}},
		{`{"quant_method":"gptq","bits":4,"group_size":16}`, map[string]seedTensor{
			"qweight": filled("I32", 4, 8), "qzeros": filled("I32", 2, 1), "scales": filled("F16", 2, 8), "g_idx": order,
		}},
		{compressed, map[string]seedTensor{
			"weight_packed": filled("I32", 2, 3), "weight_scale": filled("BF16", 2, 2), "weight_zero_point": filled("I32", 1, 2), "weight_g_idx": order,
			"weight_shape": {"I32", tensor.Shape{2}, "\x02\x00\x00\x00\x20\x00\x00\x00"},
		}},
		{compressed, map[string]seedTensor{"weight": filled("I8", 2, 2, 16), "weight_scale": filled("F32", 2, 2, 1)}},
		{`{}`, map[string]seedTensor{
			"weight": filled("U8", 18, 1), "weight.absmax": filled("U8", 2), "weight.quant_map": filled("F32", 16),
			"weight.nested_absmax": filled("F32", 1), "weight.nested_quant_map": filled("F16", 256),
			"weight.quant_state.bitsandbytes__nf4": text(`{"blocksize":32,"shape":[5,7],"nested_blocksize":256,"nested_offset":0.1}`),
		}},
		{`{}`, map[string]seedTensor{"weight": filled("I8", 2, 3), "SCB": filled("F32", 2), "weight_format": text("\x00")}},
		{`{"bits":5,"group_size":32}`, map[string]seedTensor{"weight": filled("U32", 2, 5), "scales": filled("F16", 2, 1), "biases": filled("F16", 2, 1)}},
		{`{"bits":4,"group_size":16,"mode":"nvfp4"}`, map[string]seedTensor{"weight": filled("U32", 2, 2), "scales": filled("U8", 2, 1)}},
		{`{"quant_method":"fp8"}`, map[string]seedTensor{"weight": filled("I8", 2, 16), "scale": filled("F32", 2, 1)}},
		{`{"weight_block_size":[2,2]}`, map[string]seedTensor{"up": filled("F8_E4M3", 2, 3, 3), "up_scale_inv": filled("F32", 2, 2, 2)}},
		{`{}`, map[string]seedTensor{
			"weight": filled("U8", 16, 8), "weight_scale": filled("F8_E4M3", 128, 4), "weight_scale_2": filled("F32"),
			"comfy_quant": text(`{"format":"nvfp4","orig_shape":[3,9]}`),
		}},
	} {
		h := safetensors.Header{Metadata: map[string]string{"quantization_config": seed.config}}
		for name, t := range seed.tensors {
			h.Tensors = append(h.Tensors, safetensors.Tensor{Name: "a." + name, DType: t.dtype, Shape: t.shape})
		}
		file, err := h.Layout()
		require.NoError(f, err)
		for _, t := range h.Tensors {
			file = append(file, bytes.Repeat([]byte(seed.tensors[t.Name[len("a."):]].data), int(t.Size))[:t.Size]...)
		}
		requireLoads(f, file)
		f.Add(file)
	}
}

// requireLoads makes sure that a seed reaches the reader, and is not just refused.
func requireLoads(f *testing.F, file []byte) {
	c, err := checkpoint.OpenFS(f.Context(), fstest.MapFS{"in": {Data: file}}, "in", checkpoint.OpenOptions{})
	require.NoError(f, err)
	defer c.Close()
	for w := range c.Weights() {
		_, err := checkpoint.Load[float32](f.Context(), w)
		require.NoError(f, err)
		require.NotEmpty(f, w.Stored().Scheme, w.Name())
	}
}

// FuzzColumns compares the kernels for groups in no order on every tier.
func FuzzColumns(f *testing.F) {
	harness, cases := kerneltest.NewColumnHarness(f), kerneltest.ColumnCases()
	f.Add(uint8(0), []byte{1, 2, 3, 0x3f, 4, 5, 6, 0xbe, 7, 8, 9})
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		harness.Check(t, cases[int(index)%len(cases)], repeating(data))
	})
}

package checkpoint_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

var toBlockFP8 = options{To: codec.E4M3FN, Scale: checkpoint.ScaleBlock}

func TestQuantizeLayouts(t *testing.T) {
	matrix := shape{3, 2}
	in := arrays{"a.weight": numbers(codec.BF16, matrix, 896, -2, 0, 0, 1, -224)}
	whole := numbers(codec.E4M3FN, matrix, 448, -1, 0, 0, 0.5, -112)
	for scale, want := range map[checkpoint.Scale]arrays{
		"tensor":  {"a.weight": whole, "a.weight_scale": two},
		"block":   {"a.weight": whole, "a.weight_scale_inv": numbers(codec.F32, shape{1, 1}, 2)},
		"channel": {"a.weight": numbers(codec.E4M3FN, matrix, 448, -1, 0, 0, 2, -448), "a.weight_scale": numbers(codec.F32, shape{3, 1}, 2, 1, 0.5)},
	} {
		out := must(in.convert(t, options{To: codec.E4M3FN, Scale: scale}))
		assert.Equal(t, want, out)
		assert.Equal(t, in, must(out.convert(t, toBF16)))
	}
}

func TestQuantizeEdgeValues(t *testing.T) {
	tiny := arrays{"a.weight": numbers(codec.F32, shape{1, 2}, math.SmallestNonzeroFloat32, 0)}
	assert.Equal(t, tiny, must(must(tiny.convert(t, toBlockFP8)).convert(t, options{To: codec.F32})))
	for _, value := range []float64{math.NaN(), math.Inf(-1)} {
		_, err := arrays{"a.weight": numbers(codec.F16, shape{1, 2}, 1, value)}.convert(t, toBlockFP8)
		assert.ErrorContains(t, err, `"a.weight": row 0 holds NaN or Inf`)
	}
	_, err := arrays{"a.weight": twos, "a.weight_scale_inv": two}.convert(t, toBlockFP8)
	assert.ErrorContains(t, err, "needs the name of the tensor")
}

func TestOneFileIsNotQuantizedIntoAModelThatLacksItsScales(t *testing.T) {
	const plain, described = `{"model_type": "llama"}`, `{"model_type": "llama", "quantization_config": {"quant_method": "fp8"}}`
	in := must(open(t, files{"in": arrays{"a.weight": twos}.file()}.fs(), "in"))
	for _, c := range []struct {
		config, name string
		options      options
		isRefused    bool
	}{
		{plain, "model.safetensors", toBlockFP8, true},
		{plain, "model-00001-of-00002.safetensors", toInt8, true},
		{plain, "model-fp8.safetensors", toBlockFP8, false},
		{plain, "model.safetensors", options{To: codec.F16}, false},
		{described, "model.safetensors", toBlockFP8, false},
		{"another program's", "model.safetensors", toBlockFP8, false},
	} {
		out := filepath.Join(onDisk(t, files{"config.json": c.config}), c.name)
		plan := must(in.Plan(out, c.options))
		for _, err := range []error{plan.CheckOutput(), plan.Write(t.Context())} {
			if c.isRefused {
				require.ErrorContains(t, err, "config.json does not tell of its scales")
				assert.NoFileExists(t, out)
			} else {
				assert.NoError(t, err, c)
			}
		}
	}
}

func TestQuantizeChoosesByNameWithoutTheTable(t *testing.T) {
	left := []string{"kept", "l.0.mlp.gate", "l.0.router", "lm_head", "model.embed_tokens", "vision_tower.0.fc",
		"l.0.DenseReluDense.wo", "l.0.dt_proj", "pre_classifier", "mask_decoder.iou_token",
		"lm_heads.0", "model.decoder.output_projection", "module.queries_features"}
	in := arrays{"l.1.mlp.gate_proj.weight": twos, "l.1.mlp.gate_proj.bias": two, "l.0.norm.weight": two}
	for _, module := range left {
		in[module+".weight"] = twos
	}
	folder := files{"model.safetensors": in.file(), "config.json": `{"model_type": "x", "dtype": "bfloat16"}`}
	for scale, key := range listKeys {
		o := options{To: codec.E4M3FN, Scale: scale, Keep: []string{"kept*"}}
		single := must(in.convert(t, o))
		o.Loader = checkpoint.LoaderCustom
		out := must(folder.convert(t, ".", o))
		for _, tensors := range []arrays{single, parse(out["model.safetensors"])} {
			for name, before := range in {
				assert.Equal(t, name == "l.1.mlp.gate_proj.weight", tensors[name].dtype != before.dtype, name)
			}
		}
		assert.ElementsMatch(t, left, gjson.Get(out["config.json"], "quantization_config."+key).Value())
		assert.Equal(t, folder["config.json"], must(out.convert(t, ".", toBF16))["config.json"])
	}
}

func TestQuantizeWritesNothingThatLoadersMisread(t *testing.T) {
	_, err := folderOf("llama", llamaLayers("model.", 1, 2, 2)).convert(t, ".", options{To: codec.E5M2, Scale: "tensor"})
	assert.ErrorContains(t, err, "would read as e4m3fn")

	model := arrays{"encoder.block.0.layer.0.SelfAttention.q.weight": twos}.file()
	out := must(files{
		"vae/m.safetensors": model, "vae/config.json": `{"_diffusers_version":"1"}`,
		"text/m.safetensors": model, "text/config.json": `{"model_type":"t5"}`,
	}.convert(t, ".", toBlockFP8))
	assert.Equal(t, model, out["vae/m.safetensors"])
	assert.Contains(t, parse(out["text/m.safetensors"]), "encoder.block.0.layer.0.SelfAttention.q.weight_scale_inv")
}

func TestQuantizeLeavesFilesThatTheModelDoesNotLoad(t *testing.T) {
	in := files{
		"model.safetensors": arrays{"layers.0.mlp.down_proj.weight": twos}.file(), "codec.safetensors": arrays{"b.weight": twos}.file(),
		"config.json": `{"model_type":"llama"}`,
	}
	out := must(in.convert(t, ".", toBlockFP8))
	assert.Equal(t, in["codec.safetensors"], out["codec.safetensors"])
	assert.Contains(t, parse(out["model.safetensors"]), "layers.0.mlp.down_proj.weight_scale_inv")
	assert.Equal(t, []string{"codec.safetensors is not quantized, because its loader reads no scales"},
		must(must(open(t, in.fs(), ".")).Plan("out", toBlockFP8)).Notes())
}

package checkpoint_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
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
	assert.ErrorContains(t, err, "its new scale needs the name")
}

func TestQuantizeLeavesOutAndLists(t *testing.T) {
	left := []string{"kept", "l.0.mlp.gate", "l.0.router", "lm_head", "model.embed_tokens", "vision_tower.0.fc",
		"l.0.DenseReluDense.wo", "l.0.dt_proj", "pre_classifier", "mask_decoder.iou_token",
		"lm_heads.0", "model.decoder.output_projection", "module.queries_features"}
	in := arrays{"l.1.mlp.gate_proj.weight": twos, "l.1.mlp.gate_proj.bias": two, "l.0.norm.weight": two}
	for _, module := range left {
		in[module+".weight"] = twos
	}
	folder := files{"model.safetensors": in.file(), "config.json": `{"model_type": "x", "dtype": "bfloat16"}`}
	for scale, key := range map[checkpoint.Scale]string{"block": "modules_to_not_convert", "channel": "ignore"} {
		out := must(folder.convert(t, ".", options{To: codec.E4M3FN, Scale: scale, Keep: []string{"kept*"}}))
		tensors := parse(out["model.safetensors"])
		for name, before := range in {
			assert.Equal(t, name == "l.1.mlp.gate_proj.weight", tensors[name].dtype != before.dtype, name)
		}
		assert.Subset(t, gjson.Get(out["config.json"], "quantization_config."+key).Value(), left)
		assert.Equal(t, folder["config.json"], must(out.convert(t, ".", toBF16))["config.json"])
	}
}

func TestQuantizeListsLayersThatLoadersAdd(t *testing.T) {
	for _, c := range []struct{ config, tensor, want string }{
		{`{"model_type":"bert"}`, "cls.predictions.bias", "cls.predictions.decoder"},
		{`{"model_type":"roberta"}`, "lm_head.bias", "lm_head.decoder"},
		{`{"model_type":"modernbert"}`, "decoder.bias", "decoder"},
		{`{"model_type":"whisper"}`, "a.bias", "proj_out"},
		{`{"model_type":"vision-encoder-decoder","decoder":{"model_type":"trocr"}}`, "a.bias", "decoder.output_projection"},
		{`{"model_type":"bert"}`, "bert.pooler.dense.weight", "pooler.dense"},
		{`{"model_type":"gptj"}`, "h.0.attn.bias", "lm_head"},
	} {
		folder := files{"model.safetensors": arrays{"a.weight": twos, c.tensor: twos}.file(), "config.json": c.config}
		for scale, key := range map[checkpoint.Scale]string{"block": "modules_to_not_convert", "channel": "ignore"} {
			out := must(folder.convert(t, ".", options{To: codec.E4M3FN, Scale: scale}))
			list := gjson.Get(out["config.json"], "quantization_config."+key+`.#(!%"re:*")#`).Value()
			assert.Contains(t, list, c.want)
			assert.Subset(t, []string{c.want, "lm_head", "bert.pooler.dense"}, list)
		}
	}
}

func TestQuantizeListsKeptLayersAsLoadersNameThem(t *testing.T) {
	for tower, prefix := range map[string]string{"vision_tower.fc.weight": "language_model.model.", "visual.fc.weight": "model."} {
		in := arrays{tower: twos, prefix + "layers.0.up.weight": twos, prefix + "layers.1.up.weight": twos}
		folder := files{"model.safetensors": in.file(), "config.json": `{"model_type":"x"}`}
		for scale, key := range map[checkpoint.Scale]string{"block": "modules_to_not_convert", "channel": "ignore"} {
			out := must(folder.convert(t, ".", options{To: codec.E4M3FN, Scale: scale, Keep: []string{"*.0.*"}}))
			list := gjson.Get(out["config.json"], "quantization_config."+key)
			assert.Subset(t, list.Value(), []string{prefix + "layers.0.up", "model.language_model.layers.0.up"})
			assert.NotContains(t, list.Raw, "layers.1")
		}
	}
}

// Go has no lookahead, so make check-checkpoints tries these patterns in transformers.
func TestQuantizeCoversTiedHeadsOfAnyName(t *testing.T) {
	in := arrays{"model.layers.0.q_proj.weight": twos, "model.project_in.weight": twos, "a.fc+.weight": twos, "b.fc+.weight": twos}
	out := must(files{"model.safetensors": in.file(), "config.json": `{"model_type":"x"}`}.convert(t, ".", options{To: codec.E4M3FN, Scale: "channel"}))
	assert.ElementsMatch(t, []string{"lm_head", `re:.*lm_head.*`, `re:(?!(.*\.)?(\d+(\..*)?|fc\+|project_in)$).+`},
		gjson.Get(out["config.json"], "quantization_config.ignore").Value())
}

func TestQuantizeWritesNothingThatLoadersMisread(t *testing.T) {
	model := arrays{"a.weight": twos}.file()
	for _, config := range []string{`{"model_type":"gpt2"}`, `{"model_type":"x","decoder":{"model_type":"gpt2"}}`} {
		_, err := files{"m.safetensors": model, "config.json": config}.convert(t, ".", toBlockFP8)
		assert.ErrorContains(t, err, "Conv1D")
	}
	_, err := files{"m.safetensors": model, "config.json": `{"model_type":"ibert"}`}.convert(t, ".", toBlockFP8)
	assert.ErrorContains(t, err, "QuantLinear")
	_, err = files{"m.safetensors": model, "config.json": `{}`}.convert(t, ".", options{To: codec.E5M2, Scale: "tensor"})
	assert.ErrorContains(t, err, "would read as e4m3fn")

	alike := files{"m.safetensors": arrays{"x.fc.weight": twos, "x.fc2.weight": twos}.file(), "config.json": `{}`}
	_, err = alike.convert(t, ".", options{To: codec.E4M3FN, Scale: "block", Keep: []string{"x.fc.weight"}})
	assert.ErrorContains(t, err, `ignore the scale of "x.fc2.weight"`)
	alike["m.safetensors"] = arrays{"bert.pooler.dense.weight": twos, "text_pooler.dense.weight": twos}.file()
	_, err = alike.convert(t, ".", toBlockFP8)
	assert.ErrorContains(t, err, `ignore the scale of "text_pooler.dense.weight"`)

	out := must(files{
		"vae/m.safetensors": model, "vae/config.json": `{"_diffusers_version":"1"}`,
		"text/m.safetensors": model, "text/config.json": `{"model_type":"t5"}`,
	}.convert(t, ".", toBlockFP8))
	assert.Equal(t, model, out["vae/m.safetensors"])
	assert.Contains(t, parse(out["text/m.safetensors"]), "a.weight_scale_inv")
}

func TestQuantizeLeavesFilesThatTheModelDoesNotLoad(t *testing.T) {
	in := files{
		"model.safetensors": arrays{"a.weight": twos}.file(), "codec.safetensors": arrays{"b.weight": twos}.file(),
		"config.json": `{"model_type":"x"}`,
	}
	out := must(in.convert(t, ".", toBlockFP8))
	assert.Equal(t, in["codec.safetensors"], out["codec.safetensors"])
	assert.Contains(t, parse(out["model.safetensors"]), "a.weight_scale_inv")
	assert.Equal(t, []string{"codec.safetensors is not quantized, because its loader reads no scales"},
		must(must(open(t, in.fs(), ".")).Plan("out", toBlockFP8)).Notes())
}

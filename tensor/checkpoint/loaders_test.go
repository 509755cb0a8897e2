package checkpoint_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// listKeys names the list of exceptions that transformers reads in each layout.
var listKeys = map[checkpoint.Scale]string{"block": "modules_to_not_convert", "channel": "ignore"}

var toChannelFP8 = options{To: codec.E4M3FN, Scale: checkpoint.ScaleChannel}

// matrix holds values that every layout stores exactly.
func matrix(s ...int64) array { return numbers(codec.BF16, s, 448, -2, 1, 0) }

func llamaLayers(prefix string, count int, hidden, inner int64) arrays {
	a := arrays{prefix + "embed_tokens.weight": twos, prefix + "norm.weight": two}
	for i := range count {
		layer := fmt.Sprint(prefix, "layers.", i, ".")
		for _, name := range []string{"q", "k", "v", "o"} {
			a[layer+"self_attn."+name+"_proj.weight"] = matrix(hidden, hidden)
		}
		a[layer+"mlp.gate_proj.weight"], a[layer+"mlp.up_proj.weight"] = matrix(inner, hidden), matrix(inner, hidden)
		a[layer+"mlp.down_proj.weight"] = matrix(hidden, inner)
	}
	return a
}

// mixtralLayers has two layers of two experts.
func mixtralLayers(prefix string, inner int64) arrays {
	a := arrays{}
	for _, layer := range []string{prefix + "layers.0.", prefix + "layers.1."} {
		a[layer+"self_attn.o_proj.weight"], a[layer+"block_sparse_moe.gate.weight"] = matrix(2, 4), twos
		for _, expert := range []string{layer + "block_sparse_moe.experts.0.", layer + "block_sparse_moe.experts.1."} {
			a[expert+"w1.weight"], a[expert+"w3.weight"], a[expert+"w2.weight"] = matrix(inner, 128), matrix(inner, 128), matrix(128, inner)
		}
	}
	return a
}

func (a arrays) and(more arrays) arrays {
	maps.Copy(a, more)
	return a
}

// folderOf takes a model type, or two joined by "+" for a language model inside another.
func folderOf(modelType string, a arrays) files {
	outer, text, _ := strings.Cut(modelType, "+")
	return files{
		"model.safetensors": a.file(),
		"config.json":       fmt.Sprintf(`{"model_type": %q, "dtype": "bfloat16", "text_config": {"model_type": %q}}`, outer, text),
	}
}

// inFloat8 returns the sorted names of a folder's float8 tensors.
func (f files) inFloat8() (names []string) {
	for name, a := range parse(f["model.safetensors"]) {
		if a.dtype == "F8_E4M3" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (f files) list(key string) (entries []string) {
	for _, entry := range gjson.Get(f["config.json"], "quantization_config."+key).Array() {
		entries = append(entries, entry.Str)
	}
	return entries
}

func (f files) plan(t *testing.T, o options) *checkpoint.Plan {
	t.Helper()
	return must(must(open(t, f.fs(), ".")).Plan("out", o))
}

func keeping(o options, globs ...string) options {
	o.Keep = globs
	return o
}

func withLoader(o options, loader checkpoint.Loader) options {
	o.Loader = loader
	return o
}

func assertAdvises(t *testing.T, err error, option, text string) {
	t.Helper()
	require.ErrorContains(t, err, text)
	advice, ok := errors.AsType[*checkpoint.Advice](err)
	require.True(t, ok, err)
	assert.Equal(t, option, advice.Option)
}

func TestUnknownTypesAreRefusedForFolders(t *testing.T) {
	layers := llamaLayers("model.language_model.", 1, 2, 4)
	for _, modelType := range []string{"", "mine", "gpt2", "falcon", "ibert", "llava+mine", "llava+gpt2", "llava+llava"} {
		in := folderOf(modelType, layers)
		_, err := in.convert(t, ".", toChannelFP8)
		assertAdvises(t, err, "Loader", "it is not known which layers")
		assert.Len(t, must(in.convert(t, ".", withLoader(toChannelFP8, checkpoint.LoaderCustom))).inFloat8(), 7)

		single := parse(must(in.convert(t, "model.safetensors", toChannelFP8))["out"])
		assert.EqualValues(t, "F32", single["model.language_model.layers.0.mlp.up_proj.weight_scale"].dtype)
	}
}

func TestWhatLoadersMisreadIsRefusedByLayout(t *testing.T) {
	llama4 := folderOf("llama4_text", arrays{"model.layers.0.self_attn.o_proj.weight": twos})
	_, err := llama4.convert(t, ".", toChannelFP8)
	assertAdvises(t, err, "Scale", "swaps its experts")
	assert.Len(t, must(llama4.convert(t, ".", toBlockFP8)).inFloat8(), 1)

	mamba := folderOf("mamba2", arrays{"backbone.layers.0.mixer.out_proj.weight": twos})
	_, err = mamba.convert(t, ".", toBlockFP8)
	assertAdvises(t, err, "Scale", "nothing to quantize")
	assert.Len(t, must(mamba.convert(t, ".", toChannelFP8)).inFloat8(), 1)
}

func TestALoaderThatChangesNothingIsRefused(t *testing.T) {
	in := folderOf("llama", llamaLayers("model.", 1, 2, 4))
	for name, o := range map[string]options{
		".":                 withLoader(toChannelFP8, checkpoint.LoaderFP8),
		"model.safetensors": withLoader(toBlockFP8, checkpoint.LoaderCustom),
	} {
		_, err := in.convert(t, name, o)
		assertAdvises(t, err, "Loader", "loader")
	}
	_, err := in.convert(t, ".", withLoader(toBF16, checkpoint.LoaderCustom))
	assertAdvises(t, err, "Loader", "matters only")
	_, err = in.convert(t, ".", withLoader(toBlockFP8, "vllm"))
	assert.ErrorContains(t, err, "unknown loader")
}

func TestHeadsAreListedWithoutTheirTensors(t *testing.T) {
	for _, c := range []struct{ modelType, layer, block, channel string }{
		{"llama", "model.layers.0.mlp.down_proj", "lm_head", "lm_head"},
		{"whisper", "model.decoder.layers.0.fc1", "proj_out", "proj_out"},
		{"bert", "bert.encoder.layer.0.output.dense", "cls", `re:cls(\..*)?$`},
		{"llava", "language_model.model.layers.0.mlp.down_proj", "model.vision_tower", `re:model\.vision_tower(\..*)?$`},
	} {
		in := folderOf(c.modelType, arrays{c.layer + ".weight": twos})
		assert.Contains(t, must(in.convert(t, ".", toBlockFP8)).list("modules_to_not_convert"), c.block)
		assert.Contains(t, must(in.convert(t, ".", toChannelFP8)).list("ignore"), c.channel)
	}
}

func TestKeptLayersAreListedAsLoadersNameThem(t *testing.T) {
	for modelType, prefix := range map[string]string{"llava+qwen2": "language_model.model.", "qwen2_vl": "model.", "gemma3": "model.language_model."} {
		in := folderOf(modelType, llamaLayers(prefix, 2, 128, 128))
		for scale, key := range listKeys {
			o := options{To: codec.E4M3FN, Scale: scale}
			quantized := must(in.convert(t, ".", keeping(o, "*.0.*")))
			inPart := must(must(in.convert(t, ".", o)).convert(t, ".", keeping(toBF16, "*.1.*")))
			assert.Equal(t, quantized["model.safetensors"], inPart["model.safetensors"])
			assert.Equal(t, quantized.list(key), inPart.list(key))
			assert.Subset(t, quantized.list(key), []string{prefix + "layers.0.mlp.up_proj", "model.language_model.layers.0.mlp.up_proj"})
			assert.NotContains(t, quantized["config.json"], "layers.1")
		}
	}
}

func TestKeptExpertsAreListedAsOneModule(t *testing.T) {
	for modelType, prefix := range map[string]string{"mixtral": "model.", "llava+mixtral": "model.language_model."} {
		in := folderOf(modelType, mixtralLayers(prefix, 128))
		quantized := must(in.convert(t, ".", keeping(toBlockFP8, "*layers.0.*.experts.*")))
		inPart := must(must(in.convert(t, ".", toBlockFP8)).convert(t, ".", keeping(toBF16, "*layers.1.*", "*o_proj*")))
		for _, out := range []files{quantized, inPart} {
			assert.Len(t, out.inFloat8(), 8)
			assert.Contains(t, out.list("modules_to_not_convert"), prefix+"layers.0.mlp.experts")
			assert.Contains(t, out.list("ignored_layers"), prefix+"layers.0.block_sparse_moe.experts")
			assert.NotContains(t, out["config.json"], "w1")
		}
	}
}

func TestKeepMayNotSplitWhatLoadersFuse(t *testing.T) {
	llama, mixtral := folderOf("llama", llamaLayers("model.", 1, 128, 128)), folderOf("mixtral", mixtralLayers("model.", 128))
	for glob, in := range map[string]files{"*.k_proj.*": llama, "*.up_proj.*": llama, "*.experts.1.*": mixtral, "*.w2.*": mixtral} {
		for _, o := range []options{toBlockFP8, toChannelFP8} {
			_, err := in.convert(t, ".", keeping(o, glob))
			assertAdvises(t, err, "Keep", "into one layer")
			_, err = must(in.convert(t, ".", o)).convert(t, ".", keeping(toBF16, glob))
			assertAdvises(t, err, "Keep", "into one layer")
		}
	}
	assert.Len(t, must(llama.convert(t, ".", keeping(toBlockFP8, "*.{q,k,v}_proj.*", "*.down_proj.*"))).inFloat8(), 3)
}

func TestMatricesThatLoadersWouldCutOtherwiseAreLeftOut(t *testing.T) {
	const layer = "model.layers.0."
	in := folderOf("deepseek_v3", arrays{
		layer + "self_attn.q_a_proj.weight": matrix(128, 4), layer + "self_attn.kv_a_proj_with_mqa.weight": matrix(576, 4),
		layer + "self_attn.o_proj.weight": matrix(100, 256), layer + "mlp.down_proj.weight": matrix(4, 192),
		layer + "mlp.gate_proj.weight": matrix(192, 4), layer + "mlp.up_proj.weight": matrix(192, 4),
	})
	out := must(in.convert(t, ".", toBlockFP8))
	assert.Equal(t, []string{layer + "self_attn.o_proj.weight"}, out.inFloat8())
	assert.Subset(t, out.list("modules_to_not_convert"), []string{layer + "self_attn.q_a_proj", layer + "mlp.down_proj", layer + "mlp.up_proj"})

	plan := in.plan(t, toBlockFP8)
	assert.Equal(t, checkpoint.Coverage{Parameters: 25600 + 1280*4, Quantized: 25600, NeedFP8: 896 * 4}, plan.Coverage())
	assert.Equal(t, []string{
		`"model.layers.0.mlp.down_proj.weight" is not quantized, since transformers misreads fused experts, ` +
			`and sides that are no multiple of 128, without an FP8 GPU; the same goes for 2 other tensors`,
		`"model.layers.0.mlp.gate_proj.weight" is not quantized, since loaders would cut a side that is no multiple of 128 ` +
			`into other blocks; the same goes for 1 other tensor; a scale for each channel may cover more`,
	}, plan.Notes())
	assert.Len(t, must(in.convert(t, ".", withLoader(toBlockFP8, checkpoint.LoaderFP8))).inFloat8(), 4)
	assert.Len(t, must(in.convert(t, ".", toChannelFP8)).inFloat8(), 6)

	narrow := must(folderOf("mixtral", mixtralLayers("model.", 64)).convert(t, ".", withLoader(toBlockFP8, checkpoint.LoaderFP8)))
	assert.Len(t, narrow.inFloat8(), 2)
	assert.Contains(t, narrow.list("modules_to_not_convert"), "model.layers.1.mlp.experts")
}

func TestScalesHaveTheTypeThatTheLoaderKeeps(t *testing.T) {
	const weight = "model.layers.0.mlp.down_proj.weight"
	// The largest value over 448 is 1.0625 times a power of two that f16 barely holds.
	const unit = 1.0 / (1 << 24)
	in := arrays{weight: numbers(codec.F32, shape{1, 2}, 476*unit, 64*unit)}
	for config, want := range map[string]arrays{
		`"dtype": "float16"`:        {weight: numbers(codec.E4M3FN, shape{1, 2}, 240, 32), weight + "_scale": numbers(codec.F16, shape{1, 1}, 2*unit)},
		`"torch_dtype": "bfloat16"`: {weight: numbers(codec.E4M3FN, shape{1, 2}, 448, 60), weight + "_scale": numbers(codec.BF16, shape{1, 1}, 1.0625*unit)},
		`"dtype": null`:             {weight: numbers(codec.E4M3FN, shape{1, 2}, 448, 60), weight + "_scale": numbers(codec.F32, shape{1, 1}, 1.0625*unit)},
	} {
		folder := files{"model.safetensors": in.file(), "config.json": `{"model_type": "llama", ` + config + `}`}
		assert.Equal(t, want, parse(must(folder.convert(t, ".", toChannelFP8))["model.safetensors"]), config)
		assert.EqualValues(t, "F32", parse(must(folder.convert(t, ".", toBlockFP8))["model.safetensors"])[weight+"_scale_inv"].dtype)
	}
	huge := arrays{weight: numbers(codec.F32, shape{1, 1}, 448*65505)}
	_, err := files{"model.safetensors": huge.file(), "config.json": `{"model_type": "llama", "dtype": "float16"}`}.convert(t, ".", toChannelFP8)
	assertAdvises(t, err, "Keep", "cannot hold")
}

func TestTensorsThatTheTableLacks(t *testing.T) {
	mtp := arrays{"model.layers.2.eh_proj.weight": twos, "mtp.layers.0.mlp.experts.7.up_proj.weight": twos}
	in := folderOf("qwen3_next", llamaLayers("model.", 1, 128, 128).and(mtp))
	out := must(in.convert(t, ".", toBlockFP8))
	assert.Subset(t, parse(out["model.safetensors"]), mtp)
	assert.Subset(t, out.list("modules_to_not_convert"), []string{"model.layers.2.eh_proj", "layers.2.eh_proj", "mtp.layers.0.mlp.experts"})
	assert.Contains(t, in.plan(t, toBlockFP8).Notes()[0], "not known to be a layer")

	renamed := mixtralLayers("model.", 128).and(arrays{"model.layers.0.block_sparse_moe.shared.w1.weight": twos})
	_, err := folderOf("mixtral", renamed).convert(t, ".", toBlockFP8)
	assertAdvises(t, err, "Loader", "under which name")
}

func TestAnExceptionCoversNoQuantizedLayer(t *testing.T) {
	in := llamaLayers("model.", 1, 128, 128).and(arrays{"model.layers.0.mlp.gate.weight": twos, "o_proj.weight": twos, "(a|.*).weight": twos})
	list := must(folderOf("llama", in).convert(t, ".", toBlockFP8)).list("modules_to_not_convert")
	assert.Subset(t, list, []string{`model\.layers\.0\.mlp\.gate$`, `o_proj$`, `\(a\|\.\*\)$`})
	assert.NotContains(t, list, "model.layers.0.mlp.gate")

	twice := llamaLayers("model.", 1, 2, 2).and(llamaLayers("", 1, 2, 2))
	_, err := folderOf("llama", twice).convert(t, ".", keeping(toChannelFP8, "layers.*"))
	assertAdvises(t, err, "Keep", "cannot tell")
}

func TestDequantizingInPartKeepsTheOldExceptions(t *testing.T) {
	in := sharded()
	in["config.json"] = `{"quantization_config":{"quant_method":"compressed-tensors","ignore":["x"]}}`
	_, err := in.convert(t, ".", keeping(toBF16, "b.weight"))
	assertAdvises(t, err, "Loader", "it is not known which layers")
	out := must(in.convert(t, ".", withLoader(keeping(toBF16, "b.weight"), checkpoint.LoaderCustom)))
	assert.Equal(t, arrays{"b.weight": ones, "b.weight_scale_inv": two}, parse(out[second]))
	assert.Equal(t, []string{"a", "lm_head", "x"}, out.list("ignore"))
}

func TestAKeptHeadIsNotListed(t *testing.T) {
	in := arrays{}
	for _, name := range []string{"lm_head.weight", "model.layers.0.mlp.down_proj.weight"} {
		in[name], in[name+"_scale_inv"] = ones, two
	}
	folder := files{"model.safetensors": in.file(), "config.json": `{"model_type":"qwen3","quantization_config":{"quant_method":"fp8"}}`}
	list := must(folder.convert(t, ".", keeping(toBF16, "lm_head.*"))).list("modules_to_not_convert")
	assert.Contains(t, list, "model.layers.0.mlp.down_proj")
	assert.NotContains(t, list, "lm_head")
}

func TestKeptScalesMustSuitTheNewType(t *testing.T) {
	toF16 := options{To: codec.F16, Keep: []string{"*.0.*"}}
	_, err := must(folderOf("llava", llamaLayers("language_model.model.", 2, 2, 4)).convert(t, ".", toChannelFP8)).convert(t, ".", toF16)
	assertAdvises(t, err, "Keep", "convert to bf16")
	assert.Len(t, must(must(folderOf("llama", llamaLayers("model.", 2, 2, 4)).convert(t, ".", toChannelFP8)).convert(t, ".", toF16)).inFloat8(), 7)
}

func TestARenamedWeightMustHaveTheModelsType(t *testing.T) {
	withTower := func(f codec.Format) files {
		tower := arrays{"vision_tower.encoder.layers.0.mlp.fc1.weight": numbers(f, shape{128, 128}, 1, 2)}
		return folderOf("gemma3", llamaLayers("language_model.model.", 1, 128, 128).and(tower))
	}
	_, err := withTower(codec.F32).convert(t, ".", toBlockFP8)
	assertAdvises(t, err, "All", "it is f32 in a model of bf16")

	quantized, err := withTower(codec.BF16).convert(t, ".", toBlockFP8)
	require.NoError(t, err)
	_, err = quantized.convert(t, ".", keeping(options{To: codec.F16}, "*mlp*"))
	assertAdvises(t, err, "All", "it is bf16 in a model of f16")
	_, err = quantized.convert(t, ".", keeping(options{To: codec.F16}, "language_model*mlp*"))
	require.NoError(t, err)
}

func TestKeepingEveryMatrixIsAnError(t *testing.T) {
	_, err := folderOf("llama", llamaLayers("model.", 1, 128, 128)).convert(t, ".", keeping(toBlockFP8, "*proj*"))
	assertAdvises(t, err, "Keep", "nothing to quantize")
}

func TestKeptFP4AndMXFP8NeedABF16Model(t *testing.T) {
	in := folderOf("llama", llamaLayers("model.", 1, 32, 32))
	for _, name := range []checkpoint.Quantization{"nvfp4", "mxfp4", "mxfp8"} {
		quantized := must(in.convert(t, ".", options{Quantization: name}))
		_, err := quantized.convert(t, ".", keeping(options{To: codec.F16}, "*.mlp.*"))
		assertAdvises(t, err, "Keep", "convert to bf16")
		_, err = quantized.convert(t, ".", keeping(options{To: codec.BF16}, "*.mlp.*"))
		require.NoError(t, err)
	}
}

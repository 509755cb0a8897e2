package checkpoint_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

var everyScheme = []options{toNVFP4, toMXFP4, toMXFP8, toInt8, toBlockFP8, toChannelFP8}

func TestRequantizingIsDequantizingToF32AndQuantizing(t *testing.T) {
	in := arrays{"q_proj.weight": spread(codec.F32, 130, 160), "k_proj.weight": spread(codec.F32, 3, 160), "norm.weight": two}
	for _, from := range everyScheme {
		quantized := must(files{"in": in.file()}.convert(t, "in", from))
		wide := parse(must(quantized.convert(t, "out", options{To: codec.F32}))["out"])
		for _, to := range everyScheme {
			requireSameBytes(t, must(wide.convert(t, to)).file(), parse(must(quantized.convert(t, "out", to))["out"]).file())
		}
	}
}

// The search for NVFP4's global scale skips the rows whose scales rule them out. Here the
// largest scale has small codes, and the largest value comes late.
func TestTheGlobalScaleIsThatOfTheValues(t *testing.T) {
	const band, columns = 128, 1024
	var codes, scales []float64
	for _, block := range [][2]float64{{448, 1}, {2, 64}, {448, 0.5}, {-256, 2}, {448, 1}} {
		codes = append(codes, slices.Repeat([]float64{block[0], 1}, band*columns/2)...)
		scales = append(scales, slices.Repeat(block[1:], columns/band)...)
	}
	in := arrays{
		"a.weight":           numbers(codec.E4M3FN, shape{5 * band, columns}, codes...),
		"a.weight_scale_inv": numbers(codec.F32, shape{5, columns / band}, scales...),
	}
	assert.Equal(t, numbers(codec.F32, shape{1}, 448*6/512.0), must(in.convert(t, toNVFP4))["a.weight_global_scale"])

	codes[2*band*columns] = math.NaN() // in rows that are skipped
	in["a.weight"] = numbers(codec.E4M3FN, shape{5 * band, columns}, codes...)
	_, err := in.convert(t, toNVFP4)
	assert.ErrorContains(t, err, "row 256 holds NaN")
}

func TestRequantizingReplacesTheConfig(t *testing.T) {
	in := folderOf("llama", llamaLayers("model.", 2, 32, 64))
	const kept = "model.layers.1.mlp.down_proj.weight"
	for i, from := range everyScheme {
		quantized := must(in.convert(t, ".", from))
		dequantized := parse(must(quantized.convert(t, ".", toBF16))["model.safetensors"])
		to := keeping(everyScheme[(i+1)%len(everyScheme)], kept)
		out := must(quantized.convert(t, ".", to))
		want := must(in.convert(t, ".", to))
		assert.Equal(t, want, out.withWeightsOf(want))
		assert.Equal(t, dequantized[kept], parse(out["model.safetensors"])[kept])
		assert.Equal(t, in.plan(t, to).Coverage(), quantized.plan(t, to).Coverage())
	}
}

func TestRequantizingDropsAllOfTheOldScheme(t *testing.T) {
	const layer = "model.layers.0.mlp.down_proj."
	codes := arrays{
		layer + "weight": octets(strings.Repeat("\x27", 16), 1, 16), "lm_head.weight": octets(strings.Repeat("\x22", 8), 1, 8),
	}
	scales := arrays{
		layer + "weight_scale": numbers(codec.E4M3FN, shape{1, 2}, 1), layer + "weight_scale_2": two, layer + "input_scale": two,
		"lm_head.weight_scale": numbers(codec.E4M3FN, shape{1, 1}, 1), "lm_head.weight_scale_2": two,
	}
	const first, second = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
	var entries []string
	for file, tensors := range map[string]arrays{first: codes, second: scales} {
		for name := range tensors {
			entries = append(entries, `"`+name+`":"`+file+`"`)
		}
	}
	in := files{
		first: codes.file(), second: scales.file(),
		"model.safetensors.index.json": `{"metadata":{"total_parameters":1},"weight_map":{` + strings.Join(entries, ",") + `}}`,
		"config.json":                  `{"model_type":"llama","dtype":"bfloat16","text_config":{"quantization_config":{"quant_method":"modelopt"}}}`,
		"hf_quant_config.json":         `{"quantization":{"quant_algo":"NVFP4"}}`,
	}
	out := must(in.convert(t, ".", toMXFP8))
	assert.NotContains(t, out, "hf_quant_config.json")
	assert.NotContains(t, out["config.json"], "modelopt")
	all := parse(out[first]).and(parse(out[second]))
	require.Equal(t, []string{"lm_head.weight", layer + "weight", layer + "weight_scale"}, slices.Sorted(maps.Keys(all)))
	assert.Equal(t, numbers(codec.BF16, shape{1, 16}, 2), all["lm_head.weight"])
	values, _ := all.plainly(layer + "weight")
	assert.Equal(t, slices.Repeat([]float64{12, 2}, 16), values)
	assert.EqualValues(t, 48, gjson.Get(out["model.safetensors.index.json"], "metadata.total_parameters").Int())
	assert.Contains(t, in.plan(t, toMXFP8).Notes()[0], "quantized already (NVFP4 (ModelOpt))")
}

func TestRequantizingSplitsStacksOfExperts(t *testing.T) {
	const experts = "model.layers.0.mlp.experts."
	plain := arrays{experts + "gate_up_proj": spread(codec.BF16, 2, 256, 128), experts + "down_proj": spread(codec.BF16, 2, 128, 128)}
	stacked := must(folderOf("qwen3_5_moe_text", plain).convert(t, ".", withLoader(toBlockFP8, checkpoint.LoaderCustom)))
	require.Len(t, stacked.inFloat8(), 2)
	wide := must(stacked.convert(t, ".", options{To: codec.F32}))
	got := must(stacked.convert(t, ".", toMXFP4))["model.safetensors"]
	require.Contains(t, parse(got), experts+"1.up_proj.weight_packed")
	requireSameBytes(t, must(wide.convert(t, ".", toMXFP4))["model.safetensors"], got)
}

// The large samples take several pieces, and AWQ's and GPTQ's codes are transposed.
func TestRequantizingReadsEveryScheme(t *testing.T) {
	for i, name := range slices.Sorted(maps.Keys(packers)) {
		s := firstDrawn(name, 1, func(s sample) bool { return len(s.shape) == 2 && s.shape[1]%32 == 0 })
		s.checkRequantizing(t, everyScheme[i%len(everyScheme)])
	}
	if testing.Short() {
		return
	}
	large := firstDrawn("AWQ", 3, func(s sample) bool { return s.shape[1]%32 == 0 && s.shape[0] > 128 && s.shape.Elements() > 300_000 })
	for _, to := range []options{toNVFP4, toInt8, toBlockFP8, {To: codec.E4M3FN, Scale: checkpoint.ScaleTensor}} {
		large.checkRequantizing(t, to)
	}
}

func (s sample) checkRequantizing(t *testing.T, to options) {
	t.Helper()
	c := must(openWith(t, s.folder().fs(), "model.safetensors", checkpoint.OpenOptions{Scheme: s.scheme}))
	requireSameBytes(t, must(s.rounded(codec.F32).convert(t, to)).file(), parse(must(write(t, c, "out", to))["out"]).file())
}

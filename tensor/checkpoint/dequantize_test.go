package checkpoint_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec"
)

var (
	ones = numbers(codec.E4M3FN, shape{2, 32}, 1)
	two  = numbers(codec.F32, shape{1}, 2)
	twos = numbers(codec.BF16, shape{2, 32}, 2)
)

func TestEverySchemeGivesWhatItsProducerGives(t *testing.T) {
	out := must(files{"in": testdata("checkpoints/schemes.safetensors")}.convertAs(t, "modelopt", "in", toBF16))
	assert.Equal(t, testdata("checkpoints/schemes.bf16.safetensors"), out["out"])
}

func TestSamples(t *testing.T) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if samples == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	for _, name := range []string{"fp8/ministral_per_tensor", "fp8/qwen3_1_7b_fine_grained"} {
		out := must(write(t, must(open(t, os.DirFS(samples), name+".fp8.safetensors")), "out", toBF16))
		assert.Equal(t, string(must(os.ReadFile(filepath.Join(samples, name+".expected_bf16.safetensors")))), out["out"])
	}
	out := must(write(t, must(open(t, os.DirFS(samples), "safetensors/anamnesis_awq.safetensors")), "out", toBF16))
	assert.NotContains(t, out["out"], "qweight", "AWQ needs no config")
}

func nvfp4(codes, global string) arrays {
	return arrays{
		"a." + codes: octets(strings.Repeat("\x21", 8), 1, 8), "a.weight_scale": {"F8_E4M3", shape{1, 1}, "\x38"},
		"a." + global: numbers(codec.F32, shape{1}, 4),
	}
}

func TestNVFP4GlobalScale(t *testing.T) {
	assert.Equal(t, arrays{"a.weight": numbers(codec.BF16, shape{1, 16}, 0.125, 0.25)},
		must(nvfp4("weight_packed", "weight_global_scale").convert(t, toBF16)))
	assert.Equal(t, arrays{"a.weight": numbers(codec.BF16, shape{1, 16}, 2, 4)}.file(),
		must(files{"in": nvfp4("weight", "weight_scale_2").file()}.convertAs(t, "modelopt", "in", toBF16))["out"])
}

func TestDequantizingKeepsWideTensors(t *testing.T) {
	learned := numbers(codec.BF16, shape{4}, 1)
	out := must(arrays{
		"attn.k.weight": ones, "attn.k.weight_scale": two, "attn.k.input_scale": two, "attn.k_scale": two, "pool.q_scale": learned,
		"router.bias": two, "norm.weight": numbers(codec.F16, shape{2, 32}, 2),
	}.convert(t, toBF16))
	assert.Equal(t, arrays{"attn.k.weight": twos, "router.bias": two, "norm.weight": twos, "pool.q_scale": learned}, out)
}

func TestBlockSize(t *testing.T) {
	model := func(rows int64, config string) (array, error) {
		in := files{"m.safetensors": arrays{
			"a.weight": numbers(codec.E4M3FN, shape{rows, 1}, 1), "a.weight_scale_inv": numbers(codec.F16, shape{2, 1}, 2, 3),
		}.file()}
		if config != "" {
			in["config.json"] = config
		}
		out, err := in.convert(t, "m.safetensors", toBF16)
		if err != nil {
			return array{}, err
		}
		return parse(out["out"])["a.weight"], nil
	}
	want := func(rows int64, first int) array {
		return numbers(codec.BF16, shape{rows, 1}, slices.Concat(slices.Repeat([]float64{2}, first), slices.Repeat([]float64{3}, first))...)
	}
	assert.Equal(t, want(130, 128), must(model(130, "")))
	assert.Equal(t, want(130, 100), must(model(130, `{"quantization_config":{"weight_block_size":[100,8]}}`)))
	assert.Equal(t, want(100, 64), must(model(100, `{"text_config":{"quantization_config":{"config_groups":{"g":{"weights":{"block_structure":"64x64"}}}}}}`)))
	for config, message := range map[string]string{
		"": "config.json, which gives the block size",
		`{"quantization_config":{"weight_block_size":[128,128]}}`: "does not fit",
		`{"quantization_config":{"weight_block_size":[0,"x"]}}`:   "not two positive numbers",
		`{"quantization_config":`:                                 "not valid JSON",
		`{"quantization_config":{"config_groups":{"a":{"weights":{"block_structure":[64,1]}},"b":{"weights":{"block_structure":[50,1]}}}}}`: "two block sizes",
	} {
		_, err := model(100, config)
		assert.ErrorContains(t, err, message)
	}
}

func TestComfyUIMarkers(t *testing.T) {
	asBytes := octets(ones.data, 2, 32)
	tagged := arrays{"a.weight": asBytes, "a.weight_scale": two, "a.comfy_quant": marker(`{"format":"float8_e4m3fn"}`)}
	assert.Equal(t, arrays{"a.weight": twos}, must(tagged.convert(t, toBF16)))

	older := arrays{"a.weight": numbers(codec.F16, ones.shape, 1), "a.scale_weight": two, "scaled_fp8": two}
	assert.Equal(t, arrays{"a.weight": twos}, must(older.convert(t, toBF16)))

	layer := func(name string) string { return `"` + name + `":{"format":"float8_e4m3fn"}` }
	in := files{"in": arrays{"net.a.weight": asBytes, "net.a.weight_scale": two, "net.b.weight": ones, "net.b.weight_scale": two}.
		fileWith(map[string]string{"k": "v", "_quantization_metadata": `{"layers":{` + layer("a") + "," + layer("b") + "}}"})}
	assert.Equal(t, arrays{"net.a.weight": twos, "net.b.weight": twos}.fileWith(map[string]string{"k": "v"}), must(in.convert(t, "in", toBF16))["out"])
	assert.Equal(t, arrays{"net.a.weight": twos, "net.b.weight": ones, "net.b.weight_scale": two}.
		fileWith(map[string]string{"k": "v", "_quantization_metadata": `{"layers":{` + layer("b") + "}}"}),
		must(in.convert(t, "in", options{To: codec.BF16, Keep: []string{"net.b.weight"}}))["out"])
}

func TestAScaleIsNeverIgnored(t *testing.T) {
	with := arrays.with
	scaled := arrays{"a.weight": ones, "a.weight_scale": two}
	packed, power := numbers(codec.I32, shape{2, 2}, 1), array{"F8_E8M0", shape{1, 1}, "\x7f"}
	for _, c := range []struct {
		want string
		in   arrays
	}{
		{"AWQ or GPTQ", arrays{"a.qweight": packed, "a.scales": twos}},
		{"bitsandbytes", arrays{"a.weight": octets("a", 1, 1), "a.weight.absmax": two, "a.weight.quant_state.bitsandbytes__nf4": marker("{}")}},
		{"bitsandbytes", arrays{"a.weight": numbers(codec.I8, shape{2, 1}, 1), "a.SCB": two}},
		{"pack-quantized", arrays{"a.weight_packed": packed, "a.weight_scale": two}},
		{"a.scales", arrays{"a.weight": numbers(codec.U32, shape{1, 1}, 1), "a.scales": two, "a.biases": two}},
		{"a.weight_scale", with(scaled, "a.weight", numbers(codec.I8, shape{1, 1}, 1))},
		{"a.weight_scale", with(scaled, "a.weight", octets("a", 1, 1))},
		{"w_scale", arrays{"w": octets("a", 1), "w_scale": two}},
		{"a.power", arrays{"a.weight": ones, "a.power": power}},
		{"a.scale", arrays{"a.weight": ones, "a.scale": two}},
		{"a.input_scale", with(arrays{"b.weight": ones, "b.weight_scale": two, "a.weight": ones}, "a.input_scale", two)},
		{"fused experts", arrays{"e.up_proj": numbers(codec.E4M3FN, shape{1, 2, 2}, 1), "e.up_proj_scale_inv": two}},
		{"a.weight_zero_point", with(scaled, "a.weight_zero_point", two)},
		{"looks like a scale", with(scaled, "a.weight_scale_inv", two)},
		{"a.weight_scale_2", with(scaled, "a.weight_scale_2", two)},
		{"pre_quant_scale", with(nvfp4("weight_packed", "weight_global_scale"), "a.pre_quant_scale", two)},
		{"does not go with", with(nvfp4("weight", "weight_scale_2"), "a.weight_scale", ones)},
		{"no known scheme", with(scaled, "a.weight_scale", numbers(codec.I16, shape{1}, 1))},
		{"e_scales\" is missing", arrays{"e_blocks": octets(strings.Repeat("a", 16), 1, 1, 1, 16)}},
		{"weight that is not there", arrays{"a.weight_scale_inv": two}},
		{"NVFP4 (ComfyUI)", with(nvfp4("weight", "weight_scale_2"), "a.comfy_quant", marker(`{"format":"nvfp4"}`))},
		{`ComfyUI's format "mxfp8"`, arrays{"a.weight": ones, "a.weight_scale": octets("aa", 2, 1), "b.comfy_quant": marker(`{}`)}},
		{`ComfyUI's format "new"`, with(scaled, "a.comfy_quant", marker(`{"format":"new"}`))},
		{"convrot", with(scaled, "a.comfy_quant", marker(`{"format":"float8_e4m3fn","convrot":true}`))},
		{"damaged", with(scaled, "a.comfy_quant", marker(`{"format"`))},
	} {
		_, err := c.in.convert(t, toBF16)
		assert.ErrorContains(t, err, c.want)
	}
	for want, o := range map[string]options{
		"already quantized (compressed-tensors FP8)": {To: codec.E5M2, Scale: "none"},
		"both or neither": {To: codec.BF16, Keep: []string{"*scale"}},
	} {
		_, err := scaled.convert(t, o)
		assert.ErrorContains(t, err, want)
	}
	for config, want := range map[string]string{`{"transform_config":{"config_groups":{}}}`: "transform_config", `{"quant_method":"hqq"}`: "HQQ"} {
		_, err := files{"m.safetensors": scaled.file(), "config.json": `{"quantization_config":` + config + "}"}.convert(t, ".", toBF16)
		assert.ErrorContains(t, err, want)
	}
	_, err := files{"m.safetensors": arrays{"a.weight": ones}.file(), "config.json": `{"quantization_config":{"quant_method":"fp8"}}`}.convert(t, ".", toBF16)
	assert.ErrorContains(t, err, "has no scale")
}

func TestFNUZLosesNothing(t *testing.T) {
	four := numbers(codec.F32, shape{1}, 4)
	out := must(arrays{
		"a.weight": {"F8_E4M3", shape{1, 6}, "\x01\x7e\x80\x7f\xff\xfe"}, "a.weight_scale": two, "a.input_scale": two, "k_scale": two,
		"b.weight": ones, "b.weight_scale": octets("\x7f\x00", 2, 1), "norm.weight": twos,
	}.convert(t, options{To: codec.E4M3FNUZ}))
	assert.Equal(t, arrays{
		"a.weight": {"F8_E4M3FNUZ", shape{1, 6}, "\x01\x7e\x00\x80\x80\xfe"}, "a.weight_scale": four, "a.input_scale": four, "k_scale": four,
		"b.weight": {"F8_E4M3FNUZ", ones.shape, ones.data}, "b.weight_scale": octets("\x80\x01", 2, 1), "norm.weight": twos,
	}, out)

	for want, in := range map[string]arrays{
		"too large to double": {"a.weight": ones, "a.weight_scale": numbers(codec.F16, shape{1}, 40000)},
		"e4m3fnuz already":    out,
		"no lossless form":    nvfp4("weight_packed", "weight_global_scale"),
	} {
		_, err := in.convert(t, options{To: codec.E4M3FNUZ})
		assert.ErrorContains(t, err, want)
	}
}

func TestScaleInAQuantizerModuleIsNotIgnored(t *testing.T) {
	_, err := arrays{"a.weight": ones, "a.weight_quantizer.scale": two}.convert(t, toBF16)
	assert.ErrorContains(t, err, `beside "a.weight_quantizer.scale"`)
}

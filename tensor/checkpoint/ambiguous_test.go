package checkpoint_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func assertAsksForScheme(t *testing.T, err error, naming string) {
	t.Helper()
	if advice, ok := errors.AsType[*checkpoint.Advice](err); assert.True(t, ok, "%s: %v", naming, err) {
		assert.Equal(t, "Scheme", advice.Option)
		assert.ErrorContains(t, err, naming)
	}
}

func TestLearnedScalesStay(t *testing.T) {
	learned := arrays{
		"head.output_scale": two, "head.weight": twos, "attn.q_scale": numbers(codec.BF16, shape{8, 1, 64}, 3), "output_scale": two,
		"pool.k_scale": two, "mixed.q_scale": numbers(codec.BF16, shape{8, 1, 64}, 3),
	}
	in := learned.with("mixed.up.weight", ones).with("mixed.up.weight_scale", two).with("mixed.k_scale", numbers(codec.F32, shape{8, 1, 1}, 2))
	assert.Equal(t, learned.with("mixed.up.weight", twos), must(in.convert(t, toBF16)))
	relabelled := must(in.convert(t, options{To: codec.E4M3FNUZ}))
	assert.Subset(t, relabelled, learned.with("mixed.k_scale", numbers(codec.F32, shape{8, 1, 1}, 4)))
}

func TestAWideWeightWithAScaleIsRefused(t *testing.T) {
	for weight, scale := range map[string]string{
		"b.weight": "b.weight_scale_inv", "c.weight": "c.weight_scale", "d.weight": "d.scale_weight", "experts.up_proj": "experts.up_proj_scale_inv",
	} {
		in := files{"in": arrays{"a.weight": ones, "a.weight_scale_inv": two, weight: twos, scale: two}.file()}
		_, err := in.convert(t, "in", toBF16)
		assertAsksForScheme(t, err, scale)
		assert.Equal(t, arrays{"a.weight": twos, weight: twos, scale: two}.file(), must(in.convertAs(t, "plain", "in", toBF16))["out"])
	}
}

// float8Layers has the given number of layers that fill the format's range, and of
// layers that do not.
func float8Layers(f codec.Format, stretched, plain int) arrays {
	quarter := map[codec.Format]float64{codec.E4M3FN: 112, codec.E5M2: 14336, codec.E4M3FNUZ: 60}[f]
	layers := arrays{}
	for i := range stretched + plain {
		largest := quarter * 0.85
		if i >= plain {
			largest = -quarter
		}
		layers[fmt.Sprintf("l%d.weight", i)] = numbers(f, shape{2, 2}, 1, 1, 1, largest)
		layers[fmt.Sprintf("l%d.bias", i)] = numbers(f, shape{2}, 1)
	}
	return layers
}

func TestCodesWithoutAKnownScaleAreRefused(t *testing.T) {
	for _, f := range []codec.Format{codec.E4M3FN, codec.E5M2, codec.E4M3FNUZ} {
		in := files{"in": float8Layers(f, 3, 2).file()}
		_, err := must(open(t, in.fs(), "in")).Plan("out", toBF16)
		assertAsksForScheme(t, err, "most such matrices")
		assert.Equal(t, numbers(codec.BF16, shape{2}, 1), parse(must(in.convertAs(t, "plain", "in", toBF16))["out"])["l4.bias"])

		_, err = float8Layers(f, 2, 2).convert(t, toBF16)
		assert.NoError(t, err)
	}
	for _, name := range []string{"l5.alpha", "l5_scale", "l5.quantizer.s"} {
		_, err := float8Layers(codec.E4M3FN, 1, 5).with(name, two).convert(t, toBF16)
		assertAsksForScheme(t, err, name)
		_, err = float8Layers(codec.E4M3FN, 0, 6).with(name, two).convert(t, toBF16)
		assert.NoError(t, err)
	}
	_, err := arrays{"experts.up_proj": numbers(codec.E4M3FN, shape{2, 2, 2}, 448)}.convert(t, toBF16)
	assertAsksForScheme(t, err, "experts.up_proj")

	// The plain model does not outvote the one beside it.
	_, err = files{"t5.safetensors": float8Layers(codec.E4M3FN, 0, 5).file(), "x.safetensors": arrays{"x.weight": numbers(codec.E4M3FN, shape{1, 1}, 448)}.file()}.
		convert(t, ".", toBF16)
	assertAsksForScheme(t, err, "x.weight")
}

func TestOnlyASampleIsRead(t *testing.T) {
	const size = 4 << 20
	codes := strings.Repeat("\x38", size*3/4) + strings.Repeat("\x7e", size/4)
	fsys, read := countReads(files{"in": arrays{"a.weight": {"F8_E4M3", shape{size / 1024, 1024}, codes}}.file()}.fs())
	_, err := must(open(t, fsys, "in")).Plan("out", toBF16)
	assertAsksForScheme(t, err, "a.weight")
	assert.Less(t, read.Load(), int64(size/32))
}

func TestModelOptsNamesNeedProof(t *testing.T) {
	weights, want := nvfp4("weight", "weight_scale_2"), arrays{"a.weight": numbers(codec.BF16, shape{1, 16}, 2, 4)}
	const config = `{"quant_method":"modelopt","quant_algo":"NVFP4"}`
	beside := files{"config.json": `{"quantization_config":` + config + `}`}
	folder := func(file string, others files) files {
		in := files{"m.safetensors": file}
		maps.Copy(in, others)
		return in
	}
	embedded := weights.fileWith(map[string]string{"quantization_config": config})
	for _, in := range []files{
		folder(weights.file(), nil), folder(weights.file(), files{"config.json": `{"num_layers":1}`}), folder(embedded, nil), folder(embedded, beside),
	} {
		_, err := in.convert(t, "m.safetensors", toBF16)
		assertAsksForScheme(t, err, "ambiguous")
		_, err = in.convertAs(t, "comfy", "m.safetensors", toBF16)
		assert.ErrorContains(t, err, "named like NVFP4 (ComfyUI)", "its scales are not tiled")
		assert.Equal(t, want, parse(must(in.convertAs(t, "modelopt", "m.safetensors", toBF16))["out"]))
	}
	for _, proof := range []files{beside, {"hf_quant_config.json": `{"producer":{"name":"modelopt"},"quantization":{"quant_algo":"NVFP4"}}`}} {
		assert.Equal(t, want, parse(must(folder(weights.file(), proof).convert(t, "m.safetensors", toBF16))["out"]))
	}
}

func TestASchemeMustApply(t *testing.T) {
	in := files{"in": arrays{"a.weight": ones, "a.weight_scale": two}.file()}
	for _, scheme := range []checkpoint.Scheme{"plain", "modelopt", "comfy"} {
		_, err := in.convertAs(t, scheme, "in", toBF16)
		assertAsksForScheme(t, err, "no tensor here")
	}
	_, err := in.convertAs(t, "ltx", "in", toBF16)
	assert.ErrorContains(t, err, "unknown scheme")
	_, err = files{"in": arrays{"a.weight": ones, "a.power": {"F8_E8M0", shape{1, 1}, "\x7f"}}.file()}.convertAs(t, "plain", "in", toBF16)
	assert.ErrorContains(t, err, "a.power")
}

func TestABlankMarkerIsNone(t *testing.T) {
	blank := marker("\x00\x00\x00\x00")
	in := arrays{"a.weight": ones, "a.weight_scale": two, "a.comfy_quant": marker(`{"format":"float8_e4m3fn"}`), "b.weight": twos, "b.comfy_quant": blank}
	out, err := in.convert(t, toBF16)
	require.NoError(t, err)
	assert.Equal(t, arrays{"a.weight": twos, "b.weight": twos}, out)

	plain := arrays{"b.weight": twos, "b.comfy_quant": blank}
	assert.Equal(t, plain, must(plain.convert(t, toBF16)))
}

package checkpoint_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

func routerModel(weights, bias codec.Format) arrays {
	return arrays{"up.weight": numbers(weights, shape{8, 8}, 0.5), "router.bias": numbers(bias, shape{3}, 6.98, 7, 7.01)}
}

func TestANarrowModelKeepsItsWideTensors(t *testing.T) {
	for _, to := range []codec.Format{codec.BF16, codec.F16} {
		for _, wide := range []codec.Format{codec.F32, codec.F64} {
			in := routerModel(codec.BF16, wide)
			assert.Equal(t, routerModel(to, wide), must(in.convert(t, options{To: to})))
			assert.Equal(t, routerModel(to, to), must(in.convert(t, options{To: to, All: true})))
		}
	}
	in := routerModel(codec.BF16, codec.F64)
	assert.Equal(t, routerModel(codec.F32, codec.F64), must(in.convert(t, options{To: codec.F32})))
	assert.Equal(t, routerModel(codec.E5M2, codec.F64), must(in.convert(t, options{To: codec.E5M2, Scale: "none"})))

	var keptWide []string
	for step := range must(must(open(t, files{"in": in.file()}.fs(), "in")).Plan("out", toBF16)).Steps() {
		if step.KeptWide {
			keptWide = append(keptWide, step.Input.Name)
		}
	}
	assert.Equal(t, []string{"router.bias"}, keptWide)
}

func TestWideningAndArraysAreCastAsAsked(t *testing.T) {
	in := arrays{"up.weight": twos, "router.bias": two}
	assert.Equal(t, numbers(codec.F64, shape{1}, 2), must(in.convert(t, options{To: codec.F64}))["router.bias"])

	archive := must(write(t, must(open(t, files{"in": in.file()}.fs(), "in")), "x.npz", options{To: codec.F16}))
	assert.Equal(t, numbers(codec.BF16, shape{1}, 2), parse(must(archive.convert(t, "x.npz", toBF16))["out"])["router.bias"])
}

func TestAShardIsJudgedWithItsModel(t *testing.T) {
	in := files{first: arrays{"up.weight": twos}.file(), second: arrays{"router.bias": two}.file()}
	assert.Equal(t, in, must(in.convert(t, ".", options{To: codec.BF16})))
	assert.Equal(t, in[second], must(in.convert(t, second, toBF16))["out"])
}

func TestEachModelOfAFolderIsJudgedAlone(t *testing.T) {
	encoder := func(f codec.Format) string { return arrays{"embed.weight": numbers(f, shape{1, 2}, 2)}.file() }
	out := must(files{
		"transformer/m.safetensors":      arrays{"a.weight": ones, "a.weight_scale": two, "a.bias": two}.file(),
		"transformer/codec.safetensors":  encoder(codec.F32),
		"text_encoder/model.safetensors": encoder(codec.F32), "text_encoder/config.json": `{"dtype": "float32"}`,
	}.convert(t, ".", toBF16))
	assert.Equal(t, files{
		"transformer/m.safetensors":      arrays{"a.weight": twos, "a.bias": two}.file(),
		"transformer/codec.safetensors":  encoder(codec.BF16),
		"text_encoder/model.safetensors": encoder(codec.BF16), "text_encoder/config.json": `{"dtype": "bfloat16"}`,
	}, out)
}

func TestATensorMayNotLoseAllItsValues(t *testing.T) {
	const long = 300_000 // elements, which take several pieces
	tiny := numbers(codec.F32, shape{long}, 1e-9, -1e-9)
	for name, in := range map[string]arrays{
		"cast":        {"a.weight": tiny},
		"from f64":    {"a.weight": numbers(codec.F64, shape{2}, 1e-300)},
		"late":        {"a.weight": {"F32", tiny.shape, numbers(codec.F32, shape{long - 1}, 0).data + tiny.data[:4]}},
		"dequantized": {"a.weight": ones, "a.weight_scale": numbers(codec.F32, shape{1}, 1e-9)},
	} {
		_, err := in.convert(t, options{To: codec.F16})
		assert.ErrorContains(t, err, `tensor "a.weight": all its values are too small for f16`, name)
		assert.Len(t, must(in.convert(t, options{To: codec.F16, Overflow: codec.Saturate})), 1, name)
	}
	for _, harmless := range []array{
		numbers(codec.F32, shape{4}, 0, math.Copysign(0, -1)),
		{"F32", tiny.shape, tiny.data[4:] + two.data},
	} {
		_, err := arrays{"a": harmless}.convert(t, options{To: codec.F16})
		assert.NoError(t, err)
	}
}

func TestAPlainCastListsItsLosses(t *testing.T) {
	in := files{"in": arrays{"tiny": numbers(codec.F32, shape{2}, 1e-5), "two": two}.file()}
	plan := must(must(open(t, in.fs(), "in")).Plan(filepath.Join(t.TempDir(), "out"), options{To: codec.E4M3FN, Scale: "none"}))
	require.NoError(t, plan.Write(t.Context()))
	assert.Equal(t, []string{`in: all values of tensor "tiny" became zeros`}, plan.Notes())
}

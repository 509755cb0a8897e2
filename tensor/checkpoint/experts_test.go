package checkpoint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

const experts = "model.language_model.layers.0.mlp.experts"

// stack returns matrices 128 wide whose n-th block, in the order of the data, needs the scale 2^n.
func stack(count, rows int64) array {
	a := array{dtype: "BF16", shape: shape{count, rows, 128}}
	for n := range count * rows / 128 {
		a.data += numbers(codec.BF16, shape{128, 128}, float64(int(448)<<n), float64(int(-3)<<n)).data
	}
	return a
}

func fusedLayer() arrays {
	return arrays{
		experts + ".gate_up_proj": stack(2, 256), experts + ".down_proj": stack(2, 128),
		"model.language_model.layers.0.self_attn.o_proj.weight": matrix(2, 4),
	}
}

func TestStacksNeedALoaderThatComputesInFP8(t *testing.T) {
	in := folderOf("qwen3_vl_moe", fusedLayer())
	out := must(in.convert(t, ".", toBlockFP8))
	assert.Len(t, out.inFloat8(), 1)
	assert.Contains(t, out.list("modules_to_not_convert"), experts)
	assert.Equal(t, checkpoint.Coverage{Parameters: 6<<14 + 8, Quantized: 8, NeedFP8: 6 << 14}, in.plan(t, toBlockFP8).Coverage())
	assert.Len(t, must(in.convert(t, ".", toChannelFP8)).inFloat8(), 1)

	for _, loader := range []checkpoint.Loader{checkpoint.LoaderFP8, checkpoint.LoaderCustom} {
		out = must(in.convert(t, ".", withLoader(toBlockFP8, loader)))
		tensors := parse(out["model.safetensors"])
		assert.Equal(t, numbers(codec.E4M3FN, shape{2, 256, 128}, 448, -3), tensors[experts+".gate_up_proj"])
		assert.Equal(t, numbers(codec.F32, shape{2, 2, 1}, 1, 2, 4, 8), tensors[experts+".gate_up_proj_scale_inv"])
		assert.NotContains(t, out["config.json"], "experts")
		assert.Equal(t, in, must(out.convert(t, ".", toBF16)))

		_, err := in.convert(t, ".", keeping(withLoader(toBlockFP8, loader), "*.down_proj"))
		assertAdvises(t, err, "Keep", "into one layer")
	}
}

func TestQuantizedStacksAreDescribedAndCompared(t *testing.T) {
	in := folderOf("qwen3_vl_moe", fusedLayer())
	out := must(open(t, must(in.convert(t, ".", withLoader(toBlockFP8, checkpoint.LoaderFP8))).fs(), "."))
	assert.Contains(t, out.Files()[0].Tensors,
		checkpoint.Tensor{Name: experts + ".down_proj", Type: "e4m3fn", Shape: shape{2, 128, 128}, Size: 2 << 14, Scheme: "block FP8"})
	differences := must(checkpoint.Diff(t.Context(), must(open(t, in.fs(), ".")), out, device.CPU{}))
	assert.Len(t, differences, 3)
	for _, d := range differences {
		assert.True(t, d.Same(), d)
	}
}

func TestStacksAreSplitWhereLoadersTakeSingleExperts(t *testing.T) {
	in := folderOf("qwen3_5_moe", fusedLayer())
	for _, o := range []options{toBlockFP8, toChannelFP8} {
		out := must(in.convert(t, ".", o))
		assert.Len(t, out.inFloat8(), 7)
		back := parse(must(out.convert(t, ".", toBF16))["model.safetensors"])
		var gateUp, down string
		for expert := range 2 {
			name := fmt.Sprint(experts, ".", expert, ".")
			gateUp += back[name+"gate_proj.weight"].data + back[name+"up_proj.weight"].data
			down += back[name+"down_proj.weight"].data
			assert.Equal(t, shape{128, 128}, back[name+"up_proj.weight"].shape)
		}
		assert.Equal(t, stack(2, 256).data, gateUp)
		assert.Equal(t, stack(2, 128).data, down)
	}
	both := fusedLayer().and(arrays{experts + ".0.up_proj.weight": matrix(128, 128)})
	_, err := folderOf("qwen3_5_moe", both).convert(t, ".", toBlockFP8)
	assert.ErrorContains(t, err, "needs the name")
}

func TestExpertsThatNoLoaderQuantizesAreListed(t *testing.T) {
	in := folderOf("gpt_oss", arrays{
		"model.layers.0.mlp.experts.down_proj": stack(1, 128), "model.layers.0.mlp.experts.down_proj_bias": twos,
		"model.layers.0.self_attn.o_proj.weight": twos,
	})
	out := must(in.convert(t, ".", withLoader(toBlockFP8, checkpoint.LoaderFP8)))
	assert.Len(t, out.inFloat8(), 1)
	assert.Contains(t, out.list("modules_to_not_convert"), "model.layers.0.mlp.experts")
}

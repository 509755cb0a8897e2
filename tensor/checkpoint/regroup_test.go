package checkpoint_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// Part of a PyTorch training checkpoint becomes a folder of safetensors shards.
func ExampleCheckpoint_Plan_reshard() {
	model, err := checkpoint.Open(context.Background(), "../../testdata/pytorch/state.pt", checkpoint.OpenOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()
	plan, err := model.Plan("weights", checkpoint.Options{Only: []string{"model.*"}, MaxShardSize: 24})
	if err != nil {
		log.Print(err)
		return
	}
	for step := range plan.Steps() { // plan.Write would write them
		fmt.Println(step.File, step.Input.Name)
	}
	fmt.Println(plan.OtherFiles())
	// Output:
	// model-00001-of-00002.safetensors model.bias
	// model-00002-of-00002.safetensors model.weight
	// [model.safetensors.index.json]
}

const shard1, shard2 = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"

var (
	onesFP8  = numbers(codec.E4M3FN, shape{2, 32}, 1)
	scaleOf2 = numbers(codec.F32, shape{1}, 2)
	// scaledApart has a weight whose scale lies in the other shard.
	scaledApart = files{
		shard1:           arrays{"a.weight": onesFP8, "b.weight": twos}.fileWith(formatPT),
		shard2:           arrays{"a.weight_scale": scaleOf2, "c.weight": twos}.fileWith(formatPT),
		indexName:        `{"metadata":{"total_parameters":193},"weight_map":{"a.weight":"` + shard1 + `","c.weight":"` + shard2 + `"}}`,
		"tokenizer.json": "{}",
	}
	scaledA = arrays{"a.weight": onesFP8, "a.weight_scale": scaleOf2}
)

func (f files) merge(t *testing.T, o options) (string, error) {
	t.Helper()
	out, err := write(t, must(open(t, f.fs(), ".")), "out.safetensors", o)
	return out["out.safetensors"], err
}

func TestOnlyTakesScalesAlong(t *testing.T) {
	only := options{Only: []string{"a.weight"}}
	assert.Equal(t, scaledA.fileWith(formatPT), must(scaledApart.merge(t, only)))
	assert.Equal(t, scaledA.fileWith(formatPT), must(scaledApart.convert(t, shard1, only))["out"])
	only.To = codec.BF16
	assert.Equal(t, arrays{"a.weight": twos}.fileWith(formatPT), must(scaledApart.merge(t, only)))
	assert.Equal(t, files{"model.safetensors": arrays{"a.weight": twos}.fileWith(formatPT), "tokenizer.json": "{}"}, must(scaledApart.convert(t, ".", only)))

	out := must(scaledApart.convert(t, ".", options{Only: []string{"b.*", "c.*"}}))
	assert.JSONEq(t, `{"metadata":{"total_parameters":128,"total_size":256},"weight_map":{"b.weight":"`+shard1+`","c.weight":"`+shard2+`"}}`, out[indexName])

	for pattern, want := range map[string]string{"a": "matches no tensor", "*_scale": "without its weight", "[": "not a glob"} {
		_, err := scaledApart.merge(t, options{Only: []string{"b.weight", pattern}})
		assert.ErrorContains(t, err, want)
	}
}

func TestEachSchemeSurvivesSelection(t *testing.T) {
	in := files{"in": testdata("checkpoints/schemes.safetensors")}
	for name, want := range parse(testdata("checkpoints/schemes.bf16.safetensors")) {
		declared := checkpoint.SchemeModelOpt
		part := must(in.convertAs(t, declared, "in", options{Only: []string{name}}))
		if name != "modelopt.weight" {
			declared = ""
		}
		out, err := part.convertAs(t, declared, "out", options{To: codec.BF16, All: true})
		require.NoError(t, err, name)
		if want.dtype == "BF16" {
			assert.Equal(t, arrays{name: want}, parse(out["out"]), name)
		}
	}
}

func TestReshard(t *testing.T) {
	out := must(scaledApart.convert(t, ".", options{MaxShardSize: 200}))
	assert.Equal(t, scaledA.with("b.weight", twos).fileWith(formatPT), out[shard1])
	assert.Equal(t, arrays{"c.weight": twos}.fileWith(formatPT), out[shard2])
	assert.JSONEq(t, `{"metadata":{"total_parameters":193,"total_size":324},"weight_map":{"a.weight":"`+shard1+`","a.weight_scale":"`+shard1+
		`","b.weight":"`+shard1+`","c.weight":"`+shard2+`"}}`, out[indexName])

	whole := scaledA.with("b.weight", twos).with("c.weight", twos).fileWith(formatPT)
	assert.Equal(t, files{"model.safetensors": whole, "tokenizer.json": "{}"}, must(scaledApart.convert(t, ".", options{MaxShardSize: 324})))
	assert.Equal(t, whole, must(scaledApart.merge(t, options{})))
	assert.Equal(t, whole, must(must(scaledApart.convert(t, ".", options{MaxShardSize: 1})).merge(t, options{})))
}

func TestReshardNamesFilesAsLoadersDo(t *testing.T) {
	pair := arrays{"a": twos, "b": twos}.file()
	names := func(f files, in string) []string {
		return slices.Sorted(maps.Keys(must(f.convert(t, in, options{MaxShardSize: 128}))))
	}
	assert.Equal(t, []string{shard1, shard2, indexName}, names(files{"weights.safetensors": pair}, "weights.safetensors"))
	assert.Equal(t, []string{
		"adapter_model.safetensors", "unet/diffusion_pytorch_model.fp16-00001-of-00002.safetensors",
		"unet/diffusion_pytorch_model.fp16-00002-of-00002.safetensors", "unet/diffusion_pytorch_model.safetensors.index.fp16.json",
	}, names(files{"adapter_model.safetensors": pair, "unet/diffusion_pytorch_model.fp16.safetensors": pair}, "."))
}

func TestReshardInParts(t *testing.T) {
	o, out := options{To: codec.BF16, MaxShardSize: 128}, filepath.Join(t.TempDir(), "out")
	plan := func() *checkpoint.Plan { return must(must(open(t, scaledApart.fs(), ".")).Plan(out, o)) }
	shards := plan().Shards()
	require.Len(t, shards, 3)
	for _, name := range shards {
		require.Error(t, plan().Finish(t.Context()))
		require.NoError(t, plan().WriteShard(t.Context(), name))
	}
	require.NoError(t, plan().Finish(t.Context()))
	assert.Equal(t, must(scaledApart.convert(t, ".", o)), readFolder(t, out))
}

func TestWhatWeCannotReadCanStillBeResharded(t *testing.T) {
	awq := files{"model.safetensors": arrays{"a.qweight": numbers(codec.I32, shape{2, 2}, 1), "a.scales": twos}.file()}
	assert.Len(t, must(awq.convert(t, ".", options{MaxShardSize: 128})), 3)
	_, err := awq.merge(t, options{})
	assert.ErrorContains(t, err, "AWQ")
}

func TestMergeLosesAndMixesNothing(t *testing.T) {
	one := arrays{"a.weight": twos}
	parts := files{"unet/model.safetensors": one.file(), "vae/model.safetensors": one.with("b", twos).file()}
	assert.Equal(t, one.file(), must(parts.merge(t, options{Only: []string{"unet/*"}})))
	blocks := files{"model.safetensors": inBlocksOf100.file(), "config.json": `{"quantization_config":` + blocksOf100 + `}`}
	assert.Equal(t, fromBlocksOf100.file(), must(blocks.merge(t, toBF16)))
	assert.Equal(t, []checkpoint.Skipped{{Name: "config.json", Reason: "a single file has no place for it"}},
		must(must(open(t, blocks.fs(), ".")).Plan("x.safetensors", toBF16)).Skipped())

	withMetadata := func(key string) files {
		return files{shard1: one.fileWith(map[string]string{key: "1", "x": "y"}), shard2: arrays{"b": twos}.fileWith(map[string]string{key: "2"})}
	}
	assert.Equal(t, one.with("b", twos).fileWith(map[string]string{"x": "y"}), must(withMetadata("part").merge(t, options{})))
	for want, in := range map[string]files{"holds 2 models": parts, "without the folder's config": blocks, "differ in the metadata": withMetadata("config")} {
		_, err := in.merge(t, options{})
		assert.ErrorContains(t, err, want)
	}
	for _, o := range []options{{Only: []string{"a.weight"}}, {MaxShardSize: 1}} {
		_, err := blocks.convert(t, "model.safetensors", o)
		assert.ErrorContains(t, err, "without the folder's config")
	}
	_, err := files{"model.safetensors": one.file(), "config.json": "{}"}.merge(t, options{To: codec.E4M3FN, Scale: checkpoint.ScaleChannel, Loader: checkpoint.LoaderCustom})
	assert.ErrorContains(t, err, "loaders learn of the new scales")
}

func TestLayoutOptionsThatDoNothingAreRefused(t *testing.T) {
	sideFiles := files{"a.safetensors": arrays{"a": twos}.file(), "b.safetensors": arrays{"b": twos}.file()}
	for _, c := range []struct {
		files         files
		in, out, want string
		o             options
	}{
		{scaledApart, ".", "out", "only be a copy", options{}},
		{scaledApart, ".", "out", "nothing to scale", options{MaxShardSize: 1, Keep: []string{"*"}}},
		{scaledApart, ".", "out", "cannot have -1 bytes", options{MaxShardSize: -1}},
		{scaledApart, ".", "out.safetensors", "names a file", options{MaxShardSize: 1}},
		{scaledApart, ".", "out.safetensors", "no place for twins", options{CopyTwins: true}},
		{scaledApart, ".", "model.bin", "cannot write .bin", toBF16},
		{scaledApart, shard1, "out", "one shard of a model", options{MaxShardSize: 1}},
		{sideFiles, ".", "out", "none of its files", options{MaxShardSize: 1}},
	} {
		_, err := write(t, must(open(t, c.files.fs(), c.in)), c.out, c.o)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestBlocksLargerThanTheMatrixMerge(t *testing.T) {
	in := files{
		"m.safetensors": arrays{"a.weight": numbers(codec.E4M3FN, shape{256, 64}, 1), "a.weight_scale_inv": numbers(codec.F32, shape{2, 1}, 2)}.file(),
		"config.json":   `{"quantization_config":{"quant_method":"fp8","weight_block_size":[128,128]}}`,
	}
	assert.Equal(t, in["m.safetensors"], must(write(t, must(open(t, in.fs(), ".")), "out.safetensors", options{}))["out.safetensors"])
}

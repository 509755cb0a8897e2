package checkpoint_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

const (
	first     = "model-00001-of-00002.safetensors"
	second    = "model-00002-of-00002.safetensors"
	indexName = "model.safetensors.index.json"
)

// sharded has a scale in another shard than its weight.
func sharded() files {
	return files{
		first:  arrays{"a.weight": ones}.file(),
		second: arrays{"a.weight_scale_inv": two, "b.weight": ones, "b.weight_scale_inv": two}.file(),
		indexName: `{
  "metadata": {
    "total_size": 136
  },
  "weight_map": {
    "a.weight": "` + first + `",
    "a.weight_scale_inv": "` + second + `",
    "b.weight": "` + second + `",
    "b.weight_scale_inv": "` + second + `"
  }
}
`,
		"config.json": `{"limit": [0.0, Infinity], "quantization_config": {"quant_method": "fp8"}, "torch_dtype": "float16",` +
			` "text_config": {"dtype": "float16", "quantization_config": {"quant_method": "fp8"}}}`,
	}
}

func dequantized() files {
	return files{
		first: arrays{"a.weight": twos}.file(), second: arrays{"b.weight": twos}.file(),
		indexName: `{
  "metadata": {
    "total_size": 256
  },
  "weight_map": {
    "a.weight": "` + first + `",
    "b.weight": "` + second + `"
  }
}
`,
		"config.json": `{"limit": [0.0, Infinity], "torch_dtype": "bfloat16", "text_config": {"dtype": "bfloat16"}}`,
	}
}

func TestFolder(t *testing.T) {
	in, want := sharded(), dequantized()
	for _, name := range []string{"tokenizer.json", ".gitattributes", "training_args.bin", "head.pt", "dense/pytorch_model.bin", "original/params.json", "empty"} {
		in[name], want[name] = strings.TrimPrefix(name, "empty"), strings.TrimPrefix(name, "empty")
	}
	skipped := []string{
		".git/HEAD", ".cache/x", "._" + first, "pytorch_model-00001-of-00002.bin", "pytorch_model.bin.index.json",
		"consolidated.safetensors", "original/consolidated.00.pth", "original/model.safetensors", "onnx/model.onnx", "hf_quant_config.json",
	}
	for _, name := range skipped {
		in[name] = "x"
	}
	assert.Equal(t, want, must(in.convert(t, ".", toBF16)))
	assert.Len(t, must(must(open(t, in.fs(), ".")).Plan("out", toBF16)).Skipped(), len(skipped))
}

func TestComponentsAndVariantsStayApart(t *testing.T) {
	in, want := files{}, files{}
	for name, content := range sharded() {
		in["transformer/"+name], want["transformer/"+name] = content, dequantized()[name]
	}
	plain := files{"vae/m.safetensors": arrays{"a.weight": twos}.file(), "vae/config.json": `{"dtype": "bfloat16"}`, "model_index.json": "{}"}
	maps.Copy(in, plain)
	maps.Copy(want, plain)
	in["vae/m.fp16.safetensors"] = arrays{"a.weight": numbers(codec.I8, shape{1}, 1)}.file()
	want["vae/m.fp16.safetensors"] = in["vae/m.fp16.safetensors"]
	assert.Equal(t, want, must(in.convert(t, ".", toBF16)))
}

func TestOneShardFindsItsScales(t *testing.T) {
	for _, without := range []string{"", indexName} {
		in := sharded()
		delete(in, without)
		delete(in, "config.json")
		for _, name := range []string{first, second} {
			assert.Equal(t, dequantized()[name], must(in.convert(t, name, toBF16))["out"])
			assert.Equal(t, dequantized()[name], must(in.convert(t, ".", toBF16))[name])
		}
		delete(in, second)
		_, err := in.convert(t, first, toBF16)
		assert.ErrorContains(t, err, "missing shard")
		_, err = in.convert(t, ".", toBF16)
		assert.ErrorContains(t, err, "download")
	}
}

func TestBrokenFolders(t *testing.T) {
	index := func(old, text string) files {
		return files{indexName: strings.Replace(sharded()[indexName], old, text, 1)}
	}
	for _, c := range []struct {
		want    string
		changes files
	}{
		{"outside the folder", index(first, "../"+first)},
		{"outside the folder", index(first, "/"+first)},
		{"outside the folder", index(first, `..\\x`)},
		{`"c.weight" is not in`, index("b.weight", "c.weight")},
		{"no weight_map", index("weight_map", "map")},
		{"line 4", index("136", "136,")},
		{"config.json: line 1", files{"config.json": "version https://git-lfs"}},
		{second + ": this is a Git LFS pointer", files{second: "version https://git-lfs.github.com"}},
		{"name one of the folders in snapshots", files{"blobs/0a": "x", "snapshots/1b/config.json": "{}"}},
		{"is in both", files{first: sharded()[second]}},
	} {
		in := sharded()
		maps.Copy(in, c.changes)
		_, err := in.convert(t, ".", toBF16)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestCacheOfLinks(t *testing.T) {
	root := t.TempDir()
	blobs, snapshot := filepath.Join(root, "blobs"), filepath.Join(root, "snapshot")
	require.NoError(t, os.CopyFS(blobs, sharded().fs()))
	require.NoError(t, os.Mkdir(snapshot, 0o777))
	for name := range sharded() {
		if os.Symlink(filepath.Join(blobs, name), filepath.Join(snapshot, name)) != nil {
			t.Skip("this system makes no symbolic links")
		}
	}
	c := must(checkpoint.Open(t.Context(), snapshot, checkpoint.OpenOptions{}))
	defer c.Close()
	assert.Equal(t, dequantized(), must(write(t, c, "out", toBF16)))
	for _, out := range []string{blobs, snapshot, filepath.Join(snapshot, "sub"), root} {
		plan := must(c.Plan(out, options{To: codec.BF16, Force: true}))
		assert.ErrorContains(t, plan.Write(t.Context()), "the input")
		if out != root {
			assert.ErrorContains(t, plan.WriteShard(t.Context(), first), "the input")
		}
	}
	assert.Equal(t, sharded(), readFolder(t, snapshot))

	require.NoError(t, os.Symlink(".", filepath.Join(snapshot, "loop")))
	_, err := checkpoint.Open(t.Context(), snapshot, checkpoint.OpenOptions{})
	assert.ErrorContains(t, err, "circle")
}

func TestShardsOnTheirOwn(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "out")
	replan := func(to codec.Format) *checkpoint.Plan {
		return must(must(open(t, sharded().fs(), ".")).Plan(out, options{To: to, Force: true}))
	}
	require.NoError(t, replan(codec.BF16).WriteShard(t.Context(), second))
	assert.ErrorIs(t, replan(codec.BF16).Finish(t.Context()), os.ErrNotExist)
	require.NoError(t, replan(codec.F16).WriteShard(t.Context(), first))
	assert.ErrorContains(t, replan(codec.BF16).Finish(t.Context()), "write it again")
	for range 2 {
		require.NoError(t, replan(codec.BF16).WriteShard(t.Context(), first))
		require.NoError(t, replan(codec.BF16).Finish(t.Context()))
	}
	assert.Equal(t, dequantized(), readFolder(t, out))
}

func TestAPlanDoesNotHoldItsIndex(t *testing.T) {
	const tensors, nameSize = 200, 10_000
	in, weightMap := arrays{}, map[string]string{}
	for i := range tensors {
		name := fmt.Sprint(strings.Repeat("w", nameSize), i)
		in[name], weightMap[name] = twos, "model.safetensors"
	}
	index := must(json.Marshal(map[string]map[string]string{"weight_map": weightMap}))
	c := must(open(t, files{"model.safetensors": in.file(), "model.safetensors.index.json": string(index)}.fs(), "."))
	liveBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := liveBytes()
	plan := must(c.Plan("out", toBF16))
	assert.Less(t, liveBytes()-before, tensors*nameSize/2)
	assert.Greater(t, plan.Size(), int64(2*tensors*nameSize))
}

package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

func TestMain(m *testing.M) {
	beam.Init()
	os.Exit(m.Run())
}

// newModel writes three shards of float32 weights, with an index and a config.
func newModel(t *testing.T, magnitude float32) string {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	write := func(name string, data []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o666))
	}
	weightMap := map[string]string{}
	for i := range 3 {
		shard, name := fmt.Sprintf("model-%05d-of-00003.safetensors", i+1), fmt.Sprintf("model.layers.%d.mlp.up_proj.weight", i)
		weights := make([]float32, 256*384)
		for k := range weights {
			weights[k] = magnitude * float32(random.NormFloat64())
		}
		header := fmt.Sprintf(`{%q:{"dtype":"F32","shape":[256,384],"data_offsets":[0,%d]}}`, name, 4*len(weights))
		file, err := codec.Append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), weights, codec.F32)
		require.NoError(t, err)
		write(shard, file)
		weightMap[name] = shard
	}
	index, err := json.Marshal(map[string]map[string]string{"weight_map": weightMap})
	require.NoError(t, err)
	write("model.safetensors.index.json", index)
	write("config.json", []byte(`{"model_type": "llama", "torch_dtype": "float32"}`))
	return folder
}

func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = fmt.Sprintf("%x", sha256.Sum256(data))
		return err
	}))
	return files
}

// byCommand returns the files that bufcast convert writes.
func byCommand(t *testing.T, input string, flags ...string) map[string]string {
	output := filepath.Join(t.TempDir(), "out")
	args := append([]string{"run", "-C", "../..", "./cmd/bufcast", "convert", input, "-o", output}, flags...)
	messages, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	require.NoError(t, err, string(messages))
	files := contents(t, output)
	require.Len(t, files, 5)
	return files
}

func newJob(t *testing.T, input, to string) Job {
	return Job{Input: input, Output: filepath.Join(t.TempDir(), "out"), To: to, Overflow: "error"}
}

func TestOutputEqualsTheCommands(t *testing.T) {
	quantize := newJob(t, newModel(t, 0.02), "e4m3fn")
	quantize.Scale, quantize.Keep = "block", []string{"*.1.*"}
	require.NoError(t, run(t.Context(), quantize))
	assert.Equal(t, byCommand(t, quantize.Input, "--to", "e4m3fn", "--scale", "block", "--keep", "*.1.*"), contents(t, quantize.Output))

	widen := newJob(t, quantize.Output, "bf16")
	require.NoError(t, run(t.Context(), widen))
	assert.Equal(t, byCommand(t, widen.Input, "--to", "bf16"), contents(t, widen.Output))

	assert.ErrorContains(t, run(t.Context(), widen), "exists")
}

func TestFromBucketToBucket(t *testing.T) {
	input, output := newModel(t, 0.02), t.TempDir()
	j := Job{Input: "file://" + input, Output: "file://" + output + "?metadata=skip", To: "bf16", Overflow: "error"}
	require.NoError(t, run(t.Context(), j))
	assert.Equal(t, byCommand(t, input, "--to", "bf16"), contents(t, output))
	assert.ErrorContains(t, run(t.Context(), j), "exists")

	output = t.TempDir()
	j = Job{Input: newModel(t, 1e6), Output: "file://" + output, To: "f16", Overflow: "error"}
	assert.ErrorContains(t, run(t.Context(), j), "up_proj.weight")
	assert.Empty(t, contents(t, output))
}

func TestWorkersReadOneVersionOfTheInput(t *testing.T) {
	j := newJob(t, newModel(t, 0.02), "f16")
	shards, err := j.prepare(t.Context())
	require.NoError(t, err)
	require.NoError(t, os.Rename(filepath.Join(newModel(t, 0.03), shards[0]), filepath.Join(j.Input, shards[0])))
	assert.ErrorContains(t, (&writeShardFn{Job: j}).Setup(t.Context()), "has changed")
}

func TestEveryStepCanBeRetried(t *testing.T) {
	j := newJob(t, newModel(t, 0.02), "f16")
	shards, err := j.prepare(t.Context())
	require.NoError(t, err)
	require.Error(t, j.commit(t.Context()), "no shard has been written")

	var attempts sync.WaitGroup
	for range 3 {
		attempts.Go(func() {
			worker := writeShardFn{Job: j}
			assert.NoError(t, worker.Setup(t.Context()))
			for _, shard := range shards {
				_, err := worker.ProcessElement(t.Context(), shard)
				assert.NoError(t, err)
			}
			assert.NoError(t, worker.Teardown())
		})
	}
	attempts.Wait()
	require.NoError(t, os.WriteFile(filepath.Join(j.Staging, ".left-by-a-killed-worker"), nil, 0o666))
	assert.NoDirExists(t, j.Output)
	for range 2 {
		require.NoError(t, j.commit(t.Context()))
	}
	assert.Equal(t, byCommand(t, j.Input, "--to", "f16"), contents(t, j.Output))
}

func TestAFailedRunLeavesNoOutput(t *testing.T) {
	j := newJob(t, newModel(t, 1e6), "f16")
	assert.ErrorContains(t, run(t.Context(), j), "up_proj.weight")
	assert.NoDirExists(t, j.Output)

	j.Output = filepath.Join(j.Input, "inside")
	j.To = "bf16"
	before := contents(t, j.Input)
	assert.Error(t, run(t.Context(), j))
	assert.Equal(t, before, contents(t, j.Input))
}

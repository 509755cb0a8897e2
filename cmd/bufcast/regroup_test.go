package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const pickles = "../../testdata/pytorch/"

func TestReshardMergeAndSelect(t *testing.T) {
	shards, merged := filepath.Join(t.TempDir(), "shards"), filepath.Join(t.TempDir(), "merged.safetensors")
	require.Zero(t, bufcast(t, "", "convert", tinyModel, "-o", shards, "--max-shard-size", "12KB").status)
	assert.FileExists(t, filepath.Join(shards, "model-00003-of-00003.safetensors"))
	require.Zero(t, bufcast(t, "", "convert", shards, "-o", merged).status)
	assertSameFile(t, tinyModel, merged)
	assert.Contains(t, bufcast(t, "", "convert", shards, "-o", merged, "--force", "--only", "*norm*", "--only", "lm_head.*").messages, "6 tensors: 6 copied")

	for _, size := range []string{"0", "lots", "9EiB"} {
		assert.Equal(t, exitUsage, bufcast(t, "", "convert", tinyModel, "--dry-run", "--max-shard-size", size).status, size)
	}
	r := bufcast(t, "", "convert", tinyModel, "--dry-run")
	assert.Equal(t, exitUsage, r.status)
	assert.Contains(t, r.messages, "with --to")
}

func TestWhatIsNoTensorIsReported(t *testing.T) {
	assert.Regexp(t, `(?s)epoch \(not a tensor\): int 3\n.*never run: .*posix.system`, bufcast(t, "", "info", pickles+"state.pt").out)
	assert.Equal(t, "argparse.Namespace", gjson.Get(bufcast(t, "", "info", pickles+"state.pt", "--json").out, `files.0.non_tensors.#(name=="args").type`).Str)
	assert.Contains(t, bufcast(t, "", "convert", pickles+"state.pt", "--dry-run").messages, `"args" (argparse.Namespace)`)
}

func TestTolerance(t *testing.T) {
	rounded := checkpoints + "tiny.bf16.safetensors"
	for _, c := range []struct {
		other, tolerance string
		status           int
	}{
		{tinyModel, "0", 0}, {rounded, "0.004", 0}, {rounded, "0.001", exitFailure}, {rounded, "0", exitFailure},
		{pickles + "state.pt", "Inf", exitFailure}, {rounded, "-1", exitUsage}, {rounded, "NaN", exitUsage},
	} {
		r := bufcast(t, "", "diff", tinyModel, c.other, "--json", "--tolerance="+c.tolerance)
		assert.Equal(t, c.status, r.status, c)
		assert.Equal(t, c.status != exitUsage, gjson.Valid(r.out), c)
	}
}

package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type result struct {
	status        int
	out, messages string
}

// bufcast runs a command line in this process.
func bufcast(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, messages bytes.Buffer
	status := run(t.Context(), args, &console{strings.NewReader(stdin), &out, &messages})
	return result{status, out.String(), messages.String()}
}

func TestHelpShowsExamples(t *testing.T) {
	for _, args := range [][]string{nil, {"--help"}} {
		r := bufcast(t, "", args...)
		assert.Zero(t, r.status)
		assert.Contains(t, r.out, "bufcast convert model.safetensors")
	}
}

func TestUnknownFlagIsAUsageError(t *testing.T) {
	r := bufcast(t, "", "--nonsense")
	assert.Equal(t, exitUsage, r.status)
	assert.Contains(t, r.messages, "--nonsense")
	assert.Empty(t, r.out)
}

func TestEscape(t *testing.T) {
	assert.Equal(t, `größe \x1b[2J\n\u202e\xff\u009b "x"`, escape("größe \x1b[2J\n\u202e\xff\u009b \"x\""))
}

func TestFaultsOfTheOptionsAreUsageErrors(t *testing.T) {
	const convert, gguf = "convert " + tinyModel + " --dry-run ", "convert " + checkpoints + "little.gguf --dry-run -o out.gguf "
	for _, line := range []string{
		convert + "--to bf16 --scale block", convert + "--to nvfp4 --scale channel", convert + "--to e4m3fn", convert + "--to i32",
		convert + "--to nvfp4 -o out.npz", convert + "--to f16 -o out.pt", convert + "--to q4_k_m", convert + "--to f16 --type *=q8_0",
		convert + "--to f16 --loader fp8", convert + "--to f16 --copy-twins", convert + "--to int8 --all", convert + "--to f16 --keep nothing",
		convert + "--max-shard-size 1GB -o out.safetensors", convert + "--to f16 --from bf16", gguf + "--to e5m2", gguf + "--to q8_0 --all",
		"pixels --from rgb --to bgr --size 1x1 --srgb apply", "pixels --from r_uint8 --to gray --size 1x1",
	} {
		r := bufcast(t, "", strings.Fields(line)...)
		assert.Equal(t, exitUsage, r.status, "%s: %s", line, r.messages)
	}
	assert.Equal(t, exitFailure, bufcast(t, "", "convert", "missing.safetensors", "--to", "f16", "--dry-run").status)
}

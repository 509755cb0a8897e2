package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/npy"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

const (
	tinyModel   = "../../testdata/tiny.safetensors"
	checkpoints = "../../testdata/checkpoints/"
)

func assertSameFile(t *testing.T, want, got string) {
	t.Helper()
	a, errA := os.ReadFile(want)
	b, errB := os.ReadFile(got)
	require.NoError(t, errA)
	require.NoError(t, errB)
	assert.Equal(t, a, b)
}

func assertEmptyFolder(t *testing.T, folder string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestVersionNamesTheTier(t *testing.T) {
	assert.Contains(t, bufcast(t, "", "--version").out, "tier "+codec.Tier())
}

func TestConvert(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.safetensors")
	r := bufcast(t, "", "convert", tinyModel, "-o", out, "--to", "bf16")
	assert.Zero(t, r.status)
	assert.Empty(t, r.out)
	assert.Regexp(t, `^wrote .*: 17 KiB in .* \(21 tensors: 21 cast to bf16\)\n$`, r.messages)

	r = bufcast(t, "", "convert", tinyModel, "-o", out, "--to", "f16")
	assert.Equal(t, exitFailure, r.status)
	assert.Contains(t, r.messages, "--force")
	assert.Contains(t, bufcast(t, "", "convert", out, "-o", out, "--to", "f16", "--force").messages, "is the input")
	assert.Contains(t, bufcast(t, "", "convert", "-", "-o", out, "--to", "f16").messages, "not from standard input")
	assertSameFile(t, checkpoints+"tiny.bf16.safetensors", out)

	keep := []string{"convert", tinyModel, "-o", out, "--to", "f16", "--force", "--keep", "*{norm,head}*"}
	assert.Regexp(t, `"typo" matches no .* correct this --keep`, bufcast(t, "", append(keep, "--keep", "typo")...).messages)
	assertSameFile(t, checkpoints+"tiny.bf16.safetensors", out)
	assert.Contains(t, bufcast(t, "", keep...).messages, "15 cast to f16, 6 copied")

	// The six that were kept hold too few bytes to make it a model of F32.
	again := []string{"convert", out, "--to", "bf16", "--dry-run"}
	assert.Regexp(t, `(?s)norm.weight +f32 \S+ +keep wide.*15 cast to bf16, 6 kept wide, which --all would cast`, bufcast(t, "", again...).out)
	assert.Contains(t, bufcast(t, "", append(again, "--all")...).out, "21 cast to bf16")
}

func TestSchemeSettlesWhatIsAmbiguous(t *testing.T) {
	const in = checkpoints + "schemes.safetensors"
	for _, args := range [][]string{{"convert", in, "--to", "bf16", "--dry-run"}, {"diff", in, in}, {"info", in}, {"info", in, "--json"}} {
		r := bufcast(t, "", args...)
		assert.Contains(t, r.out+r.messages, "--scheme modelopt or --scheme comfy", args)
		r = bufcast(t, "", append(args, "--scheme", "modelopt")...)
		assert.Zero(t, r.status, args)
		assert.NotContains(t, r.out+r.messages, "ambiguous", args)
	}
	assert.Equal(t, exitUsage, bufcast(t, "", "info", in, "--scheme", "ltx").status)
}

func TestUntypedArraysOfTwoSizes(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	arrays := npy.NewArchiveWriter(&archive)
	for format, data := range map[codec.Format]string{codec.BF16: "\xc0\x3f", codec.E4M3FN: "\xc4"} { // 1.5 and −3
		w, err := arrays.Create(format.String(), format, nil)
		require.NoError(t, err)
		_, err = w.Write([]byte(data))
		require.NoError(t, err)
	}
	require.NoError(t, arrays.Close())
	require.NoError(t, os.WriteFile("in.npz", archive.Bytes(), 0o600))
	const convert = "convert in.npz -o out --force --to f16 --from "
	assert.Regexp(t, `tensor "e4m3fn".*each size.*--from e4m3fn`, bufcast(t, "", strings.Fields(convert+"bf16")...).messages)
	for _, from := range []string{"bf16,e4m3fn", "e4m3fn --from bf16"} {
		r := bufcast(t, "", strings.Fields(convert+from)...)
		require.Zero(t, r.status, r.messages)
		out, err := os.ReadFile("out")
		require.NoError(t, err)
		assert.Equal(t, "\x00\x3e\x00\xc2", string(out[len(out)-4:]))
		assert.Contains(t, bufcast(t, "", strings.Fields("diff in.npz out --from "+from)...).out, "2 the same")
	}
}

func TestDryRunWritesNothing(t *testing.T) {
	folder := t.TempDir()
	args := []string{"convert", checkpoints + "schemes.safetensors", "-o", filepath.Join(folder, "out"), "--to", "bf16", "--scheme", "modelopt", "--dry-run"}
	text := bufcast(t, "", args...).out
	assert.Regexp(t, `experts.down_proj_blocks +u8 \[2,5,3,16\] +dequantize MXFP4 +bf16 \[2,96,5\] as experts.down_proj\n`, text)
	assert.Contains(t, text, "38688 bytes")
	report := bufcast(t, "", append(args, "--json")...).out
	assert.Equal(t, "[38688,21]", gjson.Get(report, "[bytes,tensors.#]").Raw)
	assertEmptyFolder(t, folder)
}

func TestDryRunRefusesWhatARunRefuses(t *testing.T) {
	model, err := os.ReadFile(tinyModel)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/model.safetensors", "taken/model.safetensors", "foreign/notes.txt"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, model, 0o600))
	}
	require.NoError(t, os.Mkdir("empty", 0o700))
	t.Chdir("empty")
	const file, folder = "../in/model.safetensors -o ", "../in -o "
	lines := []string{
		file + "../taken/model.safetensors", file + "../in/model.safetensors --force", file + "missing/out", file + "../taken --force", file + "new/",
		folder + "../taken", folder + "../foreign --force", folder + "../in/out", folder + "missing/out", folder + ".",
	}
	if runtime.GOOS == "linux" && os.Geteuid() != 0 {
		require.NoError(t, os.Mkdir("../locked", 0o500))
		lines = append(lines, file+"../locked/out", folder+"../locked/out", folder+"../locked")
	}
	for _, line := range lines {
		args := strings.Fields("convert --to f16 " + line)
		dry := bufcast(t, "", append(args, "--dry-run")...)
		assert.Equal(t, exitFailure, dry.status, line)
		assert.Equal(t, bufcast(t, "", args...), dry, line)
	}
	for _, line := range []string{file + "../taken/model.safetensors --force", folder + "../taken --force", folder + "new"} {
		assert.Zero(t, bufcast(t, "", strings.Fields("convert --to f16 --dry-run "+line)...).status, line)
	}
	assertSameFile(t, "../in/model.safetensors", "../taken/model.safetensors")
	assertEmptyFolder(t, ".")
}

func TestInfo(t *testing.T) {
	for name, want := range map[string]string{
		"schemes.safetensors": `block.weight +e4m3fn +\[130,131\] +17 KiB +block FP8`,
		"big.gguf":            `(?s)GGUF version 3, big-endian.*tokens = \[3\]string.*f2 +F16 +\[2,3\]`,
		"bfloat16.npy":        `bfloat16 +<V2 +\[2,3,4\] .*--from bf16`,
		"deflated.npz":        `ints +i16be`,
		"":                    `total: 3 files`,
	} {
		assert.Regexp(t, want, bufcast(t, "", "info", checkpoints+name).out)
		assert.Positive(t, gjson.Get(bufcast(t, "", "info", checkpoints+name, "--json").out, "files.0.tensors.0.bytes").Int())
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	const name = "\x1b[2J\u009b\u202e\n"
	h := safetensors.Header{Metadata: map[string]string{name: name}, Tensors: []safetensors.Tensor{{Name: name, DType: "F32"}}}
	header, err := h.Layout()
	require.NoError(t, err)
	in := filepath.Join(t.TempDir(), "in")
	require.NoError(t, os.WriteFile(in, append(header, 0, 0, 0, 0x7f), 0o600))
	for _, args := range [][]string{
		{"info", in}, {"info", in, "--json"}, {"diff", in, in}, {"diff", in, in, "--json"},
		{"convert", in, "--to", "f16", "--dry-run"}, {"convert", in, "--to", "f16", "-o", in + "2"},
	} {
		r := bufcast(t, "", args...)
		assert.Contains(t, r.out+r.messages, `[2J\u009b\u202e\n`, args)
		assert.False(t, strings.ContainsAny(r.out+r.messages, "\x1b\u009b\u202e"), args)
	}
}

func TestDiff(t *testing.T) {
	r := bufcast(t, "", "diff", tinyModel, checkpoints+"tiny.bf16.safetensors")
	assert.Zero(t, r.status)
	assert.Contains(t, r.out, "21 tensors: 5 the same, 16 different")
	report := bufcast(t, "", "diff", tinyModel, checkpoints+"stored.npz", "--json").out
	assert.JSONEq(t, `{"name":"floats","max_error":null,"relative_rms":null,"problem":"only in B"}`, gjson.Get(report, "tensors.0").Raw)
}

func TestSwap(t *testing.T) {
	folder := t.TempDir()
	out := filepath.Join(folder, "out.gguf")
	assert.Contains(t, bufcast(t, "", "swap", tinyModel, "-o", out, "--to", "big").messages, "not GGUF")
	assertEmptyFolder(t, folder)
	assert.Zero(t, bufcast(t, "", "swap", checkpoints+"little.gguf", "-o", out, "--to", "big").status)
	assert.Contains(t, bufcast(t, "", "swap", out, "-o", out, "--to", "little", "--force").messages, "is the input")
	assertSameFile(t, checkpoints+"big.gguf", out)
}

func TestRaw(t *testing.T) {
	assert.Equal(t, result{out: "\x00\x3c\x00\xc0"}, bufcast(t, "\x3f\x80\xc0\x00", "raw", "--from", "bf16be", "--to", "f16"))
	assert.Equal(t, result{}, bufcast(t, "", "raw", "--from", "f32", "--to", "f16"))
	assert.Equal(t, result{out: "\xff"}, bufcast(t, "\x00\x01", "raw", "--from", "i16", "--to", "u8", "--overflow", "saturate"))
	assert.Contains(t, bufcast(t, "", "raw", "--from", "f32", "--to", "fp8").messages, "ambiguous")

	folder := t.TempDir()
	for stdin, want := range map[string]string{"\x01\x00\x00\x01": "standard input: element 1 is 256", "\x01\x00\x01": "check --from"} {
		r := bufcast(t, stdin, "raw", "--from", "i16", "--to", "u8", "-o", filepath.Join(folder, "out"))
		assert.Equal(t, exitFailure, r.status)
		assert.Contains(t, r.messages, want)
		assertEmptyFolder(t, folder)
	}
}

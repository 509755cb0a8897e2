package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
)

// writeGGUF writes a file of one tensor of zeros, and returns its name.
func writeGGUF(t *testing.T, ggmlType uint32, count uint64, size int) string {
	t.Helper()
	file, err := binary.Append([]byte("GGUF"), binary.LittleEndian, struct {
		Version                   uint32
		Tensors, Pairs, NameBytes uint64
		Name                      byte
		Dimensions                uint32
		Count                     uint64
		Type                      uint32
	}{3, 1, 0, 1, 't', 1, count, ggmlType})
	require.NoError(t, err)
	const dataStart = 64
	name := filepath.Join(t.TempDir(), "in.gguf")
	require.NoError(t, os.WriteFile(name, append(file, make([]byte, dataStart-len(file)+size)...), 0o600))
	return name
}

func TestInfoGivesTheSizeOfAGGUFTensorOrNone(t *testing.T) {
	for ggmlType, want := range map[uint32][2]string{
		41: {`Q1_0 +\[256\] +36 B`, "36"}, 42: {`Q2_0 +\[256\] +72 B`, "72"}, 99: {`type 99 +\[256\] +unknown size`, "null"},
	} {
		name := writeGGUF(t, ggmlType, 256, 96)
		assert.Regexp(t, want[0], bufcast(t, "", "info", name).out)
		assert.Equal(t, want[1], gjson.Get(bufcast(t, "", "info", name, "--json").out, "files.0.tensors.0.bytes").Raw)
	}
}

func TestConvertToGGUF(t *testing.T) {
	h := &gguf.Header{Tensors: []gguf.Tensor{{Name: "a.weight", Shape: tensor.Shape{2, 32}}, {Name: "b.weight", Shape: tensor.Shape{2, 32}}}}
	file, err := h.Layout()
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("in.gguf", append(file, make([]byte, 512)...), 0o600))
	r := bufcast(t, "", "convert", "in.gguf", "-o", "out.gguf", "--to", "Q4_0", "--type", "b.*=q8_0")
	assert.Contains(t, r.messages, "2 quantized to q4_0 or q8_0")
	assert.Contains(t, bufcast(t, "", "convert", "out.gguf", "--to", "q5_0", "--dry-run").messages, "convert with --to f16 first")
	assert.Equal(t, exitUsage, bufcast(t, "", "convert", "in.gguf", "-o", "x.gguf", "--type", "q8_0").status)
}

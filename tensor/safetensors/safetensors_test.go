package safetensors_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

func Example() {
	h := safetensors.Header{Tensors: []safetensors.Tensor{{Name: "bias", DType: "BF16", Shape: tensor.Shape{2}}}}
	file, _ := h.Layout()
	file, _ = codec.Append(file, []float32{1.5, -2}, codec.BF16)

	read, _ := safetensors.ReadHeader(bytes.NewReader(file), int64(len(file)))
	t := read.Tensors[0]
	format, _ := t.DType.Format()
	values := make([]float32, t.Shape.Elements())
	_, _ = codec.Decode(values, file[t.Offset:][:t.Size], format)
	fmt.Println(t.Name, values)
	// Output: bias [1.5 -2]
}

func read(header string, data int) (*safetensors.Header, error) {
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	file = append(file, make([]byte, data)...)
	return safetensors.ReadHeader(bytes.NewReader(file), int64(len(file)))
}

func entry(name, dtype, shape string, from, to int) string {
	return fmt.Sprintf(`"%s":{"dtype":"%s","shape":%s,"data_offsets":[%d,%d]}`, name, dtype, shape, from, to)
}

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func TestReadsWhatTheReferenceAccepts(t *testing.T) {
	header := " " + object(
		`"b\u00e9":{"data_offsets":[1, 5],"Shape":{"x":[1]},"shape":[ ],"dtype":"F32"}`, `"__metadata__":null`,
		entry("empty", "F16", "[0,3]", 1, 1), entry("a", "F4", "[2]", 0, 1), entry("a", "F4", "[2]", 0, 1),
		entry("six", "F6_E2M3", "[4]", 5, 8))
	h, err := read(header, 8)
	require.NoError(t, err)
	start := int64(8 + len(header))
	assert.Equal(t, &safetensors.Header{Tensors: []safetensors.Tensor{
		{Name: "a", DType: "F4", Shape: tensor.Shape{2}, Offset: start, Size: 1},
		{Name: "empty", DType: "F16", Shape: tensor.Shape{0, 3}, Offset: start + 1, Size: 0},
		{Name: "bé", DType: "F32", Shape: tensor.Shape{}, Offset: start + 1, Size: 4},
		{Name: "six", DType: "F6_E2M3", Shape: tensor.Shape{4}, Offset: start + 5, Size: 3},
	}}, h)
}

func TestRefusesDamage(t *testing.T) {
	a := entry("a", "U8", "[4]", 0, 4)
	for _, c := range []struct {
		header string
		data   int
		want   string
	}{
		{object(a), 8, "4 trailing bytes"},
		{object(a), 5, "1 trailing byte:"},
		{object(a), 3, "truncated"},
		{object(a, entry("b", "U8", "[1]", 5, 6)), 6, "hole of 1 byte before"},
		{object(a, entry("b", "U8", "[2]", 3, 5)), 5, "overlaps"},
		{object(a, entry("a", "I8", "[4]", 0, 4)), 4, "repeated"},
		{object(`"__metadata__":{"k":"1","k":"2"}`), 0, "repeated"},
		{object(`"a":{"dtype":"U8","dtype":"I8","shape":[0],"data_offsets":[0,0]}`), 0, "repeated"},
		{object(`"__metadata__":{"k":1}`), 0, "not a string"},
		{object(entry("a", "F128", "[1]", 0, 16)), 16, "unknown dtype"},
		{object(entry("a", "F4", "[3]", 0, 2)), 2, "whole bytes"},
		{object(entry("a", "U8", "[-1]", 0, 0)), 0, "shape"},
		{object(entry("a", "U8", "[1.5]", 0, 1)), 1, "shape"},
		{object(entry("a", "U8", "[4294967296,4294967296]", 0, 0)), 0, "limit"},
		{object(entry("a", "F32", "[2]", 0, 4)), 4, "takes 8 bytes"},
		{object(entry("\xff", "U8", "[0]", 0, 0)), 0, "UTF-8"},
		{`{"a":` + strings.Repeat("[", 100_000), 0, "not valid JSON"},
	} {
		_, err := read(c.header, c.data)
		assert.ErrorContains(t, err, c.want, "%.100s", c.header)
	}
	for _, length := range []uint64{safetensors.MaxHeaderSize + 1, 1<<64 - 1} {
		huge := append(binary.LittleEndian.AppendUint64(nil, length), "{}"...)
		_, err := safetensors.ReadHeader(bytes.NewReader(huge), int64(len(huge)))
		assert.ErrorContains(t, err, "limit")
	}
}

func TestLayoutIsThatOfTheReference(t *testing.T) {
	file, err := os.ReadFile("../../testdata/checkpoints/schemes.safetensors")
	require.NoError(t, err)
	h, err := safetensors.ReadHeader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	header, err := h.Layout()
	require.NoError(t, err)
	assert.Equal(t, string(file[:len(header)]), string(header))
}

func TestLayoutRefusesBadNames(t *testing.T) {
	for _, names := range [][]string{{"__metadata__"}, {"\xff"}, {"a", "a"}} {
		var h safetensors.Header
		for _, name := range names {
			h.Tensors = append(h.Tensors, safetensors.Tensor{Name: name, DType: "U8"})
		}
		_, err := h.Layout()
		assert.ErrorContains(t, err, "named")
	}
}

func TestLayoutRefusesMetadataThatIsNotText(t *testing.T) {
	for key, value := range map[string]string{"caf\xe9": "x", "x": "caf\xe9"} {
		h := safetensors.Header{Metadata: map[string]string{key: value}}
		_, err := h.Layout()
		assert.ErrorContains(t, err, "not UTF-8")
	}
}

package tensor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/tensor"
)

func ExampleIdentify() {
	file := strings.NewReader("version https://git-lfs.github.com/spec/v1\n")
	_, err := tensor.Identify(file, file.Size())
	fmt.Println(err)
	// Output: this is a Git LFS pointer, not the weights: run git lfs pull
}

func TestIdentify(t *testing.T) {
	const zeros = "\x00\x00\x00\x00\x00\x00"
	for head, want := range map[string]string{
		"\x93NUMPY\x01\x00":       "npy",
		"GGUF\x00\x00\x00\x03":    "gguf",
		"PK\x05\x06":              "npz",
		"\x02\x00" + zeros + "{}": "safetensors",
		// Lengths that start like a pickle, a page, JSON and gzip.
		"\x80\x02" + zeros + `{"a`: "safetensors",
		"<\x00" + zeros + ` {"a`:   "safetensors",
		"{\x00" + zeros + `{ "a`:   "safetensors",
		"\x1f\x8b" + zeros + `{"a`: "safetensors",

		"":                               "empty",
		"\x10\x00\x00":                   "truncated",
		"\x80\x02\x8a\x0al\xfc\x9cF\xf9": "pickle",
		"PK\x03\x04 archive/data.pkl":    "pickle",
		"\ufeff\n<!DOCTYPE html>":        "HTML",
		`{"abcd":{"error":"no"}}`:        "JSON",
		`{"abcde":{},"b":1}`:             "JSON",
		`{"abcd":{},"b":1}`:              "JSON",
		zeros + zeros:                    "unfinished download",
		"Entry not found":                "not a safetensors",
	} {
		kind, err := tensor.Identify(strings.NewReader(head), int64(len(head)))
		if err != nil {
			assert.ErrorContains(t, err, want, "%q", head)
		} else {
			assert.Equal(t, want, string(kind), "%q", head)
		}
	}
}

func TestShapeLimits(t *testing.T) {
	assert.NoError(t, tensor.Shape{1 << 26, 1 << 26}.Validate())
	for _, shape := range []tensor.Shape{{-1}, {1 << 32, 1 << 32}, {0, 1 << 40, 1 << 40}, make(tensor.Shape, 65)} {
		assert.Error(t, shape.Validate(), "%v", shape)
	}
}

//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// writeModel writes normally distributed weights, with block scales if they are float8.
func writeModel(name string, format codec.Format, shape tensor.Shape, weights int64) error {
	dtype, _ := safetensors.DTypeOf(format)
	var h safetensors.Header
	for i := range weights {
		weight := fmt.Sprintf("layers.%d.weight", i)
		h.Tensors = append(h.Tensors, safetensors.Tensor{Name: weight, DType: dtype, Shape: shape})
		if format.Size() == 1 {
			grid := tensor.Shape{(shape[0] + 127) / 128, (shape[1] + 127) / 128}
			h.Tensors = append(h.Tensors, safetensors.Tensor{Name: weight + "_scale_inv", DType: "F32", Shape: grid})
		}
	}
	header, err := h.Layout()
	if err != nil {
		return err
	}
	parts := []io.Reader{&repeater{pattern: header, left: int64(len(header))}}
	patterns := map[safetensors.DType][]byte{"F32": sample(codec.F32), dtype: sample(format)}
	for _, t := range h.Tensors {
		parts = append(parts, &repeater{pattern: patterns[t.DType], left: t.Size})
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(file, io.MultiReader(parts...))
	return err
}

func sample(format codec.Format) []byte {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, 1<<18)
	for i := range values {
		switch x := random.NormFloat64(); format {
		case codec.F32:
			values[i] = float32(math.Exp(x/4) / 4000)
		case codec.E4M3FN:
			values[i] = float32(x * 100)
		default:
			values[i] = float32(x / 50)
		}
	}
	encoded, _ := codec.Append(nil, values, format) // these formats take any float32
	return encoded
}

// repeater reads a pattern over and over, up to a length.
type repeater struct {
	pattern []byte
	at      int
	left    int64
}

func (r *repeater) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(int64(len(p)), r.left)], r.pattern[r.at:])
	r.at, r.left = (r.at+n)%len(r.pattern), r.left-int64(n)
	return n, nil
}

// A dense Llama of 207 million weights.
const (
	llamaWidth      = 1024
	llamaInner      = 2816
	llamaLayers     = 11
	llamaVocabulary = 32000
)

// llamaHeader has as much metadata as llama-quantize asks for.
func llamaHeader() *gguf.Header {
	h := &gguf.Header{}
	gguf.Set(h, "general.architecture", "llama")
	gguf.Set(h, "llama.block_count", uint32(llamaLayers))
	gguf.Set(h, "llama.context_length", uint32(2048))
	gguf.Set(h, "llama.embedding_length", uint32(llamaWidth))
	gguf.Set(h, "llama.feed_forward_length", uint32(llamaInner))
	gguf.Set(h, "llama.attention.head_count", uint32(16))
	gguf.Set(h, "llama.attention.layer_norm_rms_epsilon", float32(1e-5))
	half, _ := gguf.ParseType("F16") // a known name
	add := func(name string, rows, columns int64) {
		h.Tensors = append(h.Tensors, gguf.Tensor{Name: name + ".weight", Type: half, Shape: tensor.Shape{rows, columns}})
	}
	add("token_embd", llamaVocabulary, llamaWidth)
	add("output", llamaVocabulary, llamaWidth)
	for layer := range llamaLayers {
		prefix := fmt.Sprintf("blk.%d.", layer)
		for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output"} {
			add(prefix+name, llamaWidth, llamaWidth)
		}
		add(prefix+"ffn_gate", llamaInner, llamaWidth)
		add(prefix+"ffn_up", llamaInner, llamaWidth)
		add(prefix+"ffn_down", llamaWidth, llamaInner)
	}
	return h
}

// writeLlama writes normally distributed weights. It holds little, since a child's peak memory starts at its parent's.
func writeLlama(name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	h := llamaHeader()
	w, err := gguf.NewWriter(file, h)
	if err != nil {
		return err
	}
	pattern, random := sample(codec.F16), rand.New(rand.NewPCG(3, 4))
	for _, t := range h.Tensors {
		for left := 2 * t.Shape[0] * t.Shape[1]; left > 0; {
			part := pattern[2*random.IntN(len(pattern)/4):]
			part = part[:min(int64(len(part)), left)]
			if err := w.WriteTensor(t.Name, part); err != nil {
				return err
			}
			left -= int64(len(part))
		}
	}
	return w.Close()
}

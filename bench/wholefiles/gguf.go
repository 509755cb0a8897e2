//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
)

// A dense Llama of 207 million weights.
const (
	llamaWidth      = 1024
	llamaInner      = 2816
	llamaLayers     = 11
	llamaVocabulary = 32000
)

// race is a conversion and the other program that it is timed beside.
type race struct {
	job, peerName string
	input         string
	flags, peer   []string
}

// runGGUF times quantizing beside llama-quantize, and the jobs that search for nothing beside cp.
func (s *settings) runGGUF() error {
	folder, err := os.MkdirTemp(s.Scratch, "wholefiles-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	in, theirs := filepath.Join(folder, "f16.gguf"), filepath.Join(folder, "theirs.gguf")
	out, widened := filepath.Join(folder, "out.gguf"), filepath.Join(folder, "out.safetensors")
	if err := writeLlama(in); err != nil {
		return err
	}
	// The F16 model is as large as the BF16 one.
	copying := []string{"sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, in, filepath.Join(folder, "copy")}
	races := []race{{"f16→q8_0", "cp and sync", in, []string{"-o", out, "--to", "q8_0"}, copying}}
	for _, to := range []string{"q5_k_m", "q4_k_m"} {
		peer := []string{s.LlamaQuantize, in, theirs, to, strconv.Itoa(runtime.NumCPU())}
		races = append(races, race{"f16→" + to, "llama-quantize", in, []string{"-o", out, "--to", to}, peer})
	}
	races = append(races, race{"q4_k_m→bf16", "cp and sync", theirs, []string{"-o", widened, "--to", "bf16"}, copying})
	for _, r := range races {
		if err := s.runRace(r, out, widened, filepath.Join(folder, "copy")); err != nil {
			return err
		}
	}
	return nil
}

// runRace takes turns between the two programs, and removes their outputs after each round.
func (s *settings) runRace(r race, outputs ...string) error {
	var ours, theirs []float64
	var peak int64
	for range max(s.Rounds, 1) {
		seconds, memory, err := timed(r.input, s.Bufcast, append([]string{"convert", r.input}, r.flags...)...)
		if err != nil {
			return err
		}
		ours, peak = append(ours, seconds), max(peak, memory)
		if seconds, _, err = timed(r.input, r.peer[0], r.peer[1:]...); err != nil {
			return err
		}
		theirs = append(theirs, seconds)
		for _, name := range outputs {
			if err := os.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%s: %.2f times as fast as %s\n  bufcast %.2f s, %s\n  peer    %.2f s\n",
		r.job, slices.Min(theirs)/slices.Min(ours), r.peerName, ours, humanize.IBytes(uint64(peak)), theirs)
	return nil
}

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

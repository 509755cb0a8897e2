//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
)

//go:embed convert.py
var convertScript string

// writeInput writes the given number of weights, shared among the tensors.
func (s *settings) writeInput(format codec.Format, weights int64) (name string, err error) {
	const columns = 8192
	name, tensors := s.path("in"), max(s.Tensors, 1)
	return name, writeModel(name, format, tensor.Shape{weights / columns / tensors, columns}, tensors)
}

// cast times the jobs that PyTorch can do too.
func (s *settings) cast() (results []result, err error) {
	for _, pair := range [][2]codec.Format{{codec.BF16, codec.F16}, {codec.E4M3FN, codec.BF16}} {
		in, err := s.writeInput(pair[0], s.bytes/2)
		if err != nil {
			return nil, err
		}
		to, out, theirs := pair[1].String(), s.path("out"), s.path("theirs")
		programs := []program{s.converting(in, out, to), s.copying(out)}
		if s.Python != "" {
			programs = append(programs, program{"PyTorch", in, theirs, []string{s.Python, "-c", convertScript, in, theirs, to}})
		}
		r, err := s.race(fmt.Sprintf("%s, %v>%v", s.Size, pair[0], to), programs...)
		if err == nil && s.Python != "" {
			err = s.checkSame(out, theirs)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}

// checkSame compares in another process, because a child's peak memory starts at its parent's.
func (s *settings) checkSame(ours, theirs string) error {
	report, err := exec.Command(s.Bufcast, "diff", "--json", ours, theirs).Output()
	if err != nil {
		return fmt.Errorf("comparing with PyTorch's file: %w", err)
	}
	if gjson.GetBytes(report, "tensors.#(max_error==0)#|#").Int() != s.Tensors || gjson.GetBytes(report, "tensors.#.non_finite|#").Int() > 0 {
		return fmt.Errorf("bufcast and PyTorch wrote different values: %s", report)
	}
	return nil
}

// quantize times writing compressed-tensors' layouts, from bf16 and from block FP8.
func (s *settings) quantize() (results []result, err error) {
	for _, from := range []codec.Format{codec.BF16, codec.E4M3FN} {
		in, err := s.writeInput(from, s.bytes/int64(from.Size()))
		if err != nil {
			return nil, err
		}
		for _, to := range []string{"nvfp4", "mxfp4", "mxfp8", "int8"} {
			r, err := s.race(fmt.Sprintf("%s, %v>%v", s.Size, from, to), s.converting(in, s.path("out"), to), s.copying(in))
			if err != nil {
				return nil, err
			}
			results = append(results, r)
		}
	}
	return results, nil
}

// gguf times quantizing beside llama-quantize, and the jobs that search for nothing beside cp.
func (s *settings) gguf() (results []result, err error) {
	in, out, theirs := s.path("f16.gguf"), s.path("out.gguf"), s.path("theirs.gguf")
	if err := writeLlama(in); err != nil {
		return nil, err
	}
	llamaQuantize := func(to string) program {
		return program{"llama-quantize", in, theirs, []string{filepath.Join(s.Llama, "bin", "llama-quantize"), in, theirs, to, strconv.Itoa(runtime.NumCPU())}}
	}
	widened := s.path("out.safetensors")
	for _, job := range []struct {
		name         string
		ours, theirs program
	}{
		{"f16>q8_0", s.converting(in, out, "q8_0"), s.copying(in)},
		{"f16>q5_k_m", s.converting(in, out, "q5_k_m"), llamaQuantize("q5_k_m")},
		{"f16>q4_k_m", s.converting(in, out, "q4_k_m"), llamaQuantize("q4_k_m")},
		{"q4_k_m>bf16", s.converting(theirs, widened, "bf16"), s.copying(widened)},
	} {
		r, err := s.race("GGUF, "+job.name, job.ours, job.theirs)
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}

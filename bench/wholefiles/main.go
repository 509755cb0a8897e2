//go:build linux

// Command wholefiles times bufcast convert beside cp and sync of the larger of
// its two files, with a warm cache, and reports its peak resident memory.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

type settings struct {
	Bufcast string `required:"" help:"The command to time."`
	Size    string `default:"1GiB" help:"Size of the larger file."`
	Tensors int64  `default:"4" help:"Number of weights in it."`
	Rounds  int    `default:"3" help:"Times to run each job."`
	Scratch string `default:"." help:"Folder on the disk to measure, with room for three times the size."`
	Python  string `help:"A Python with PyTorch and safetensors, to time the same jobs there." xor:"jobs"`
	JSON    bool   `help:"Print the results as JSON." xor:"report"`

	LlamaQuantize string `help:"Time a GGUF of 207 million weights instead, beside this llama-quantize." xor:"report"`
	Quantize      bool   `help:"Time quantizing safetensors instead, from bf16 and from block FP8." xor:"jobs"`
}

//go:embed convert.py
var pyTorchScript string

// result holds the seconds of each round, and the most resident bytes of any.
type result struct {
	Job                    string
	Bufcast, Copy, PyTorch []float64
	Peak, PyTorchPeak      int64
}

// job takes a file of one format to a target of --to. The output is the larger only from float8 to bf16.
type job struct {
	from codec.Format
	to   string
}

func (s *settings) jobs() (jobs []job) {
	if !s.Quantize {
		return []job{{codec.BF16, "f16"}, {codec.E4M3FN, "bf16"}}
	}
	for _, from := range []codec.Format{codec.BF16, codec.E4M3FN} {
		for _, to := range []string{"nvfp4", "mxfp4", "mxfp8", "int8"} {
			jobs = append(jobs, job{from, to})
		}
	}
	return jobs
}

func main() {
	var s settings
	command := kong.Parse(&s)
	run := s.run
	if s.LlamaQuantize != "" {
		run = s.runGGUF
	}
	command.FatalIfErrorf(run())
}

func (s *settings) run() error {
	size, err := humanize.ParseBytes(s.Size)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(s.Scratch, "wholefiles-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	const columns = 8192
	var results []result
	for _, job := range s.jobs() {
		shape := tensor.Shape{int64(size) / 2 / columns / max(s.Tensors, 1), columns}
		if s.Quantize && job.from == codec.E4M3FN {
			shape[0] *= 2
		}
		if err := writeModel(filepath.Join(folder, "in"), job.from, shape, s.Tensors); err != nil {
			return err
		}
		r := result{Job: fmt.Sprintf("%s, %v→%v", s.Size, job.from, job.to)}
		if err := s.measure(&r, folder, job.from, job.to); err != nil {
			return err
		}
		results = append(results, r)
	}
	if s.JSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	for _, r := range results {
		fmt.Printf("%s: %.2f times cp and sync\n  bufcast %.2f s, %s\n  cp      %.2f s\n",
			r.Job, slices.Min(r.Bufcast)/slices.Min(r.Copy), r.Bufcast, humanize.IBytes(uint64(r.Peak)), r.Copy)
		if s.Python != "" {
			fmt.Printf("  PyTorch %.2f s, %s\n", r.PyTorch, humanize.IBytes(uint64(r.PyTorchPeak)))
		}
	}
	return nil
}

// measure takes turns between the programs.
func (s *settings) measure(r *result, folder string, from codec.Format, to string) error {
	in, out, other := filepath.Join(folder, "in"), filepath.Join(folder, "out"), filepath.Join(folder, "other")
	larger := in
	if from == codec.E4M3FN && to == "bf16" {
		larger = out
	}
	for round := range max(s.Rounds, 1) {
		seconds, memory, err := timed(in, s.Bufcast, "convert", in, "-o", out, "--to", to)
		if err != nil {
			return err
		}
		r.Bufcast, r.Peak = append(r.Bufcast, seconds), max(r.Peak, memory)
		// Without --reflink=never some file systems would copy nothing.
		if seconds, _, err = timed(larger, "sh", "-c", `cp --reflink=never "$0" "$1" && sync "$1"`, larger, other); err != nil {
			return err
		}
		r.Copy = append(r.Copy, seconds)
		if s.Python != "" {
			if err := s.measurePyTorch(r, in, other, to); err != nil {
				return err
			}
			if round == 0 {
				if err := s.checkSame(out, other); err != nil {
					return err
				}
			}
		}
		for _, name := range []string{out, other} {
			if err := os.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *settings) measurePyTorch(r *result, in, out, to string) error {
	if err := os.Remove(out); err != nil {
		return err
	}
	seconds, memory, err := timed(in, s.Python, "-c", pyTorchScript, in, out, to)
	r.PyTorch, r.PyTorchPeak = append(r.PyTorch, seconds), max(r.PyTorchPeak, memory)
	return err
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

// timed runs a command once its input is in the cache and the disk is idle.
func timed(input, name string, args ...string) (seconds float64, peakBytes int64, err error) {
	file, err := os.Open(input)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	if _, err := io.Copy(io.Discard, file); err != nil {
		return 0, 0, err
	}
	syscall.Sync()
	command, start := exec.Command(name, args...), time.Now()
	if messages, err := command.CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("%s: %w: %s", name, err, messages)
	}
	kibibytes := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return time.Since(start).Seconds(), int64(kibibytes) << 10, nil //nolint:unconvert // it is an int32 on 32-bit hosts
}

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

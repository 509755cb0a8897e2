//go:build linux

// Command wholefiles times bufcast on whole checkpoints, with a warm cache, beside
// cp and sync of the larger of its two files and beside other programs.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"
)

type settings struct {
	Jobs    []string `arg:"" enum:"cast,quantize,gguf,load" default:"cast" help:"Any of: ${enum}."`
	Bufcast string   `required:"" help:"The command to time."`
	Size    string   `default:"512MiB" help:"Size of the larger file. The GGUF always has 207 million weights."`
	Tensors int64    `default:"4" help:"Number of weights in it."`
	Rounds  int      `default:"7" help:"Times to run each job."`
	Scratch string   `default:"." help:"Folder on the disk to measure, with room for four times the size."`
	Python  string   `help:"A Python with PyTorch and safetensors, to time casting and loading there."`
	Llama   string   `default:"/usr/local" help:"Where the bin of llama.cpp lies."`
	JSON    bool     `help:"Print the results as JSON."`

	bytes  int64
	folder string
}

// result holds the timings of a job, bufcast's first.
type result struct {
	Job     string
	Timings []timing
}

// timing holds the seconds of each round, and the most resident bytes of any, if they were measured.
type timing struct {
	Program string
	Seconds []float64
	Peak    int64
}

func main() {
	var s settings
	command := kong.Parse(&s)
	command.FatalIfErrorf(s.run())
}

func (s *settings) path(name string) string { return filepath.Join(s.folder, name) }

func (s *settings) run() error {
	size, err := humanize.ParseBytes(s.Size)
	if err != nil {
		return err
	}
	s.bytes, s.Rounds = int64(size), max(s.Rounds, 1)
	if s.folder, err = os.MkdirTemp(s.Scratch, "wholefiles-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.folder)
	var results []result
	// Loading comes last, because it runs here, and a child's peak memory starts at its parent's.
	for _, kind := range []struct {
		name string
		time func() ([]result, error)
	}{{"cast", s.cast}, {"quantize", s.quantize}, {"gguf", s.gguf}, {"load", s.load}} {
		if !slices.Contains(s.Jobs, kind.name) {
			continue
		}
		more, err := kind.time()
		if err != nil {
			return err
		}
		results = append(results, more...)
	}
	if s.JSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	for _, r := range results {
		fmt.Println(r.Job)
		for i, t := range r.Timings {
			fmt.Printf("  %-16s%.2f s", t.Program, t.Seconds)
			if i > 0 {
				fmt.Printf("; bufcast takes %.2f of that", slices.Min(r.Timings[0].Seconds)/slices.Min(t.Seconds))
			}
			if t.Peak > 0 {
				fmt.Print("; ", humanize.IBytes(uint64(t.Peak)))
			}
			fmt.Println()
		}
	}
	return nil
}

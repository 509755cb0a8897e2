//go:build linux

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

//go:embed load_save.py
var loadSaveScript string

// load times the library: it loads a table of bf16 as float32, and saves that as bf16 again.
func (s *settings) load() ([]result, error) {
	const width = 768
	in, out := s.path("table.safetensors"), s.path("saved.safetensors")
	if err := writeModel(in, codec.BF16, tensor.Shape{s.bytes / 2 / width, width}, 1); err != nil {
		return nil, err
	}
	syscall.Sync()
	loading, saving := timing{Program: "bufcast"}, timing{Program: "bufcast"}
	for range s.Rounds {
		debug.FreeOSMemory() // so that the result takes new pages, as in a program that starts
		load, save, err := loadAndSave(context.Background(), in, out)
		if err != nil {
			return nil, err
		}
		loading.Seconds, saving.Seconds = append(loading.Seconds, load), append(saving.Seconds, save)
	}
	results := []result{{s.Size + ", `Load` of bf16 as f32", []timing{loading}}, {s.Size + ", `Save` of f32 as bf16", []timing{saving}}}
	if s.Python == "" {
		return results, nil
	}
	debug.FreeOSMemory()
	command := exec.Command(s.Python, "-c", loadSaveScript, in, out, strconv.Itoa(s.Rounds))
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("loading with PyTorch: %w", err)
	}
	var theirs struct{ Load, Save []float64 }
	err = json.Unmarshal(output, &theirs)
	for i, seconds := range [][]float64{theirs.Load, theirs.Save} {
		results[i].Timings = append(results[i].Timings, timing{Program: "PyTorch", Seconds: seconds})
	}
	return results, err
}

func loadAndSave(ctx context.Context, in, out string) (loadSeconds, saveSeconds float64, err error) {
	start := time.Now()
	model, err := checkpoint.Open(ctx, in, checkpoint.OpenOptions{})
	if err != nil {
		return 0, 0, err
	}
	defer model.Close()
	weight, err := model.Weight("layers.0.weight")
	if err != nil {
		return 0, 0, err
	}
	values, err := checkpoint.Load[float32](ctx, weight)
	if err != nil {
		return 0, 0, err
	}
	loaded := time.Now()
	arrays := map[string]tensor.Array{"table": tensor.Of(values, weight.Shape()...)}
	if err := checkpoint.Save(ctx, out, arrays, checkpoint.SaveOptions{To: codec.BF16}); err != nil {
		return 0, 0, err
	}
	return loaded.Sub(start).Seconds(), time.Since(loaded).Seconds(), os.Remove(out)
}

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type infoCommand struct {
	File       string `arg:"" help:"A safetensors, PyTorch, npy, npz or GGUF file, or a model folder."`
	schemeFlag `embed:""`
	JSON       bool `name:"json" help:"Print JSON."`
}

func (infoCommand) Help() string {
	return `Only headers are read, and samples of float8 weights that have no scale. Quantized weights are shown with their scheme.

Examples:

	bufcast info model.safetensors
	bufcast info Qwen3-8B-FP8 --json`
}

type fileInfo struct{ checkpoint.File }

// MarshalJSON writes an unknown size as null.
func (f fileInfo) MarshalJSON() ([]byte, error) {
	type row struct {
		checkpoint.Tensor
		Size *int64 `json:"bytes"`
	}
	rows := make([]row, len(f.Tensors))
	for i, entry := range f.Tensors {
		rows[i].Tensor = entry
		if entry.Size != checkpoint.UnknownSize {
			rows[i].Size = &f.Tensors[i].Size
		}
	}
	type plain fileInfo
	return json.Marshal(struct {
		plain
		Tensors []row `json:"tensors"`
	}{plain(f), rows})
}

func (i *infoCommand) Run(ctx context.Context, c *console) error {
	defer limitMemory()()
	files, err := i.describe(ctx)
	if err != nil {
		return err
	}
	if i.JSON {
		return printJSON(c, map[string][]fileInfo{"files": files})
	}
	t := c.table()
	var size int64
	types, tensors := map[string]int{}, 0
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		printFile(t, file)
		size, tensors = size+file.Size, tensors+len(file.Tensors)
		for _, entry := range file.Tensors {
			types[cmp.Or(entry.Scheme, entry.Type)]++
		}
	}
	summary := []string{words.Count(len(files), "file"), byteCount(size), words.Count(tensors, "tensor")}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		summary = append(summary, fmt.Sprintf("%s × %d", name, types[name]))
	}
	t.row("total: " + strings.Join(summary, ", "))
	return t.flush()
}

func printFile(t table, file fileInfo) {
	format := string(file.Kind)
	if file.Kind == tensor.GGUF {
		format = fmt.Sprintf("GGUF version %d, %s", file.Version, file.ByteOrder)
	}
	t.row(fmt.Sprintf("%s: %s, %s, %s", file.Name, format, byteCount(file.Size), words.Count(len(file.Tensors), "tensor")))
	for _, key := range slices.Sorted(maps.Keys(file.Metadata)) {
		t.row("  " + key + " = " + shorten(file.Metadata[key]))
	}
	for _, entry := range file.Tensors {
		size := "unknown size"
		if entry.Size != checkpoint.UnknownSize {
			size = byteCount(entry.Size)
		}
		if entry.Scheme == entry.Type { // as in GGUF
			entry.Scheme = ""
		}
		t.row("  "+entry.Name, entry.Type, entry.Shape.String(), size, cmp.Or(entry.Refusal, entry.Scheme))
	}
	for _, other := range file.NonTensors {
		t.row("  " + strings.TrimSpace(fmt.Sprintf("%s (not a tensor): %s %s", other.Name, other.Type, shorten(other.Value))))
	}
	if len(file.Callables) > 0 {
		t.row("  named by the pickle, and never run: " + strings.Join(file.Callables, ", "))
	}
}

func shorten(text string) string {
	const longest = 100
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func (i *infoCommand) describe(ctx context.Context) ([]fileInfo, error) {
	input, err := openFlags{schemeFlag: i.schemeFlag}.open(ctx, i.File)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var files []fileInfo
	for _, file := range input.Files() {
		for j, entry := range file.Tensors {
			if entry.Err != nil {
				file.Tensors[j].Refusal = explain(entry.Err)
			}
		}
		files = append(files, fileInfo{File: file})
	}
	return files, nil
}

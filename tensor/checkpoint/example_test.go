package checkpoint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func Example() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)

	model, err := checkpoint.Open(ctx, "../../testdata/tiny.safetensors", checkpoint.OpenOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()
	plan, err := model.Plan(filepath.Join(folder, "fp8.safetensors"), checkpoint.Options{To: codec.E4M3FN, Scale: checkpoint.ScaleChannel})
	if err != nil {
		log.Print(err)
		return
	}
	actions := map[checkpoint.Action]int{}
	for step := range plan.Steps() {
		actions[step.Action]++
	}
	fmt.Println(actions, plan.Write(ctx))
	// Output: map[copy:7 quantize:14] <nil>
}

// Only these two rows are read from the file.
func ExampleLoad_embeddingRows() {
	ctx := context.Background()
	model, err := checkpoint.Open(ctx, "../../testdata/checkpoints/tiny.bf16.safetensors", checkpoint.OpenOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()
	table, err := model.Weight("model.embed_tokens.weight")
	if err != nil {
		log.Print(err)
		return
	}
	rows, err := checkpoint.Load[float32](ctx, table.Slice(0, 10, 12))
	fmt.Println(table.Shape(), table.Format(), len(rows), err)
	// Output: [48,16] bf16 32 <nil>
}

// In tensor parallelism, each rank takes some columns of a weight. They come with
// the scales of their blocks applied.
func ExampleWeight_Slice_oneRank() {
	ctx := context.Background()
	// This file also holds NVFP4, whose layout it does not state.
	model, err := checkpoint.Open(ctx, "../../testdata/checkpoints/schemes.safetensors", checkpoint.OpenOptions{Scheme: checkpoint.SchemeModelOpt})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()
	weight, err := model.Weight("block.weight")
	if err != nil {
		log.Print(err)
		return
	}
	const rank, ranks = 3, 4
	columns := weight.Shape()[1]
	share := weight.Slice(1, columns*rank/ranks, columns*(rank+1)/ranks)
	values, err := checkpoint.Load[codec.BFloat16](ctx, share)
	fmt.Println(weight.Stored().Scheme, weight.Shape(), share.Shape(), len(values), err)
	// Output: block FP8 [130,131] [130,33] 4290 <nil>
}

func ExampleSave() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)

	matrix := tensor.Of([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	arrays := map[string]tensor.Array{"weight": matrix, "transposed": matrix.Permute(1, 0)}
	fmt.Println(checkpoint.Save(ctx, filepath.Join(folder, "model.safetensors"), arrays, checkpoint.SaveOptions{To: codec.BF16}))
	// Output: <nil>
}

// A table that is larger than memory is written a few rows at a time.
func ExampleCreate() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)

	const batches, batchRows, width = 4, 256, 768
	specs := map[string]checkpoint.Spec{"vectors": {Format: codec.FormatOf[float32](), Shape: tensor.Shape{batches * batchRows, width}}}
	w, err := checkpoint.Create(ctx, filepath.Join(folder, "vectors.npy"), specs, checkpoint.SaveOptions{To: codec.F16})
	if err != nil {
		log.Print(err)
		return
	}
	defer w.Discard()
	batch := make([]float32, batchRows*width)
	for range batches {
		if err := w.Write(ctx, "vectors", tensor.Of(batch, batchRows, width)); err != nil {
			log.Print(err)
			return
		}
	}
	fmt.Println(w.Commit(ctx))
	// Output: <nil>
}

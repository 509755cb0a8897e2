package checkpoint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/bufcast/bufcast/codec"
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

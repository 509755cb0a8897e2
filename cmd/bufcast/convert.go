package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type convertCommand struct {
	In           string       `arg:"" help:"A safetensors, npy or npz file, or a model folder."`
	Output       string       `short:"o" placeholder:"OUT" help:"File or folder to write. A file is npy or npz if it ends so, else safetensors."`
	To           codec.Format `required:"" placeholder:"TYPE" help:"Type for the float tensors: f64, f32, f16, bf16, e4m3fn, e4m3fnuz, e5m2 or e5m2fnuz."`
	untypedFlag  `embed:""`
	Scale        checkpoint.Scale `placeholder:"none|tensor|channel|block" help:"Which weights share a scale in float8."`
	Keep         []string         `sep:"none" placeholder:"GLOB" help:"Copy the tensors whose whole name matches. May be repeated."`
	overflowFlag `embed:""`
	DryRun       bool `help:"Print what would happen to each tensor, and write nothing."`
	JSON         bool `name:"json" help:"Print the plan as JSON."`
	Force        bool `help:"Replace an existing output."`
}

func (convertCommand) Help() string {
	return `Scaled FP8 and FP4 weights are dequantized. Tensors that are not floats are copied.

Examples:

	bufcast convert model.safetensors -o half.safetensors --to f16 --keep '*norm*'
	bufcast convert Qwen3-8B-FP8 -o Qwen3-8B-bf16 --to bf16
	bufcast convert Qwen3-8B -o Qwen3-8B-FP8 --to e4m3fn --scale block --dry-run
	bufcast convert arrays.npz -o arrays.safetensors --to f32`
}

func (v *convertCommand) Validate() error {
	if v.Output == "" && !v.DryRun {
		return errors.New("name the output with -o")
	}
	if v.In == "-" {
		return errors.New("tensors are read out of order, so not from standard input: save it to a file first")
	}
	if v.Output == "-" {
		return errors.New("to write to standard output, use -o /dev/stdout")
	}
	return nil
}

// limitMemory makes the collector work harder near 128 MiB, which only the names
// of some hundred thousand tensors reach. It returns the function that ends this.
func limitMemory() func() {
	previous := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(previous, 104<<20))
	return func() { debug.SetMemoryLimit(previous) }
}

func (v *convertCommand) Run(ctx context.Context, c *console) error {
	if v.JSON && !v.DryRun && c.printsTo(v.Output) {
		return fmt.Errorf("%s: --json would print into the output: leave it out, or write to a file", v.Output)
	}
	defer limitMemory()()
	start := time.Now()
	input, err := checkpoint.Open(ctx, v.In, checkpoint.OpenOptions{From: v.From})
	if err != nil {
		return err
	}
	defer input.Close()
	bar := c.progress()
	plan, err := input.Plan(v.Output, checkpoint.Options{
		To: v.To, Scale: v.Scale, Overflow: v.option(), Keep: v.Keep, Force: v.Force, Progress: bar.show,
	})
	if err != nil {
		return err
	}
	switch {
	case !v.DryRun:
		err = plan.Write(ctx)
		bar.clear()
	case v.Output != "":
		err = plan.CheckOutput()
	}
	if err != nil {
		return err
	}
	for _, skipped := range plan.Skipped() {
		c.say("skipped %s: %s", skipped.Name, skipped.Reason)
	}
	for _, note := range plan.Notes() {
		c.say("note: %s", note)
	}
	if !v.DryRun {
		c.say("wrote %s: %s in %.2f s (%s)", v.Output, byteCount(plan.Size()), time.Since(start).Seconds(), tally(plan, v.To))
	}
	switch {
	case v.JSON:
		return printPlanJSON(c, plan)
	case v.DryRun:
		return printPlan(c, plan, v.To)
	}
	return nil
}

// tally returns the likes of "15 tensors: 14 cast to bf16, 1 copied".
func tally(plan *checkpoint.Plan, to codec.Format) string {
	counts, total := map[checkpoint.Action]int{}, 0
	for step := range plan.Steps() {
		counts[step.Action]++
		total++
	}
	var parts []string
	for _, kind := range []struct {
		action checkpoint.Action
		phrase string
	}{
		{checkpoint.Dequantize, "dequantized to " + to.String()}, {checkpoint.Quantize, "quantized to " + to.String()},
		{checkpoint.Relabel, "relabelled as " + to.String()}, {checkpoint.Cast, "cast to " + to.String()},
		{checkpoint.Double, "doubled"}, {checkpoint.Copy, "copied"}, {checkpoint.Drop, "dropped"},
	} {
		if n := counts[kind.action]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", kind.phrase))
		}
	}
	return strings.TrimSuffix(words.Count(total, "tensor")+": "+strings.Join(parts, ", "), ": ")
}

func printPlan(c *console, plan *checkpoint.Plan, to codec.Format) error {
	t, file := c.table(), ""
	for step := range plan.Steps() {
		if step.File != file {
			file = step.File
			t.row(file + ":")
		}
		var results []string
		for _, result := range step.Output {
			text := result.Type + " " + result.Shape.String()
			if result.Name != step.Input.Name {
				text += " as " + result.Name
			}
			results = append(results, text)
		}
		action := strings.TrimSpace(string(step.Action) + " " + step.Input.Scheme)
		t.row("  "+step.Input.Name, step.Input.Type+" "+step.Input.Shape.String(), action, strings.Join(results, ", "))
	}
	if files := plan.OtherFiles(); len(files) > 0 {
		t.row("other files: " + strings.Join(files, ", "))
	}
	t.row(fmt.Sprintf("would write %s, %d bytes (%s)", byteCount(plan.Size()), plan.Size(), tally(plan, to)))
	return t.flush()
}

func printPlanJSON(c *console, plan *checkpoint.Plan) error {
	return printJSON(c, struct {
		Bytes      int64                `json:"bytes"`
		Tensors    []checkpoint.Step    `json:"tensors"`
		OtherFiles []string             `json:"other_files"`
		Skipped    []checkpoint.Skipped `json:"skipped,omitempty"`
		Notes      []string             `json:"notes,omitempty"`
	}{plan.Size(), slices.AppendSeq([]checkpoint.Step{}, plan.Steps()), plan.OtherFiles(), plan.Skipped(), plan.Notes()})
}

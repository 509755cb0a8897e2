package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type diffCommand struct {
	A         string `arg:"" help:"The reference: a safetensors, PyTorch, npy, npz or GGUF file, or a model folder."`
	B         string `arg:"" help:"What to compare with it."`
	openFlags `embed:""`
	Tolerance *float64 `placeholder:"X" help:"Exit with 1 if a tensor is missing, has another shape or a NaN against a number, or if its relative RMS error is above X."`
	JSON      bool     `name:"json" help:"Print JSON."`
}

func (diffCommand) Help() string {
	return `Scales are applied first. The relative RMS error is the RMS of B − A over the RMS of A. Without --tolerance, the exit status is 0 whenever both could be read.

Examples:

	bufcast diff Qwen3-8B Qwen3-8B-FP8
	bufcast diff Qwen3-8B Qwen3-8B-FP8 --tolerance 0.03
	bufcast diff model.safetensors half.safetensors --json`
}

func (d *diffCommand) Validate() error {
	if d.Tolerance != nil && (*d.Tolerance < 0 || math.IsNaN(*d.Tolerance)) {
		return fmt.Errorf("--tolerance must be 0 or more, not %v", *d.Tolerance)
	}
	return nil
}

func (d *diffCommand) Run(ctx context.Context, c *console) error {
	defer limitMemory()()
	var inputs [2]*checkpoint.Checkpoint
	for i, name := range []string{d.A, d.B} {
		input, err := d.open(ctx, name)
		if err != nil {
			return err
		}
		defer input.Close()
		inputs[i] = input
	}
	differences, err := checkpoint.Diff(ctx, inputs[0], inputs[1], device.CPU{})
	if err != nil {
		return err
	}
	show := printDifferences
	if d.JSON {
		show = printDifferencesJSON
	}
	err = show(c, differences)
	if err != nil || d.Tolerance == nil {
		return err
	}
	beyond := slices.DeleteFunc(differences, func(x checkpoint.Difference) bool { return x.Within(*d.Tolerance) })
	if len(beyond) > 0 {
		return fmt.Errorf("%s beyond the tolerance of %v; the worst is %q", words.Count(len(beyond), "tensor"), *d.Tolerance, beyond[0].Name)
	}
	return nil
}

func printDifferences(c *console, differences []checkpoint.Difference) error {
	t, same := c.table(), 0
	t.row("tensor", "largest error", "relative RMS")
	for _, x := range differences {
		largest, rms, remark := fmt.Sprintf("%.4g", x.MaxError), fmt.Sprintf("%.4g", x.RelativeRMS), x.Problem
		switch {
		case x.Problem != "":
			largest, rms = "-", "-"
		case x.NonFinite > 0:
			remark = fmt.Sprintf("NaN or Inf against another value: %d", x.NonFinite)
		case x.Same():
			same++
		}
		t.row(x.Name, largest, rms, remark)
	}
	t.row(fmt.Sprintf("%s: %d the same, %d different", words.Count(len(differences), "tensor"), same, len(differences)-same))
	return t.flush()
}

func printDifferencesJSON(c *console, differences []checkpoint.Difference) error {
	type row struct {
		Name        string   `json:"name"`
		MaxError    *float64 `json:"max_error"`
		RelativeRMS *float64 `json:"relative_rms"`
		NonFinite   int64    `json:"non_finite,omitempty"`
		Problem     string   `json:"problem,omitempty"`
	}
	rows := make([]row, len(differences))
	for i, x := range differences {
		figure := func(value float64) *float64 {
			if x.Problem != "" || math.IsInf(value, 0) { // JSON has no infinity
				return nil
			}
			return &value
		}
		rows[i] = row{x.Name, figure(x.MaxError), figure(x.RelativeRMS), x.NonFinite, x.Problem}
	}
	return printJSON(c, map[string][]row{"tensors": rows})
}

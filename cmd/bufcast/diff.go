package main

import (
	"context"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type diffCommand struct {
	A         string `arg:"" help:"The reference: a safetensors, npy or npz file, or a model folder."`
	B         string `arg:"" help:"What to compare with it."`
	openFlags `embed:""`
	JSON      bool `name:"json" help:"Print JSON."`
}

func (diffCommand) Help() string {
	return `Scales are applied first. The relative RMS error is the RMS of B − A over the RMS of A. The exit status is 0 whenever both could be read.

Examples:

	bufcast diff Qwen3-8B Qwen3-8B-FP8
	bufcast diff model.safetensors half.safetensors --json`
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
	if d.JSON {
		return printDifferencesJSON(c, differences)
	}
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

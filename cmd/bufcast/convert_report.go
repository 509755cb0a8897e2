package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// keepWide sets apart the copies of tensors that a model keeps wide on purpose.
const keepWide checkpoint.Action = "keep wide"

func shownAction(step checkpoint.Step) checkpoint.Action {
	if step.KeptWide {
		return keepWide
	}
	return step.Action
}

// tally returns the likes of "15 tensors: 14 cast to bf16, 1 copied".
func tally(plan *checkpoint.Plan, to target) string {
	counts, total := map[checkpoint.Action]int{}, 0
	types := map[checkpoint.Action][]string{} // that each action gives: a GGUF mix has several
	for step := range plan.Steps() {
		counts[shownAction(step)]++
		if len(step.Output) == 1 && !slices.Contains(types[step.Action], strings.ToLower(step.Output[0].Type)) {
			types[step.Action] = append(types[step.Action], strings.ToLower(step.Output[0].Type))
		}
		total++
	}
	result := func(action checkpoint.Action) string {
		return cmp.Or(strings.Join(slices.Sorted(slices.Values(types[action])), " or "), to.String())
	}
	var parts []string
	for _, kind := range []struct {
		action checkpoint.Action
		phrase string
	}{
		{checkpoint.Dequantize, "dequantized to " + result(checkpoint.Dequantize)}, {checkpoint.Quantize, "quantized to " + result(checkpoint.Quantize)},
		{checkpoint.Relabel, "relabelled as " + to.String()}, {checkpoint.Cast, "cast to " + result(checkpoint.Cast)},
		{checkpoint.Double, "doubled"}, {checkpoint.Copy, "copied"}, {keepWide, "kept wide, which --all would cast"},
		{checkpoint.Drop, "dropped, which --dry-run lists"},
	} {
		if n := counts[kind.action]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", kind.phrase))
		}
	}
	text := strings.TrimSuffix(words.Count(total, "tensor")+": "+strings.Join(parts, ", "), ": ")
	if coverage := plan.Coverage(); coverage.Quantized > 0 {
		text += "; " + percent(coverage.Quantized, coverage.Parameters) + " of the parameters are quantized"
	}
	return text
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// printNotes tells what a user would not expect of the output.
func printNotes(c *console, plan *checkpoint.Plan) {
	for _, skipped := range plan.Skipped() {
		c.say("skipped %s: %s", skipped.Name, skipped.Reason)
	}
	for _, note := range plan.Notes() {
		c.say("note: %s", note)
	}
	if coverage := plan.Coverage(); coverage.NeedFP8 > 0 {
		c.say("note: for vLLM, or transformers on an FP8 GPU, --loader fp8 would quantize %s of the parameters",
			percent(coverage.Quantized+coverage.NeedFP8, coverage.Parameters))
	}
}

func printPlan(ctx context.Context, c *console, plan *checkpoint.Plan, to target) error {
	t, file := c.table(), ""
	for step := range plan.Steps() {
		if err := ctx.Err(); err != nil {
			return err
		}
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
		if step.Reason != "" {
			results = append(results, "since "+step.Reason)
		}
		action := strings.TrimSpace(string(shownAction(step)) + " " + step.Input.Scheme)
		t.row("  "+step.Input.Name, step.Input.Type+" "+step.Input.Shape.String(), action, strings.Join(results, ", "))
	}
	if files := plan.OtherFiles(); len(files) > 0 {
		t.row("other files: " + strings.Join(files, ", "))
	}
	t.row(fmt.Sprintf("would write %s, %d bytes (%s)", byteCount(plan.Size()), plan.Size(), tally(plan, to)))
	return t.flush()
}

func printPlanJSON(c *console, plan *checkpoint.Plan) error {
	var coverage checkpoint.Coverage
	if all := plan.Coverage(); all.Quantized > 0 {
		coverage = all
	}
	return printJSON(c, struct {
		Bytes      int64                `json:"bytes"`
		Coverage   checkpoint.Coverage  `json:"coverage,omitzero"`
		Tensors    []checkpoint.Step    `json:"tensors"`
		OtherFiles []string             `json:"other_files"`
		Skipped    []checkpoint.Skipped `json:"skipped,omitempty"`
		Notes      []string             `json:"notes,omitempty"`
	}{plan.Size(), coverage, slices.AppendSeq([]checkpoint.Step{}, plan.Steps()), plan.OtherFiles(), plan.Skipped(), plan.Notes()})
}

package main

import (
	"context"
	"errors"
	"time"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

type convertCommand struct {
	In           string `arg:"" help:"A safetensors, PyTorch, npy, npz or GGUF file, or a model folder."`
	Output       string `short:"o" placeholder:"OUT" help:"File or folder to write. A name that ends in .safetensors, .npy, .npz or .gguf is such a file, into which a folder is merged."`
	To           target `placeholder:"TYPE" help:"Type for the float tensors: f64, f32, f16, bf16, e4m3fn, e4m3fnuz, e5m2 or e5m2fnuz. Or nvfp4, mxfp4, mxfp8 or int8, to quantize the linear layers. For a GGUF output also q4_k_m, q5_k_m or a block type such as q8_0. Without it, all types stay."`
	openFlags    `embed:""`
	Scale        checkpoint.Scale  `placeholder:"none|tensor|channel|block" help:"Which weights share a scale in float8."`
	Loader       checkpoint.Loader `placeholder:"any|fp8|custom" help:"What will load a quantized folder: transformers anywhere or vLLM (the default), only those that compute in FP8, or your own."`
	Keep         []string          `sep:"none" placeholder:"GLOB" help:"Copy the tensors whose whole name matches. May be repeated."`
	Type         []typeOverride    `sep:"none" placeholder:"GLOB=TYPE" help:"In a GGUF output, give the matching matrices this type. May be repeated."`
	Only         []string          `sep:"none" placeholder:"GLOB" help:"Write only the tensors whose whole name matches, with their scales. May be repeated."`
	MaxShardSize byteSize          `placeholder:"SIZE" help:"Cut the model anew, into a folder of shards of at most this size, such as 5GB or 2GiB."`
	All          bool              `help:"Also cast the F32 and F64 tensors of a model that is mostly narrower."`
	CopyTwins    bool              `help:"Copy the files that repeat a folder's weights in another format, such as pytorch_model.bin."`
	overflowFlag `embed:""`
	DryRun       bool `help:"Print what would happen to each tensor, and write nothing."`
	JSON         bool `name:"json" help:"Print the plan as JSON; add --dry-run to write nothing."`
	Force        bool `help:"Replace an existing output."`
}

func (convertCommand) Help() string {
	return `Quantized weights are dequantized. Tensors that are not floats are copied, and so are the few F32 tensors of a 16-bit or quantized model, unless you pass --all.

Examples:

	bufcast convert model.safetensors -o half.safetensors --to f16 --keep '*norm*'
	bufcast convert Qwen3-8B-FP8 -o Qwen3-8B-bf16 --to bf16
	bufcast convert Qwen3-8B -o Qwen3-8B-FP8 --to e4m3fn --scale block --dry-run
	bufcast convert Qwen3-8B-FP8 -o Qwen3-8B-NVFP4 --to nvfp4
	bufcast convert model-F16.gguf -o model-Q4_K_M.gguf --to q4_k_m --type 'token_embd.*=q8_0'
	bufcast convert pytorch_model.bin -o model.safetensors
	bufcast convert Qwen3-8B -o Qwen3-8B-resharded --max-shard-size 2GB
	bufcast convert Qwen3-8B -o embeddings.safetensors --only '*embed_tokens*'
	bufcast convert arrays.npz -o arrays.safetensors --to f32`
}

func (v *convertCommand) Validate() error {
	if v.Output == "" && !v.DryRun {
		return errors.New("name the output with -o")
	}
	return requireFiles(v.In, v.Output, "tensors are read out of order")
}

func (v *convertCommand) Run(ctx context.Context, c *console) error {
	if v.JSON && !v.DryRun && c.printsTo(v.Output) {
		return advice.Misusef("%s: --json would print into the output: leave it out, or write to a file", v.Output)
	}
	defer limitMemory()()
	start := time.Now()
	input, err := v.open(ctx, v.In)
	if err != nil {
		return err
	}
	defer input.Close()
	bar := c.progress()
	var plan *checkpoint.Plan
	err = unlessInterrupted(ctx, func() (err error) {
		plan, err = input.Plan(v.Output, checkpoint.Options{
			To: v.To.format, Quantization: v.To.quantization, Scale: v.Scale, Loader: v.Loader, Overflow: v.option(), Keep: v.Keep,
			Types: v.typeOverrides(), Only: v.Only, MaxShardSize: int64(v.MaxShardSize),
			All: v.All, CopyTwins: v.CopyTwins, Force: v.Force, Progress: bar.show,
		})
		return err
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
	printNotes(c, plan)
	if !v.DryRun {
		c.say("wrote %s: %s in %.2f s (%s)", v.Output, byteCount(plan.Size()), time.Since(start).Seconds(), tally(plan, v.To))
	}
	switch {
	case v.JSON:
		return printPlanJSON(c, plan)
	case v.DryRun:
		return printPlan(ctx, c, plan, v.To)
	}
	return nil
}

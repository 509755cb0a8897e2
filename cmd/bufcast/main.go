// Command bufcast converts model weights, raw numbers and pixels between formats.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/advice"
)

// commands lists the sub-commands. Each has a file of its own, with
//
//	Help() string // details and examples
//	Run(context.Context, *console) error
type commands struct {
	Version kong.VersionFlag `help:"Print the version and the kernel tier."`

	Convert convertCommand `cmd:"" help:"Convert, extract, reshard or merge the tensors of a file or a model folder."`
	Diff    diffCommand    `cmd:"" help:"Compare two checkpoints by value, worst tensor first."`
	Info    infoCommand    `cmd:"" help:"Describe a tensor file or a model folder."`
	Swap    swapCommand    `cmd:"" help:"Rewrite a GGUF file in the other byte order."`
	Raw     rawCommand     `cmd:"" help:"Convert a stream of bare numbers."`
	Pixels  pixelsCommand  `cmd:"" help:"Convert, crop, turn and resize raw frames, y4m and pictures."`
	Formats formatsCommand `cmd:"" help:"List the element types, pixel formats and YUV layouts."`
	Bench   benchCommand   `cmd:"" help:"Time the conversions on this machine, beside copy."`
}

const description = `Convert model weights, raw numbers and pixels between formats, exactly and at memory speed.

Examples:

	bufcast convert model.safetensors -o model-bf16.safetensors --to bf16
	bufcast convert Qwen3-8B-FP8 -o Qwen3-8B-bf16 --to bf16
	bufcast diff Qwen3-8B-FP8 Qwen3-8B-bf16
	bufcast raw --from f32be --to f16 < in.bin > out.bin`

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	os.Exit(run(interruptible(), os.Args[1:], &console{in: os.Stdin, out: os.Stdout, messages: os.Stderr}))
}

// run carries out a command line and returns the exit status.
func run(ctx context.Context, args []string, c *console) int {
	if err := asm.SettingError(); err != nil {
		c.say("bufcast: %v", err)
		return exitUsage
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	answered := false // by --help or --version
	parser := kong.Must(&commands{},
		kong.Name("bufcast"),
		kong.Description(description),
		kong.Vars{"version": version()},
		kong.Writers(c.out, c.messages),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		stringMapper,
		formatMapper,
	)
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		c.say("bufcast: %v (see --help)", err)
		return exitUsage
	}
	err = command.Run(c)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		c.say("bufcast: interrupted")
		return exitInterrupted
	case advice.IsMisuse(err): // which only the input, or the library, could tell
		c.say("bufcast: %s (see --help)", explain(err))
		return exitUsage
	default:
		c.say("bufcast: %s", explain(err))
		return exitFailure
	}
}

func version() string {
	number := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		number = info.Main.Version
	}
	return fmt.Sprintf("bufcast %s, tier %s", number, codec.Tier())
}

// Command beam converts a sharded checkpoint with Apache Beam, one shard to a task.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
)

func main() {
	var j Job
	flag.StringVar(&j.Input, "input", "", "the model folder: a path that every worker sees, or a gs:// or s3:// address")
	flag.StringVar(&j.Output, "output", "", "the folder to make, likewise")
	flag.StringVar(&j.To, "to", "", "the type for float tensors, such as bf16")
	flag.StringVar(&j.Scale, "scale", "", "for float8: none, tensor, channel or block")
	flag.StringVar(&j.Overflow, "overflow", "error", "error, saturate or nosaturate")
	flag.StringVar(&j.Scheme, "scheme", "", "what an ambiguous model holds: plain or modelopt")
	flag.BoolVar(&j.All, "all", false, "also cast the tensors that the model keeps wide")
	flag.Func("keep", "copy the tensors whose whole name matches this glob; may be repeated", func(glob string) error {
		j.Keep = append(j.Keep, glob)
		return nil
	})
	flag.Parse()
	beam.Init() // on a worker, this does not return

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, j)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "beam:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, j Job) error {
	shards, err := j.prepare(ctx)
	if err != nil {
		return err
	}
	if err := beamx.Run(ctx, newPipeline(j, shards)); err != nil {
		_ = os.RemoveAll(j.Staging)
		return err
	}
	return nil
}

package main

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.DoFn2x2[context.Context, string, string, error](&writeShardFn{})
	register.DoFn3x1[context.Context, []byte, func(*string) bool, error](&commitFn{})
	register.Iter1[string]()
}

func newPipeline(j Job, shards []string) *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	// Without the shuffle, a runner fuses the steps and one worker gets every shard.
	names := beam.Reshuffle(s, beam.CreateList(s, shards))
	written := beam.ParDo(s, &writeShardFn{Job: j}, names)
	// A side input is complete before it is read, so this step comes last.
	beam.ParDo0(s, &commitFn{Job: j}, beam.Impulse(s), beam.SideInput{Input: written})
	return p
}

// writeShardFn makes the plan again on each worker. Only the Job travels: the
// same files and options give the same plan everywhere.
type writeShardFn struct {
	Job Job

	conversion *conversion
}

// Setup reads the headers once for all the shards of a worker.
func (f *writeShardFn) Setup(ctx context.Context) (err error) {
	f.conversion, err = f.Job.open(ctx)
	return err
}

// ProcessElement may run more than once for a shard, even at the same time.
func (f *writeShardFn) ProcessElement(ctx context.Context, shard string) (string, error) {
	return shard, f.conversion.writeShard(ctx, shard)
}

// Teardown closes the input's files.
func (f *writeShardFn) Teardown() error {
	if f.conversion == nil {
		return nil
	}
	return f.conversion.Close()
}

type commitFn struct{ Job Job }

// ProcessElement runs once every shard has been written.
func (f *commitFn) ProcessElement(ctx context.Context, _ []byte, _ func(*string) bool) error {
	return f.Job.commit(ctx)
}

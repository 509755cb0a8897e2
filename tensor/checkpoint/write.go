package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/bufcast/bufcast/internal/output"
)

// Write carries out the plan. The output appears whole or not at all, and is
// never the input, around it or inside it.
func (p *Plan) Write(ctx context.Context) error {
	defer p.input.pool.cache.start()()
	j := p.newJob(p.Size())
	if !p.isFolder {
		return p.writeInPlace(ctx, j.shardContents(p.shards...))
	}
	folder, err := output.CreateFolder(p.out, p.fileNames(), p.outputOptions())
	if err != nil {
		return err
	}
	defer folder.Discard()
	if err := j.fillFolder(ctx, folder); err != nil {
		return err
	}
	if err := checkUnchanged(p.input.files); err != nil {
		return err
	}
	return folder.Commit(ctx)
}

// maxSyncing is how many files of a folder may wait for the disk at once. A disk
// syncs many small files together in little more time than one.
const maxSyncing = 16

// fillFolder writes one file at a time, while earlier ones are synced. Their order
// does not matter, since the folder appears as a whole.
func (j *job) fillFolder(ctx context.Context, folder *output.Folder) error {
	syncing, ctx := errgroup.WithContext(ctx)
	syncing.SetLimit(maxSyncing)
	for _, content := range slices.Concat(j.shardContents(j.shards...), j.companionContents()) {
		file, err := fillFile(ctx, folder.Create, content)
		if err != nil {
			return cmp.Or(syncing.Wait(), err)
		}
		syncing.Go(func() error { return file.Commit(ctx) })
	}
	return syncing.Wait()
}

// CheckOutput returns the error with which [Plan.Write] would refuse the output's
// place, and writes nothing. It knows of permissions and mount points only on Linux.
func (p *Plan) CheckOutput() error {
	if !p.isFolder {
		return cmp.Or(output.Check(p.out, p.outputOptions()), p.checkNeighbours())
	}
	return output.CheckFolder(p.out, p.fileNames(), p.outputOptions())
}

func (p *Plan) fileNames() []string { return slices.Concat(p.Shards(), p.OtherFiles()) }

// WriteShard writes one of [Plan.Shards] to its place in the output, apart from
// all others, so that several machines can share a plan's work. The file appears
// whole or not at all. With Options.Force, it is safe to repeat, even while an
// earlier attempt is still running.
func (p *Plan) WriteShard(ctx context.Context, name string) error {
	sh, err := p.shard(name)
	if err != nil {
		return err
	}
	defer p.input.pool.cache.start()()
	j := p.newJob(sh.size)
	return p.writeInPlace(ctx, j.shardContents(sh))
}

// StreamShard writes one of [Plan.Shards] to w, from front to back and on one core.
func (p *Plan) StreamShard(ctx context.Context, name string, w io.Writer) error {
	sh, err := p.shard(name)
	if err != nil {
		return err
	}
	defer p.input.pool.cache.start()()
	err = p.newJob(sh.size).stream(ctx, w, sh)
	return cmp.Or(checkUnchanged(p.inputsOf(sh)), err)
}

// StreamFile writes one of [Plan.OtherFiles] to w. With [Plan.StreamShard], a
// conversion then needs no disk. Write them after the shards and in their order,
// which ends with the index, since loaders start from it.
func (p *Plan) StreamFile(ctx context.Context, name string, w io.Writer) error {
	i := slices.IndexFunc(p.files, func(c companion) bool { return c.name == name })
	if i < 0 {
		return fmt.Errorf("%s: the output has no other file %q", p.input.name(), name)
	}
	err := p.newJob(p.files[i].size).writeCompanion(ctx, w, p.files[i])
	return cmp.Or(p.files[i].check(), err)
}

// Finish checks that [Plan.WriteShard] has written every shard and then writes
// [Plan.OtherFiles], the index last. The check converts each shard again and
// compares every byte, so it reads the whole input and output. With Options.Force, it is safe to repeat.
func (p *Plan) Finish(ctx context.Context) error {
	if !p.isFolder {
		return nil
	}
	if p.out == "" {
		return p.CheckOutput()
	}
	if err := p.checkNoOtherWeights(); err != nil {
		return err
	}
	defer p.input.pool.cache.start()()
	j := p.newJob(p.Size())
	for _, sh := range p.shards {
		if err := j.checkWritten(ctx, sh); err != nil {
			return cmp.Or(checkUnchanged(p.inputsOf(sh)), err)
		}
	}
	if err := checkUnchanged(p.input.files); err != nil {
		return err
	}
	return p.writeInPlace(ctx, j.companionContents())
}

func (p *Plan) shard(name string) (*shard, error) {
	if sh := p.shardNamed[name]; sh != nil {
		return sh, nil
	}
	return nil, fmt.Errorf("%s: has no shard %q", p.input.name(), name)
}

func (p *Plan) outputOptions() output.Options {
	o := output.Options{Force: p.options.Force}
	if p.input.onDisk {
		o.Inputs, o.Source, o.MadeFrom = p.input.read, p.input.name(), p.madeFrom
	}
	return o
}

// madeFrom returns the paths of the files whose permissions a file of the output takes.
func (p *Plan) madeFrom(name string) (paths []string) {
	var files []*inputFile
	switch sh := p.shardNamed[name]; {
	case !p.input.isFolder:
		for _, s := range p.input.sources { // several, if it is a split GGUF model
			files = append(files, s.inputFile)
		}
	case !p.isFolder:
		files = p.inputsOf(p.shards[0])
	case sh != nil:
		files = p.inputsOf(sh)
	default:
		if i := slices.IndexFunc(p.indexes, func(x *index) bool { return x.name == name }); i >= 0 {
			files = []*inputFile{p.indexes[i].file}
		}
	}
	for _, file := range files {
		paths = append(paths, file.display)
	}
	return paths
}

// writeInPlace gives each file its final name before it starts the next.
func (p *Plan) writeInPlace(ctx context.Context, contents []content) error {
	if err := p.checkNeighbours(); err != nil {
		return err
	}
	create := func(name string) (*output.File, error) {
		if p.isFolder {
			return output.CreateIn(ctx, p.out, name, p.outputOptions())
		}
		return output.Create(ctx, p.out, p.outputOptions())
	}
	for _, content := range contents {
		file, err := fillFile(ctx, create, content)
		if err != nil {
			return err
		}
		if err := file.Commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

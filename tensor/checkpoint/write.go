package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// Write carries out the plan. The output appears whole or not at all, and is
// never the input, around it or inside it.
func (p *Plan) Write(ctx context.Context) error {
	j := p.newJob(p.Size())
	if !p.input.isFolder {
		return j.writeFile(ctx, p.inPlace(ctx), p.shards[0].name, j.shardContent(p.shards[0]))
	}
	folder, err := output.CreateFolder(p.out, p.fileNames(), p.outputOptions())
	if err != nil {
		return err
	}
	defer folder.Discard()
	for _, sh := range p.shards {
		if err := j.writeFile(ctx, folder.Create, sh.name, j.shardContent(sh)); err != nil {
			return err
		}
	}
	if err := j.writeCompanions(ctx, folder.Create); err != nil {
		return err
	}
	if err := checkUnchanged(p.input.files); err != nil {
		return err
	}
	return folder.Commit(ctx)
}

// CheckOutput returns the error with which [Plan.Write] would refuse the output's
// place, and writes nothing. It knows of permissions and mount points only on Linux.
func (p *Plan) CheckOutput() error {
	if !p.input.isFolder {
		return output.Check(p.out, p.outputOptions())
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
	j := p.newJob(sh.size)
	return j.writeFile(ctx, p.inPlace(ctx), name, j.shardContent(sh))
}

// StreamShard writes one of [Plan.Shards] to w, from front to back and on one core.
func (p *Plan) StreamShard(ctx context.Context, name string, w io.Writer) error {
	sh, err := p.shard(name)
	if err != nil {
		return err
	}
	err = p.newJob(sh.size).stream(ctx, w, sh)
	return cmp.Or(checkUnchanged(p.inputsOf(sh)), err)
}

// Finish checks that [Plan.WriteShard] has written every shard and then writes
// [Plan.OtherFiles], the index last. The check converts each shard again and
// compares every byte, so it reads the whole input and output. With Options.Force, it is safe to repeat.
func (p *Plan) Finish(ctx context.Context) error {
	if !p.input.isFolder {
		return nil
	}
	if err := p.checkNoOtherWeights(); err != nil {
		return err
	}
	j := p.newJob(p.Size())
	for _, sh := range p.shards {
		if err := j.checkWritten(ctx, sh); err != nil {
			return cmp.Or(checkUnchanged(p.inputsOf(sh)), err)
		}
	}
	if err := checkUnchanged(p.input.files); err != nil {
		return err
	}
	return j.writeCompanions(ctx, p.inPlace(ctx))
}

func (p *Plan) shard(name string) (*shard, error) {
	if sh := p.shardNamed[name]; sh != nil {
		return sh, nil
	}
	return nil, fmt.Errorf("%s: has no shard %q", p.input.name(), name)
}

// inputsOf returns the files that a shard is made from: its own, and those of its scales.
func (p *Plan) inputsOf(sh *shard) []*inputFile {
	if !p.input.isFolder {
		return p.input.files
	}
	files := []*inputFile{sh.inputFile}
	for _, s := range sh.steps {
		if s.action != Dequantize || s.Weight.Values.Scales == nil {
			continue
		}
		for _, scale := range []*data.Stored{s.Weight.Values.Scales.Grid, s.Weight.Values.Scales.Global} {
			if scale != nil && !slices.Contains(files, p.input.fileOf[scale.File]) {
				files = append(files, p.input.fileOf[scale.File])
			}
		}
	}
	return files
}

func (p *Plan) outputOptions() output.Options {
	o := output.Options{Force: p.options.Force}
	if p.input.onDisk {
		o.Inputs = p.input.read
	}
	return o
}

func (p *Plan) pathOf(name string) string {
	if !p.input.isFolder || p.out == "" {
		return p.out
	}
	return filepath.Join(p.out, filepath.FromSlash(name))
}

// inPlace starts files of the output under their final folder.
func (p *Plan) inPlace(ctx context.Context) creator {
	return func(name string) (*output.File, error) {
		if p.input.isFolder {
			if err := output.MakeFolders(filepath.Dir(p.pathOf(name)), p.outputOptions()); err != nil {
				return nil, err
			}
		}
		return output.Create(ctx, p.pathOf(name), p.outputOptions())
	}
}

type (
	creator func(name string) (*output.File, error)
	content func(context.Context, *output.File) error
)

func (j *job) writeFile(ctx context.Context, create creator, name string, write content) error {
	file, err := create(name)
	if err != nil {
		return err
	}
	defer file.Discard()
	// Closing the file breaks off a write to a pipe that nobody reads.
	defer context.AfterFunc(ctx, file.Discard)()
	if err = write(ctx, file); err == nil {
		err = file.Commit(ctx)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (j *job) shardContent(sh *shard) content {
	return func(ctx context.Context, file *output.File) (err error) {
		if file.IsStream() || j.container == tensor.NPZ {
			err = j.stream(ctx, file, sh)
		} else if err = file.Reserve(sh.size); err == nil {
			err = j.scatter(ctx, file, sh)
		}
		// A change explains any other error.
		return cmp.Or(checkUnchanged(j.inputsOf(sh)), err)
	}
}

func (j *job) writeCompanions(ctx context.Context, create creator) error {
	for _, c := range j.files {
		err := j.writeFile(ctx, create, c.name, func(_ context.Context, file *output.File) (err error) {
			w := io.NewOffsetWriter(j.counting(inOrder(file)), 0)
			if c.write != nil {
				_, err = c.write(w)
			} else {
				err = c.copyTo(w)
			}
			return cmp.Or(c.check(), err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

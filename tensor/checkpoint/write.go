package checkpoint

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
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
	return p.newJob(sh.size).stream(ctx, w, sh)
}

// Finish checks that [Plan.WriteShard] has written every shard and then writes
// [Plan.OtherFiles], the index last. With Options.Force, it is safe to repeat.
func (p *Plan) Finish(ctx context.Context) error {
	if !p.input.isFolder {
		return nil
	}
	for _, sh := range p.shards {
		if err := p.checkWritten(sh); err != nil {
			return output.Blame(p.pathOf(sh.name), err)
		}
	}
	return p.newJob(p.companionSize()).writeCompanions(ctx, p.inPlace(ctx))
}

func (p *Plan) checkWritten(sh *shard) error {
	l, err := p.layOut(sh)
	if err != nil {
		return err
	}
	file, err := os.Open(p.pathOf(sh.name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := make([]byte, len(l.header))
	if _, err := io.ReadFull(file, header); err != nil || info.Size() != l.size || !bytes.Equal(header, l.header) {
		return fmt.Errorf("is not the shard %s of this plan: write it again", sh.name)
	}
	return nil
}

func (p *Plan) shard(name string) (*shard, error) {
	i := slices.IndexFunc(p.shards, func(sh *shard) bool { return sh.name == name })
	if i < 0 {
		return nil, fmt.Errorf("%s: has no shard %q", p.input.name(), name)
	}
	return p.shards[i], nil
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
	return func(ctx context.Context, file *output.File) error {
		if file.IsStream() || j.container == tensor.NPZ {
			return j.stream(ctx, file, sh)
		}
		if err := file.Reserve(sh.size); err != nil {
			return err
		}
		return j.scatter(ctx, file, sh)
	}
}

func (j *job) writeCompanions(ctx context.Context, create creator) error {
	for _, c := range j.files {
		err := j.writeFile(ctx, create, c.name, func(ctx context.Context, file *output.File) error {
			w := io.NewOffsetWriter(j.counting(inOrder(file)), 0)
			if c.write != nil {
				_, err := c.write(w)
				return err
			}
			r, err := j.input.fsys.Open(c.name)
			if err != nil {
				return output.Blame(j.input.display(c.name), err)
			}
			defer r.Close()
			_, err = io.Copy(w, contextReader{ctx, r})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

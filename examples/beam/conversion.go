package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

var overflows = map[string]codec.Option{"error": codec.Strict, "saturate": codec.Saturate, "nosaturate": codec.NoSaturate}

// conversion is a Job as one machine has opened it.
type conversion struct {
	Job
	plan    *checkpoint.Plan
	version string  // of the input, as this machine found it
	output  *bucket // nil for a folder
	closers []io.Closer
}

// open makes the plan. The same files and options give the same one everywhere.
func (j *Job) open(ctx context.Context) (_ *conversion, err error) {
	to, err := codec.ParseFormat(j.To)
	if err != nil {
		return nil, err
	}
	overflow, ok := overflows[j.Overflow]
	if !ok {
		return nil, fmt.Errorf("--overflow is %q: choose error, saturate or nosaturate", j.Overflow)
	}
	c := &conversion{Job: *j}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	input, err := c.openInput(ctx)
	if err != nil {
		return nil, err
	}
	// Force lets a retry replace what an earlier attempt left in Staging.
	if c.plan, err = input.Plan(j.Staging, checkpoint.Options{
		To: to, Scale: checkpoint.Scale(j.Scale), Overflow: overflow, Keep: j.Keep, All: j.All, Force: true,
	}); err != nil {
		return nil, err
	}
	if isBucket(j.Output) {
		if c.output, err = openBucket(ctx, j.Output); err != nil {
			return nil, err
		}
		c.closers = append(c.closers, c.output)
	}
	return c, nil
}

func (c *conversion) openInput(ctx context.Context) (input *checkpoint.Checkpoint, err error) {
	o, files := checkpoint.OpenOptions{Scheme: checkpoint.Scheme(c.Scheme)}, os.DirFS(c.Input)
	if isBucket(c.Input) {
		// A worker's set-up has a context that ends before its work does.
		b, err := openBucket(context.WithoutCancel(ctx), c.Input)
		if err != nil {
			return nil, err
		}
		files, c.closers = b, append(c.closers, b)
	}
	if isBucket(c.Input) {
		input, err = checkpoint.OpenFS(ctx, files, ".", o)
	} else {
		input, err = checkpoint.Open(ctx, c.Input, o)
	}
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, input)
	if c.version, err = versionOf(files, input); err == nil && c.Version != "" && c.version != c.Version {
		err = fmt.Errorf("%s has changed since the job was started", c.Input)
	}
	return input, err
}

// versionOf changes when a shard is written to. Each worker finds out by itself whether
// that happens while it reads, but not whether it reads what the others did.
func versionOf(files fs.FS, input *checkpoint.Checkpoint) (string, error) {
	hash := sha256.New()
	for _, file := range input.Files() {
		info, err := fs.Stat(files, file.Name)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, file.Name, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func (c *conversion) Close() error {
	var errs []error
	for _, closer := range slices.Backward(c.closers) {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}

// writeShard puts a whole file of the same bytes into place, however often it runs.
func (c *conversion) writeShard(ctx context.Context, name string) error {
	if c.output != nil {
		return c.output.upload(ctx, name, c.plan.StreamShard)
	}
	return c.plan.WriteShard(ctx, name)
}

// finish adds the other files. A folder is then checked and given its name. A bucket
// cannot rename, so there the index, which comes last, shows that the output is whole.
func (c *conversion) finish(ctx context.Context) error {
	if c.output != nil {
		for _, name := range c.plan.OtherFiles() {
			if err := c.output.upload(ctx, name, c.plan.StreamFile); err != nil {
				return err
			}
		}
		return nil
	}
	if err := c.plan.Finish(ctx); err != nil {
		return err
	}
	if err := removeStrays(c.Staging, slices.Concat(c.plan.Shards(), c.plan.OtherFiles())); err != nil {
		return err
	}
	return os.Rename(c.Staging, c.Output)
}

// removeStrays removes the temporary files of workers that were killed.
func removeStrays(folder string, wanted []string) error {
	slices.Sort(wanted)
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, found := slices.BinarySearch(wanted, name); err != nil || found || entry.IsDir() {
			return err
		}
		return os.Remove(filepath.Join(folder, name))
	})
}

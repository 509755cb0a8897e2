package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// Job is all that a worker needs to know. Beam sends it as JSON.
type Job struct {
	Input, Output       string
	To, Scale, Overflow string
	Keep                []string
	// Staging is this run's own folder, which becomes Output once it is whole.
	Staging string
}

var overflows = map[string]codec.Option{"error": codec.Strict, "saturate": codec.Saturate, "nosaturate": codec.NoSaturate}

// prepare finds on the launching machine what would fail on every worker, and
// returns the names of the shards.
func (j *Job) prepare(ctx context.Context) (shards []string, err error) {
	if j.Input == "" || j.Output == "" || j.To == "" {
		return nil, errors.New("give --input, --output and --to")
	}
	// Workers have working directories of their own.
	for _, path := range []*string{&j.Input, &j.Output} {
		if *path, err = filepath.Abs(*path); err != nil {
			return nil, err
		}
	}
	if info, err := os.Stat(j.Input); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a single file: name its folder, or use bufcast convert", j.Input)
	}
	if exists(j.Output) {
		return nil, fmt.Errorf("%s exists: remove it, or choose another --output", j.Output)
	}
	j.Staging = j.Output + ".partial-" + rand.Text()[:8]
	input, plan, err := j.plan(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Shards(), input.Close()
}

// plan returns an input for the caller to close.
func (j *Job) plan(ctx context.Context) (*checkpoint.Checkpoint, *checkpoint.Plan, error) {
	to, err := codec.ParseFormat(j.To)
	if err != nil {
		return nil, nil, err
	}
	overflow, ok := overflows[j.Overflow]
	if !ok {
		return nil, nil, fmt.Errorf("--overflow is %q: choose error, saturate or nosaturate", j.Overflow)
	}
	input, err := checkpoint.Open(ctx, j.Input, checkpoint.OpenOptions{})
	if err != nil {
		return nil, nil, err
	}
	// Force lets a retry replace what an earlier attempt left in Staging.
	plan, err := input.Plan(j.Staging, checkpoint.Options{To: to, Scale: checkpoint.Scale(j.Scale), Overflow: overflow, Keep: j.Keep, Force: true})
	if err != nil {
		return nil, nil, errors.Join(err, input.Close())
	}
	return input, plan, nil
}

// commit checks the shards, adds the other files and gives the folder its name.
func (j *Job) commit(ctx context.Context) error {
	if exists(j.Output) && !exists(j.Staging) {
		return nil // an earlier attempt got to the end
	}
	input, plan, err := j.plan(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	if err := plan.Finish(ctx); err != nil {
		return err
	}
	if err := removeStrays(j.Staging, slices.Concat(plan.Shards(), plan.OtherFiles())); err != nil {
		return err
	}
	return os.Rename(j.Staging, j.Output)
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

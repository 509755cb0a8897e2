package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Job is all that a worker needs to know. Beam sends it as JSON.
type Job struct {
	Input, Output               string // each a folder or the address of one in a bucket
	To, Scale, Overflow, Scheme string
	Keep                        []string
	All                         bool
	// Staging is this run's own folder, which becomes Output once it is whole. An
	// output in a bucket has none.
	Staging string
	// Version is that of the input when the job was started.
	Version string
}

// prepare finds on the launching machine what would fail on every worker, and
// returns the names of the shards.
func (j *Job) prepare(ctx context.Context) (shards []string, err error) {
	if err := j.settlePlaces(); err != nil {
		return nil, err
	}
	c, err := j.open(ctx)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if c.output != nil {
		if empty, err := c.output.isEmpty(); err != nil {
			return nil, err
		} else if !empty {
			return nil, j.errOutputExists()
		}
	}
	j.Version = c.version
	return c.plan.Shards(), nil
}

func (j *Job) settlePlaces() (err error) {
	if j.Input == "" || j.Output == "" || j.To == "" {
		return errors.New("give --input, --output and --to")
	}
	// Workers have working directories of their own.
	for _, path := range []*string{&j.Input, &j.Output} {
		if isBucket(*path) {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if info, err := os.Stat(j.Input); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a single file: name its folder, or use bufcast convert", j.Input)
	}
	switch {
	case strings.HasPrefix(j.Output, strings.TrimSuffix(j.Input, "/")+"/"):
		return fmt.Errorf("%s lies inside the input: choose another --output", j.Output)
	case isBucket(j.Output):
	case exists(j.Output):
		return j.errOutputExists()
	default:
		j.Staging = j.Output + ".partial-" + rand.Text()[:8]
	}
	return nil
}

func (j *Job) errOutputExists() error {
	return fmt.Errorf("%s exists: remove it, or choose another --output", j.Output)
}

// commit follows the last shard.
func (j *Job) commit(ctx context.Context) error {
	if !isBucket(j.Output) && exists(j.Output) && !exists(j.Staging) {
		return nil // an earlier attempt got to the end
	}
	c, err := j.open(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.finish(ctx)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

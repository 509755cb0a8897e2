package main

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// schemeFlag says what an ambiguous checkpoint holds.
type schemeFlag struct {
	Scheme checkpoint.Scheme `enum:",plain,modelopt,comfy" default:"" placeholder:"NAME" help:"What an ambiguous file holds: plain (weights without scales), or NVFP4 in the layout of modelopt or comfy."`
}

// openFlags say what a checkpoint's files do not.
type openFlags struct {
	From       []codec.Format `placeholder:"TYPE" help:"Type of npy arrays that have none, as ml_dtypes saves them. Give one for each size: bf16,e4m3fn."`
	schemeFlag `embed:""`
}

// open gives up at once on an interrupt, even within a header of a million tensors.
func (f openFlags) open(ctx context.Context, name string) (*checkpoint.Checkpoint, error) {
	return unlessInterrupted(ctx, func() (*checkpoint.Checkpoint, error) {
		return checkpoint.Open(ctx, name, checkpoint.OpenOptions{From: f.From, Scheme: f.Scheme})
	})
}

// unlessInterrupted returns when work does or ctx ends, whichever is first. It is for
// long work that changes no file, which can be left to end with the process.
func unlessInterrupted[T *checkpoint.Checkpoint | *checkpoint.Plan](ctx context.Context, work func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

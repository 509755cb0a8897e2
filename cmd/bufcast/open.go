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
	var input *checkpoint.Checkpoint
	err := unlessInterrupted(ctx, func() (err error) {
		input, err = checkpoint.Open(ctx, name, checkpoint.OpenOptions{From: f.From, Scheme: f.Scheme})
		return err
	})
	if err != nil {
		return nil, err
	}
	return input, nil
}

package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// interruptible returns a context that the first signal ends, so that a command
// can clean up. A second signal ends the process at once.
func interruptible() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// nohup ignores a hang-up. On wasm, which has no signals, asking panics.
	if hangUp := syscall.Signal(1); runtime.GOARCH != "wasm" && !signal.Ignored(hangUp) {
		signals = append(signals, hangUp)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// unlessInterrupted returns when work does or ctx ends, whichever is first. It is for work
// that nothing can break off, such as a read from an idle pipe, which is left to end with
// the process. So after an error, what work sets may not be read.
func unlessInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

package device

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

// splitBytes, read and written, is where a second core starts to earn the time
// to wake it.
const splitBytes = 4 << 20

var (
	_ Device = CPU{}

	codecChecks = codec.Checks(engine.Internal{})
	pixelChecks = pixel.Checks(engine.Internal{})
)

// Convert implements [Device]. Under 4 MiB, read and written, it stays on the
// calling goroutine. So does a Strict conversion in place, which must leave the
// source whole from a rejected element on.
func (c CPU) Convert(ctx context.Context, conv *codec.Converter, dst, src []byte) (int, error) {
	if uint(len(dst))+uint(len(src)) < splitBytes && ctx.Err() == nil {
		return conv.Convert(dst, src) // which has a shorter way for a few elements
	}
	w, err := codecChecks.Convert(conv, engine.Host(dst), engine.Host(src))
	return c.runWork(ctx, &w, err)
}

// Dequantize is [CPU.Convert] for [codec.Converter.Dequantize].
func (c CPU) Dequantize(ctx context.Context, conv *codec.Converter, dst, src []byte, s codec.Scales) (int, error) {
	w, err := codecChecks.Dequantize(conv, engine.Host(dst), engine.Host(src), s)
	return c.runWork(ctx, &w, err)
}

// Quantize is [CPU.Convert] for [codec.Converter.Quantize].
func (c CPU) Quantize(ctx context.Context, conv *codec.Converter, dst, src []byte, s codec.Scales) (int, error) {
	w, err := codecChecks.Quantize(conv, engine.Host(dst), engine.Host(src), s)
	return c.runWork(ctx, &w, err)
}

// ConvertImage implements [Device]. Under 4 MiB, read and written, it stays on
// the calling goroutine.
func (c CPU) ConvertImage(ctx context.Context, conv *pixel.Converter, dst, src pixel.Image) error {
	w, err := pixelChecks.Convert(conv, dst, src)
	_, err = c.runWork(ctx, &w, err)
	return err
}

// runWork takes the result of a check, and runs the work unless it was refused.
func (c CPU) runWork(ctx context.Context, w *engine.Work, refusal error) (int, error) {
	if err := cmp.Or(ctx.Err(), refusal); err != nil {
		return 0, err
	}
	dstBits, srcBits := w.Bits()
	if w.Elements() < 8*splitBytes/(dstBits+srcBits) {
		return w.Run()
	}
	// A piece is the work between two looks at the context. A multiple of 4096
	// elements keeps it aligned as its buffers are.
	size := (8*engine.FarBytes/(dstBits+srcBits) + 4095) &^ 4095
	if w.FlipsInPlace() {
		if _, err := c.spread(ctx, w.TakeSwaps(), size); err != nil {
			return 0, err
		}
	}
	return c.spread(ctx, *w, size)
}

// spread takes a copy of the work, so that only a large call moves one to the heap.
func (c CPU) spread(ctx context.Context, w engine.Work, size int) (int, error) {
	if w.InOrder() {
		c.Preference = MinimumPower
	}
	w.Prepare()
	pieces := w.Cut(size)
	var done atomic.Int64 // the tasks that start have no gaps
	err := c.Run(ctx, pieces.Len(), func(_ context.Context, _, task int) error {
		n, err := w.RunPiece(pieces.At(task))
		done.Add(int64(n))
		return err
	})
	if rejected, ok := errors.AsType[*codec.RangeError](err); ok {
		return rejected.Index, err
	}
	return int(done.Load()), err
}

package device

import (
	"cmp"
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
	"github.com/bufcast/bufcast/tensor"
)

// Copy is [tensor.Copy] on all cores. Under 4 MiB, read and written, it stays on
// the calling goroutine, and so does a Strict copy in place. If ctx ends, dst may
// be partly written.
func (c CPU) Copy(ctx context.Context, dst, src tensor.Array, opts ...codec.Option) error {
	flat, axes, err := tensor.Checks(engine.Internal{}).Copy(dst, src, opts)
	if axes == nil {
		_, err = c.runWork(ctx, &flat, err)
		return err
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	return strided.New(&flat, axes).Run(func(pieces int, do func(piece int) error) error {
		return c.Run(ctx, pieces, func(_ context.Context, _, piece int) error { return do(piece) })
	})
}

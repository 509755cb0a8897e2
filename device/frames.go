package device

import (
	"context"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var yuvChecks = yuv.Checks(engine.Internal{})

// DecodeFrame is [yuv.Decode] in bands of rows. Like the other calls for frames,
// it stays on the calling goroutine if the frame is small, and may leave dst
// partly written if ctx ends.
func (c CPU) DecodeFrame(ctx context.Context, dst pixel.Image, src yuv.Frame, opts ...pixel.Option) error {
	w, err := yuvChecks.Decode(&dst, &src, opts)
	_, err = c.runWork(ctx, &w, err)
	return err
}

// EncodeFrame is [yuv.Encode] in bands of rows.
func (c CPU) EncodeFrame(ctx context.Context, dst yuv.Frame, src pixel.Image, opts ...pixel.Option) error {
	w, err := yuvChecks.Encode(&dst, &src, opts)
	_, err = c.runWork(ctx, &w, err)
	return err
}

// ConvertFrame is [yuv.Convert] in bands of rows.
func (c CPU) ConvertFrame(ctx context.Context, dst, src yuv.Frame, opts ...pixel.Option) error {
	w, err := yuvChecks.Convert(&dst, &src, opts...)
	_, err = c.runWork(ctx, &w, err)
	return err
}

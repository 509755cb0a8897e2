package device

import (
	"cmp"
	"context"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var resizeChecks = resize.Checks(engine.Internal{})

// ResizeImage is [resize.Image] in bands of rows. Like the other calls that resize, it
// stays on the calling goroutine if it reads and writes under 2 MiB, and may leave dst
// partly written if ctx ends.
func (c CPU) ResizeImage(ctx context.Context, dst, src pixel.Image, o resize.Options) error {
	w, err := resizeChecks.Image(&dst, &src, o)
	return c.runResizing(ctx, &w, err)
}

// ResizeFrame is [resize.Frame] in bands of rows.
func (c CPU) ResizeFrame(ctx context.Context, dst, src yuv.Frame, o resize.Options) error {
	w, err := resizeChecks.Frame(&dst, &src, o)
	return c.runResizing(ctx, &w, err)
}

// ResizeDecode is [resize.Decode] in bands of rows.
func (c CPU) ResizeDecode(ctx context.Context, dst pixel.Image, src yuv.Frame, o resize.Options) error {
	w, err := resizeChecks.Decode(&dst, &src, o)
	return c.runResizing(ctx, &w, err)
}

// ResizeEncode is [resize.Encode] in bands of rows.
func (c CPU) ResizeEncode(ctx context.Context, dst yuv.Frame, src pixel.Image, o resize.Options) error {
	w, err := resizeChecks.Encode(&dst, &src, o)
	return c.runResizing(ctx, &w, err)
}

// runResizing is [CPU.runWork] with few and tall bands, since each scales again the
// source's rows that it shares with its neighbours.
func (c CPU) runResizing(ctx context.Context, w *engine.Work, refusal error) error {
	// The bytes that a band reads and writes. The most bounds the wait for the context.
	const least, most = 1 << 20, 32 << 20
	if cmp.Or(ctx.Err(), refusal) != nil || w.SourceWidth == 0 {
		_, err := c.runWork(ctx, w, refusal) // the error, or a plain conversion
		return err
	}
	dstBits, srcBits := w.Bits()
	traffic := (int64(w.Elements())*int64(dstBits) + int64(w.SourceWidth*w.SourceHeight)*int64(srcBits)) / 8
	workers := int64(c.Workers())
	bands := int(min(traffic/least, (traffic/most/workers+1)*workers))
	if bands <= 1 {
		_, err := w.Run()
		return err
	}
	rows := (w.Height+w.Unit.Phase-1)/bands + w.Unit.Rows // Cut rounds this down to whole units
	_, err := c.spread(ctx, *w, rows*w.Width)
	return err
}
